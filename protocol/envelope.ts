import { concat } from 'uint8arrays/concat';
import { equals } from 'uint8arrays/equals';
import { encodePacket, tryDecode } from './codec.js';
import { HASH_BYTES, keyOf, NO_BYTES, TAG, type Bytes, type Signer } from './crypto.js';
import type { Movement } from './game.js';
import * as wire from './generated/wire.js';
import { LIMITS } from './limits.js';
import type { Match } from './match.js';
import { commitmentTo, type Vote } from './vote.js';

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

export interface Commitment {
  mover: number;
  /** The commitment's bytes, as a string from `keyOf`. */
  hash: string;
}

/** A revealed vote. */
export interface Ballot {
  /** The mover's header alone, with no sections. Its signature is not yet checked. */
  subject: Envelope;
  vote: Vote;
  /** What its referee must have committed to, as a key. */
  commitment: string;
}

/** One mover's epoch, as a link of its chain. */
export class Segment {
  /** The `segmentHash` that this segment was last found to follow. It saves a second comparison. */
  private joinedTo: Bytes | undefined;

  constructor(
    readonly envelope: Envelope,
    /** The hash of the segment before it. */
    readonly previous: Bytes,
    /** The headers of the players that it says it met. */
    readonly cited: readonly Envelope[],
    readonly movement: Movement,
  ) {}

  /** Whether it goes on exactly from `before`, or from the mover's start if it is the first. */
  continues(before: Segment | undefined): boolean {
    if (!before) return this.previous.length === 0 && this.movement.continues(undefined);
    const hash = before.envelope.segmentHash;
    if (this.joinedTo === hash) return true;
    const joins = equals(this.previous, hash) && this.movement.continues(before.movement);
    if (joins) this.joinedTo = hash;
    return joins;
  }
}

function signedBytes(match: Match, header: Bytes): Bytes {
  return concat([TAG.header, match.id, header]);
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
    pose: match.game.poseOf(segment),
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
    readonly fields: wire.Header,
    private readonly sections: Record<Section, Bytes>,
  ) {
    ({ author: this.author, epoch: this.epoch, segmentHash: this.segmentHash } = fields);
    this.headerKey = keyOf(header.payload);
  }

  /** Undefined unless the header names a member and an epoch of this match. */
  static read(
    match: Match,
    { header, segment = NO_BYTES, refereeing = NO_BYTES }: Partial<wire.Envelope>,
    /** The packet that it came in, so that passing it on needs no encoding. */
    packet?: Bytes,
  ): Envelope | undefined {
    const fields = header && tryDecode(wire.Header, header.payload);
    if (!fields || fields.author >= match.peers || fields.epoch > match.schedule.lastEpoch)
      return undefined;
    // Ballots and proofs quote headers, so a padded one must not be able to swell them.
    const mayHavePose = match.rules.surroundings ?? match.rules.sectors;
    if (header.payload.length > (mayHavePose ? 4 : 3) * HASH_BYTES) return undefined;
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

  /** Undefined if none is due, or it is malformed. */
  get segment(): Segment | undefined {
    this.decodedSegment ??= { value: this.decodeSegment() };
    return this.decodedSegment.value;
  }

  /** Whether the segment section is other than what is due. */
  get malformedSegment(): boolean {
    if (this.match.ticksDueIn(this.author, this.epoch) > 0) return !this.segment;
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
    const { match, author, epoch, header } = this;
    return match.cache.testimony(author, epoch, header, () => encodePacket({ testimony: header }));
  }

  private signatureHolds(): boolean {
    const { match, author, header } = this;
    const { publicKey } = match.members[author];
    return match.cache.verified(author, header, () =>
      match.crypto.verify(publicKey, signedBytes(match, header.payload), header.signature),
    );
  }

  private decodeSegment(): Segment | undefined {
    const { match } = this;
    if (match.ticksDueIn(this.author, this.epoch) === 0) return undefined;
    const message = tryDecode(wire.Segment, this.sections.segment);
    const cited = message && this.readCitations(message.citations);
    if (!cited) return undefined;
    const headers = cited.map(({ fields }) => fields);
    const movement = match.game.decode(this.fields, message, headers);
    return movement && new Segment(this, message.previous, cited, movement);
  }

  /** Undefined unless each is another player's, signed, of the right epoch, and in the roster's order. */
  private readCitations(headers: readonly wire.Signed[]): Envelope[] | undefined {
    const { citationLag } = this.match.game;
    const cited: Envelope[] = [];
    if (citationLag === undefined) return cited;
    for (const header of headers) {
      const other = Envelope.read(this.match, { header });
      if (!other || other.author === this.author || other.epoch !== this.epoch - citationLag)
        return undefined;
      if (other.author <= (cited.at(-1)?.author ?? -1) || !other.authentic) return undefined;
      cited.push(other);
    }
    return cited;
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
      const { subject: header, vote } = tryDecode(wire.Ballot, bytes) ?? {};
      const subject = Envelope.read(match, { header });
      if (!vote || subject?.epoch !== epoch - match.schedule.revealLag) return undefined;
      ballots.push({ subject, vote, commitment: keyOf(commitmentTo(match, author, bytes)) });
    }
    return { calls: this.earnedCalls(message), commitments, abstentions, ballots, convicted };
  }

  private earnedCalls({ ticket, calls, abstentions }: wire.Refereeing): number[] {
    const { match, author } = this;
    const epoch = this.epoch - 1;
    if (!match.schedule.inPlay(epoch) || !match.tickets[author].accepts(epoch, ticket)) return [];
    const earned = match.election.calls(author, epoch, ticket);
    // When every segment is audited, calls are implicit, and an abstention withdraws one.
    return earned.filter((mover) =>
      match.schedule.auditsAll ? !abstentions.includes(mover) : calls.includes(mover),
    );
  }
}
