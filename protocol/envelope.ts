import { concat } from 'uint8arrays/concat';
import { equals } from 'uint8arrays/equals';
import { PUSH_FIELDS, type Push } from '../games/race/physics/body.js';
import { decodeBallot, type Ballot, type Commitment } from './ballot.js';
import { HASH_BYTES, keyOf, NO_BYTES, TAG, type Bytes, type Signer } from './crypto.js';
import { encodePacket, tryDecode } from './codec.js';
import * as wire from './generated/wire.js';
import { LIMITS } from './limits.js';
import type { Match } from './match.js';
import { readWords } from '../games/race/samples.js';
import { decodeSegment, writePose, type Segment } from './segment.js';

export type Section = 'segment' | 'refereeing';
const SECTIONS: readonly Section[] = ['segment', 'refereeing'];

/** The most that tags and lengths add to an envelope. A longer packet is padded. */
const FRAMING_BYTES = 20;

/** What an envelope says of other peers. Each mover is on the roster, and each call is earned. */
export interface Refereeing {
  calls: number[];
  commitments: Commitment[];
  abstentions: number[];
  ballots: Ballot[];
  convicted: number[];
}

export function signedBytes(match: Match, header: Bytes): Bytes {
  return concat([TAG.header, match.id, header]);
}

function sameSigned(a: wire.Signed, b: wire.Signed): boolean {
  return a === b || (equals(a.signature, b.signature) && equals(a.payload, b.payload));
}

export function sealEnvelope(
  match: Match,
  signer: Signer,
  { author, epoch }: { author: number; epoch: number },
  { segment, refereeing }: Record<Section, Bytes>,
): wire.Envelope {
  const payload = wire.Header.encode({
    author,
    epoch,
    segmentHash: match.crypto.hash(TAG.segment, segment),
    refereeingHash: match.crypto.hash(TAG.refereeing, refereeing),
    pose: match.posed ? writePose(segment) : NO_BYTES,
  });
  return {
    header: { payload, signature: signer.sign(signedBytes(match, payload)) },
    segment,
    refereeing,
  };
}

/**
 * A signed header, and those of its sections that came with it. Anything costly is worked out when
 * first asked for, and only once.
 */
export class Envelope {
  readonly author: number;
  readonly epoch: number;
  readonly segmentHash: Bytes;
  private headerKey: string;
  private knownSegmentKey?: string;
  private encoded?: Bytes;
  private isAuthentic?: boolean;
  private isComplete?: boolean;
  private readonly holds: Partial<Record<Section, boolean>> = {};
  private decodedSegment?: { value?: Segment };
  private decodedRefereeing?: { value?: Refereeing };

  private constructor(
    private readonly match: Match,
    readonly header: wire.Signed,
    private readonly fields: wire.Header,
    private readonly sections: Record<Section, Bytes>,
  ) {
    ({ author: this.author, epoch: this.epoch, segmentHash: this.segmentHash } = fields);
    this.headerKey = keyOf(header.payload);
  }

  /** Undefined unless the header names a member and an epoch of this match. */
  static read(
    match: Match,
    { header, segment = NO_BYTES, refereeing = NO_BYTES }: Partial<wire.Envelope>,
    /** That it came in, which then need not be encoded again to be passed on. */
    packet?: Bytes,
  ): Envelope | undefined {
    const fields = header && tryDecode(wire.Header, header.payload);
    if (!fields || fields.author >= match.peers || fields.epoch > match.schedule.lastEpoch)
      return undefined;
    // Ballots and proofs quote headers, so a padded one must not be able to swell them.
    if (header.payload.length > (match.surroundings || match.sectors ? 4 : 3) * HASH_BYTES)
      return undefined;
    if (segment.length + refereeing.length > LIMITS.envelopeBytes) return undefined;
    const envelope = new Envelope(match, header, fields, { segment, refereeing });
    const size =
      header.payload.length + header.signature.length + segment.length + refereeing.length;
    if (packet && packet.length <= size + FRAMING_BYTES) envelope.encoded = packet;
    return envelope;
  }

  /** Signed by its author, with no section other than the one that it signed. */
  get authentic(): boolean {
    return (this.isAuthentic ??=
      this.signatureHolds() &&
      SECTIONS.every((section) => this.sections[section].length === 0 || this.has(section)));
  }

  /** Authentic, with both sections: the only form in which an envelope may travel by itself. */
  get complete(): boolean {
    return (this.isComplete ??= this.authentic && SECTIONS.every((section) => this.has(section)));
  }

  has(section: Section): boolean {
    return (this.holds[section] ??= equals(
      this.match.crypto.hash(TAG[section], this.sections[section]),
      this.fields[`${section}Hash`],
    ));
  }

  sameHeader(other: Envelope): boolean {
    if (this.headerKey !== other.headerKey) return false;
    // Equal strings are compared letter by letter, but one string with itself at once.
    other.headerKey = this.headerKey;
    return true;
  }

  sameSegment(other: Envelope): boolean {
    return this.sameHeader(other) || this.segmentKey === other.segmentKey;
  }

  private get segmentKey(): string {
    return (this.knownSegmentKey ??= `${this.author}/${this.epoch}/${keyOf(this.segmentHash)}`);
  }

  /** With collisions or sectors: the position and velocity with which it says that its segment ends. */
  get pose(): Push | undefined {
    const { pose } = this.fields;
    if (pose.length !== 4 * PUSH_FIELDS.length) return undefined;
    const at = readWords(pose);
    return { px: at[0], py: at[1], pz: at[2], vx: at[3], vy: at[4], vz: at[5] };
  }

  /** Undefined if none is due, or it is malformed. */
  get segment(): Segment | undefined {
    const { match, sections } = this;
    this.decodedSegment ??= {
      value: decodeSegment(match, this, sections.segment, (header) =>
        Envelope.read(match, { header }),
      ),
    };
    return this.decodedSegment.value;
  }

  /** Whether the segment section is other than the samples that are due. */
  get malformedSegment(): boolean {
    if (this.match.samplesDue(this.author, this.epoch) > 0) return !this.segment;
    return this.sections.segment.length > 0;
  }

  /** Undefined if it is malformed. */
  get refereeing(): Refereeing | undefined {
    this.decodedRefereeing ??= { value: this.decodeRefereeing() };
    return this.decodedRefereeing.value;
  }

  /** For the wire, with only the named sections. */
  excerpt(...kept: Section[]): wire.Envelope {
    const pick = (section: Section): Bytes =>
      kept.includes(section) ? this.sections[section] : NO_BYTES;
    return { header: this.header, segment: pick('segment'), refereeing: pick('refereeing') };
  }

  /** The whole envelope, as a packet. */
  get packet(): Bytes {
    return (this.encoded ??= encodePacket({ envelope: this.excerpt(...SECTIONS) }));
  }

  /** With sectors: all but the segment, as a packet. */
  get votes(): Bytes {
    return encodePacket({ votes: this.excerpt('refereeing') });
  }

  /** With sectors: the header alone, as a packet. */
  get testimony(): Bytes {
    // Witnesses testify to one epoch while callers testify to the one before.
    const slot = 2 * this.author + (this.epoch % 2);
    const last = this.match.lastTestimony.get(slot);
    if (last && sameSigned(last.header, this.header)) return last.packet;
    const packet = encodePacket({ testimony: this.header });
    this.match.lastTestimony.set(slot, { header: this.header, packet });
    return packet;
  }

  private signatureHolds(): boolean {
    const { match, author, header } = this;
    const { payload, signature } = header;
    const last = match.lastVerified.get(author);
    if (last && sameSigned(last, header)) return true;
    const { publicKey } = match.members[author];
    const holds = match.crypto.verify(publicKey, signedBytes(match, payload), signature);
    if (holds) match.lastVerified.set(author, header);
    return holds;
  }

  private decodeRefereeing(): Refereeing | undefined {
    const { match, author, epoch } = this;
    const message = tryDecode(wire.Refereeing, this.sections.refereeing);
    if (!message) return undefined;
    const { abstentions, convicted } = message;
    if (message.commitments.some(({ hash }) => hash.length !== HASH_BYTES)) return undefined;
    const commitments = message.commitments.map(({ mover, hash }) => ({
      mover,
      hash: keyOf(hash),
    }));
    if (
      [...commitments.map(({ mover }) => mover), ...abstentions, ...convicted].some(
        (peer) => peer >= match.peers,
      )
    )
      return undefined;

    const ballots: Ballot[] = [];
    for (const bytes of message.reveals) {
      const ballot = decodeBallot(match, author, bytes, (header) =>
        Envelope.read(match, { header }),
      );
      if (ballot?.subject.epoch !== epoch - match.schedule.revealLag) return undefined;
      ballots.push(ballot);
    }
    return { calls: this.earnedCalls(message), commitments, abstentions, ballots, convicted };
  }

  private earnedCalls({ ticket, calls, abstentions }: wire.Refereeing): number[] {
    const { match, author } = this;
    const epoch = this.epoch - 1;
    if (!match.schedule.inFlight(epoch) || !match.tickets[author].accepts(epoch, ticket)) return [];
    const earned = match.election.calls(author, epoch, ticket);
    // Where every coin fires, calls go without saying, and only abstaining withholds one.
    return earned.filter((mover) =>
      match.schedule.auditsAll ? !abstentions.includes(mover) : calls.includes(mover),
    );
  }
}
