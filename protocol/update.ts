import { concat } from 'uint8arrays/concat';
import { sampleAt } from '../games/race/kernels/kernel.js';
import { sameShip, type Ship } from '../games/race/physics/ship.js';
import { tryDecode } from './codec.js';
import { TAG, type Bytes, type Signer } from './crypto.js';
import * as wire from './generated/wire.js';
import type { Match } from './match.js';
import type { Segment } from './segment.js';
import { readShips, SAMPLE_BYTES, writeShips } from '../games/race/ships.js';

/** Proofs quote updates, so a padded one must not be able to swell them. */
const MAX_PAYLOAD_BYTES = SAMPLE_BYTES + 16;

/** Where a ship is at one tick. */
export interface Sighting {
  mover: number;
  tick: number;
  ship: Ship;
}

export function encodeSighting({ mover, tick, ship }: Sighting): Bytes {
  return new Uint8Array(wire.Update.encode({ mover, tick, sample: writeShips([ship]) }));
}

/** Undefined unless it names a member, and a tick that the member flies. */
export function decodeSighting(match: Match, bytes: Bytes): Sighting | undefined {
  const message = bytes.length <= MAX_PAYLOAD_BYTES ? tryDecode(wire.Update, bytes) : undefined;
  if (message?.sample.length !== SAMPLE_BYTES) return undefined;
  const { mover, tick, sample } = message;
  if (mover >= match.peers || tick < 1 || tick > match.ticksDue(mover)) return undefined;
  return { mover, tick, ship: readShips(sample)[0] };
}

function signedBytes(match: Match, payload: Bytes): Bytes {
  return concat([TAG.update, match.id, payload]);
}

export function sealUpdate(match: Match, signer: Signer, sighting: Sighting): wire.Signed {
  const payload = encodeSighting(sighting);
  return { payload, signature: signer.sign(signedBytes(match, payload)) };
}

/** One sample that its mover has signed ahead of the segment that will hold it. */
export class Update implements Sighting {
  readonly mover: number;
  readonly tick: number;
  readonly ship: Ship;
  private signatureHolds?: boolean;

  private constructor(
    private readonly match: Match,
    readonly signed: wire.Signed,
    sighting: Sighting,
  ) {
    ({ mover: this.mover, tick: this.tick, ship: this.ship } = sighting);
  }

  static read(match: Match, signed: wire.Signed): Update | undefined {
    const sighting = decodeSighting(match, signed.payload);
    return sighting && new Update(match, signed, sighting);
  }

  get authentic(): boolean {
    const { match, signed } = this;
    return (this.signatureHolds ??= match.crypto.verify(
      match.members[this.mover].publicKey,
      signedBytes(match, signed.payload),
      signed.signature,
    ));
  }

  /** What the segment says of the same ship and tick, if it is the one that holds them. */
  counterpartIn({ envelope, batch, baseTick }: Segment): Ship | undefined {
    const holds =
      envelope.author === this.mover && envelope.epoch === this.match.schedule.epochOf(this.tick);
    return holds ? sampleAt(batch.planes, this.tick - baseTick) : undefined;
  }

  contradicts(segment: Segment): boolean {
    const counterpart = this.counterpartIn(segment);
    return counterpart !== undefined && !sameShip(counterpart, this.ship);
  }
}
