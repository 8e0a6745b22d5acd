import { concat } from 'uint8arrays/concat';
import { equals } from 'uint8arrays/equals';
import { tryDecode } from './codec.js';
import { TAG, type Bytes, type Signer } from './crypto.js';
import type { Segment } from './envelope.js';
import * as wire from './generated/wire.js';
import type { Match } from './match.js';

/** The most that an update may hold beside its state. Proofs quote updates, so padding must not swell them. */
const FRAMING_BYTES = 16;

export function encodeUpdate(update: wire.Update): Bytes {
  return new Uint8Array(wire.Update.encode(update));
}

/** Undefined unless it holds a state, and names a member and a tick that the member plays. */
export function decodeUpdate({ game, peers }: Match, bytes: Bytes): wire.Update | undefined {
  const update = tryDecode(wire.Update, bytes);
  if (!update || !game.isState(update.state) || bytes.length > update.state.length + FRAMING_BYTES)
    return undefined;
  const { mover, tick } = update;
  return mover < peers && tick >= 1 && tick <= game.lastTick(mover) ? update : undefined;
}

function signedBytes(match: Match, mover: number, payload: Bytes): Bytes {
  return concat([TAG.update, match.id, match.member(mover).admission, payload]);
}

export function sealUpdate(match: Match, signer: Signer, update: wire.Update): wire.Signed {
  const payload = encodeUpdate(update);
  return { payload, signature: signer.sign(signedBytes(match, update.mover, payload)) };
}

/** A mover's state at one tick, signed ahead of the segment that will hold it. */
export class Update implements wire.Update {
  readonly mover: number;
  readonly tick: number;
  readonly state: Bytes;
  private signatureHolds?: boolean;

  private constructor(
    private readonly match: Match,
    readonly signed: wire.Signed,
    fields: wire.Update,
  ) {
    ({ mover: this.mover, tick: this.tick, state: this.state } = fields);
  }

  static read(match: Match, signed: wire.Signed): Update | undefined {
    const fields = decodeUpdate(match, signed.payload);
    return fields && new Update(match, signed, fields);
  }

  get authentic(): boolean {
    const { match, signed } = this;
    return (this.signatureHolds ??= match.crypto.verify(
      match.member(this.mover).publicKey,
      signedBytes(match, this.mover, signed.payload),
      signed.signature,
    ));
  }

  /** Whether the segment holds this mover's tick, and has another state for it. It may take a replay. */
  contradicts({ envelope, movement }: Segment): boolean {
    const { mover, tick } = this;
    const holds = envelope.author === mover && envelope.epoch === this.match.schedule.epochOf(tick);
    const due = holds && movement.stateAt(tick);
    return !!due && !equals(due, this.state);
  }
}
