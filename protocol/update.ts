import { concat } from 'uint8arrays/concat';
import { equals } from 'uint8arrays/equals';
import type { Admitted } from './admission.js';
import type { Member } from './charter.js';
import { kindOf, tryDecode } from './codec.js';
import { TAG, type Bytes, type Signer } from './crypto.js';
import type { Segment } from './envelope.js';
import * as wire from './generated/wire.js';
import type { Match } from './match.js';

/** The most that an update may hold beside its state. Proofs quote updates, so padding must not swell them. */
const FRAMING_BYTES = 16;

export function encodeUpdate(update: wire.Update): Bytes {
  return new Uint8Array(wire.Update.encode(update));
}

/** Undefined unless it holds a state, and names a place and a tick that may be played. */
export function decodeUpdate({ game, capacity }: Match, bytes: Bytes): wire.Update | undefined {
  const update = tryDecode(wire.Update, bytes);
  if (!update || !game.isState(update.state) || bytes.length > update.state.length + FRAMING_BYTES)
    return undefined;
  const { mover, tick } = update;
  return mover < capacity && tick >= 1 && tick <= game.lastTick(mover) ? update : undefined;
}

/** Whose update a packet is, if it is one. Nothing is checked. */
export function moverOfUpdate(packet: Uint8Array): number | undefined {
  const signed = kindOf(packet) === 'update' && tryDecode(wire.Packet, packet)?.update;
  return signed ? tryDecode(wire.Update, signed.payload)?.mover : undefined;
}

function signedBytes(match: Match, { admission }: Member, payload: Bytes): Bytes {
  return concat([TAG.update, match.id, admission, payload]);
}

export function sealUpdate(match: Match, signer: Signer, update: wire.Update): wire.Signed {
  const payload = encodeUpdate(update);
  const message = signedBytes(match, match.member(update.mover), payload);
  return { payload, signature: signer.sign(message) };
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
    /** Set where it is quoted with its mover's admission. */
    private readonly admitted?: Admitted,
  ) {
    ({ mover: this.mover, tick: this.tick, state: this.state } = fields);
  }

  static read(match: Match, signed: wire.Signed): Update | undefined {
    const fields = decodeUpdate(match, signed.payload);
    return fields && new Update(match, signed, fields);
  }

  /** Its mover. Undefined while a newcomer's admission is not here. */
  get member(): Member | undefined {
    return this.admitted ?? this.match.find(this.mover);
  }

  /** As `Envelope.under`. */
  under(members: readonly Admitted[]): Update | undefined {
    if (this.mover < this.match.founders) return this;
    const admitted = members.find(({ index }) => index === this.mover);
    return admitted && new Update(this.match, this.signed, this, admitted);
  }

  get authentic(): boolean {
    const { match, member, signed } = this;
    if (!member) return false;
    return (this.signatureHolds ??= match.crypto.verify(
      member.publicKey,
      signedBytes(match, member, signed.payload),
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
