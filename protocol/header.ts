import { concat } from 'uint8arrays/concat';
import type { Member } from './charter.js';
import { encodePacket, tryDecode } from './codec.js';
import { keyOf, TAG, type Bytes } from './crypto.js';
import * as wire from './generated/wire.js';
import { LIMITS } from './limits.js';
import type { Match } from './match.js';
import type { Refereeing } from './vote.js';

/** What an author signs to give a header. */
export function signedBytes(match: Match, { admission }: Member, payload: Bytes): Bytes {
  return concat([TAG.header, match.id, admission, payload]);
}

/** A signed header. It comes in many packets, with some of its sections or none, and they share what is worked out of it. */
export class Header<Segment extends object> {
  /**
   * The sections that it signs, while any envelope has them decoded. A cache or a citation keeps a header,
   * and must not keep with it a packet, or the segments that its own segment cites.
   */
  segment?: WeakRef<Segment>;
  refereeing?: WeakRef<Refereeing>;
  private knownHash?: Bytes;
  private knownKey?: string;
  private knownTestimony?: Bytes;
  private signer?: Member;

  private constructor(
    private readonly match: Match,
    readonly signed: wire.Signed,
    readonly fields: wire.Header,
  ) {}

  /** Undefined unless it names a place and an epoch of this match. */
  static read<Segment extends object>(
    match: Match,
    given: wire.Signed,
  ): Header<Segment> | undefined {
    if (given.payload.length > LIMITS.headerBytes) return undefined;
    return match.cache.header(given, match.peers, (signed) => {
      const fields = tryDecode(wire.Header, signed.payload);
      if (!fields || fields.author >= match.capacity || fields.epoch > match.schedule.lastEpoch)
        return undefined;
      if (!Number.isFinite(fields.score) || fields.epoch < fields.firstEpoch) return undefined;
      return fields.retired && !match.open ? undefined : new Header<Segment>(match, signed, fields);
    });
  }

  get hash(): Bytes {
    return (this.knownHash ??= this.match.crypto.hash(TAG.subject, this.signed.payload));
  }

  get key(): string {
    return (this.knownKey ??= keyOf(this.hash));
  }

  get testimony(): Bytes {
    return (this.knownTestimony ??= encodePacket({ testimony: this.signed }));
  }

  /** An admitter may have given its author's place twice, so this asks of one member. */
  isSignedBy(member: Member): boolean {
    if (this.signer === member) return true;
    const { match, signed } = this;
    const message = signedBytes(match, member, signed.payload);
    if (!match.crypto.verify(member.publicKey, message, signed.signature)) return false;
    this.signer = member;
    return true;
  }
}
