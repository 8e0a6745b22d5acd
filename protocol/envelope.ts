import { concat } from 'uint8arrays/concat';
import { equals } from 'uint8arrays/equals';
import type { Admitted } from './admission.js';
import { Cadence } from './cadence.js';
import type { Member } from './charter.js';
import { encodePacket, tryDecode } from './codec.js';
import { HASH_BYTES, keyOf, NO_BYTES, TAG, words, type Bytes, type Signer } from './crypto.js';
import type { Movement } from './game.js';
import * as wire from './generated/wire.js';
import { LIMITS } from './limits.js';
import type { Match } from './match.js';
import { readRefereeing, type Refereeing } from './vote.js';

export type Section = 'segment' | 'refereeing';
const SECTIONS: readonly Section[] = ['segment', 'refereeing'];

/** The most that tags and lengths add to an envelope, a segment or a citation. A longer one is padded. */
const FRAMING_BYTES = 20;

/** One mover's epoch, as a link of its chain. */
export class Segment {
  private updatesAreTrue?: boolean;

  constructor(
    private readonly match: Match,
    readonly envelope: Envelope,
    readonly fields: wire.Segment,
    /** The headers of the players that it says it met. */
    readonly cited: readonly Envelope[],
    readonly movement: Movement,
    /** The state that it starts from, where that came apart from it. */
    readonly snapshot: Bytes = NO_BYTES,
  ) {}

  get body(): Bytes {
    return this.fields.body;
  }

  /** Whether it goes on exactly from `before`, or from the mover's start if it is the first. */
  continues(before: Segment | undefined): boolean {
    const previous = before?.envelope.hash ?? NO_BYTES;
    return equals(this.fields.previous, previous) && this.movement.continues(before?.movement);
  }

  /** The ticks that its hash of updates covers. */
  get updateTicks(): number[] {
    const { rules, schedule } = this.match;
    const { updateRate } = this.fields;
    if (updateRate === 0) return [];
    const firstTick = schedule.firstTick(this.envelope.epoch);
    return new Cadence(rules.tickRate, updateRate).among(firstTick, this.movement.ticks);
  }

  /** Whether it signs these as the states of its updates. */
  signsUpdates(states: readonly Bytes[]): boolean {
    return equals(hashOfUpdates(this.match, states), this.fields.updatesHash);
  }

  /** False if the updates that it signs are not those that its movement gives. It may take a replay. */
  get bearsOutUpdates(): boolean {
    if (this.updatesAreTrue !== undefined) return this.updatesAreTrue;
    const states = this.updateTicks.map((tick) => this.movement.stateAt(tick));
    if (!states.every((state) => state !== undefined)) return true;
    return (this.updatesAreTrue = this.signsUpdates(states));
  }
}

export function hashOfUpdates({ crypto }: Match, states: readonly Bytes[]): Bytes {
  // With their lengths, or the same bytes could be cut into other states.
  const parts = states.flatMap((state) => [words(state.length), state]);
  return states.length > 0 ? crypto.hash(TAG.updates, concat(parts)) : NO_BYTES;
}

function sizeOf({ payload, signature }: wire.Signed): number {
  return payload.length + signature.length;
}

function hashOfSection({ crypto }: Match, section: Section, bytes: Bytes): Bytes {
  return bytes.length > 0 ? crypto.hash(TAG[section], bytes) : NO_BYTES;
}

function signedBytes(match: Match, { admission }: Member, header: Bytes): Bytes {
  return concat([TAG.header, match.id, admission, header]);
}

/** What a segment or a proof must carry, so that it reads the same whichever admissions its reader has. */
export function admissionsOf(signers: readonly { member?: Member }[]): wire.Signed[] {
  const admitted = signers.flatMap(({ member }) =>
    member && 'signed' in member ? (member as Admitted) : [],
  );
  const byIndex = new Map(admitted.map((member) => [member.index, member.signed]));
  return [...byIndex].sort(([a], [b]) => a - b).map(([, signed]) => signed);
}

/** The members that those admissions give. Undefined if one is not authentic. */
export function readAdmissions(
  match: Match,
  admissions: readonly wire.Signed[],
): Admitted[] | undefined {
  const members = admissions.map((signed) => match.readAdmission(signed));
  return members.every((member) => member !== undefined) ? members : undefined;
}

export function sealEnvelope(
  match: Match,
  signer: Signer,
  fields: Pick<wire.Header, 'author' | 'epoch'> & Partial<wire.Header>,
  { segment, refereeing }: Record<Section, Bytes>,
): wire.Envelope {
  const member = match.member(fields.author);
  const payload = wire.Header.encode({
    firstEpoch: member.firstEpoch,
    ...fields,
    segmentHash: hashOfSection(match, 'segment', segment),
    refereeingHash: hashOfSection(match, 'refereeing', refereeing),
  });
  const signature = signer.sign(signedBytes(match, member, payload));
  return { header: { payload, signature }, segment, refereeing };
}

/**
 * A signed header, and those of its sections that came with it. Anything costly is worked out when
 * first asked for, and only once.
 */
export class Envelope {
  readonly author: number;
  readonly epoch: number;
  private knownHash?: Bytes;
  private knownKey?: string;
  private encoded?: Bytes;
  private isAuthentic?: boolean;
  private readonly holds: Partial<Record<Section, boolean>> = {};
  private decodedSegment?: { value?: Segment };
  private decodedRefereeing?: { value?: Refereeing };

  private constructor(
    private readonly match: Match,
    readonly header: wire.Signed,
    readonly fields: wire.Header,
    private readonly sections: Record<Section, Bytes>,
    /** Set where it is quoted with its author's admission. */
    private readonly admitted?: Admitted,
  ) {
    ({ author: this.author, epoch: this.epoch } = fields);
  }

  /** A link of its author's chain. Undefined unless the header names a place and an epoch of this match. */
  static read(
    match: Match,
    parts: Partial<wire.Envelope>,
    /** The packet that it came in, so that passing it on needs no encoding. */
    packet?: Bytes,
  ): Envelope | undefined {
    const envelope = Envelope.readAny(match, parts);
    if (!envelope || envelope.fields.urgent) return undefined;
    if (packet && packet.length <= envelope.mostBytes) envelope.encoded = packet;
    return envelope;
  }

  /** The refereeing alone, under a header that may be urgent. */
  static readVotes(match: Match, { header, refereeing }: wire.Envelope): Envelope | undefined {
    return Envelope.readAny(match, { header, refereeing });
  }

  private static readAny(
    match: Match,
    { header, segment = NO_BYTES, refereeing = NO_BYTES }: Partial<wire.Envelope>,
  ): Envelope | undefined {
    if (!header || header.payload.length > LIMITS.headerBytes) return undefined;
    if (segment.length + refereeing.length > LIMITS.envelopeBytes) return undefined;
    const fields = tryDecode(wire.Header, header.payload);
    if (!fields || fields.author >= match.capacity || fields.epoch > match.schedule.lastEpoch)
      return undefined;
    if (!Number.isFinite(fields.score) || fields.epoch < fields.firstEpoch) return undefined;
    if (fields.retired && !match.open) return undefined;
    return new Envelope(match, header, fields, { segment, refereeing });
  }

  /** Its author. Undefined while a newcomer's admission is not here. */
  get member(): Member | undefined {
    return this.admitted ?? this.match.find(this.author);
  }

  get startsChain(): boolean {
    return this.epoch === this.fields.firstEpoch;
  }

  /** As it reads under the admissions that it is quoted with. Undefined if its author needs one, and has none. */
  under(members: readonly Admitted[]): Envelope | undefined {
    const { match, author } = this;
    if (author < match.founders) return this;
    const admitted = members.find(({ index }) => index === author);
    return admitted && new Envelope(match, this.header, this.fields, this.sections, admitted);
  }

  /** What it may take on the wire without padding. */
  get mostBytes(): number {
    const { header, sections } = this;
    return sizeOf(header) + sections.segment.length + sections.refereeing.length + FRAMING_BYTES;
  }

  /** Of its header. Votes and the next segment name it by this. */
  get hash(): Bytes {
    return (this.knownHash ??= this.match.crypto.hash(TAG.subject, this.header.payload));
  }

  /** That hash, as a string. */
  get key(): string {
    return (this.knownKey ??= keyOf(this.hash));
  }

  /** Signed by its author, with no section other than the one that it signed. */
  get authentic(): boolean {
    const { member } = this;
    if (member?.firstEpoch !== this.fields.firstEpoch) return false;
    return (this.isAuthentic ??=
      this.signatureHolds(member) &&
      SECTIONS.every((section) => this.sections[section].length === 0 || this.has(section)));
  }

  has(section: Section): boolean {
    return (this.holds[section] ??= equals(
      hashOfSection(this.match, section, this.sections[section]),
      this.fields[`${section}Hash`],
    ));
  }

  sameHeader(other: Envelope): boolean {
    return this === other || equals(this.header.payload, other.header.payload);
  }

  /** Undefined if none is due, or it is malformed. */
  get segment(): Segment | undefined {
    this.decodedSegment ??= { value: this.decodeSegment() };
    return this.decodedSegment.value;
  }

  /** A copy whose segment can be judged. Undefined unless that lacks just this snapshot. */
  withSnapshot(snapshot: Bytes): Envelope | undefined {
    const { match, segment } = this;
    const movement = segment?.movement.withSnapshot?.(snapshot);
    if (!movement) return undefined;
    const copy = new Envelope(match, this.header, this.fields, this.sections, this.admitted);
    const { fields, cited } = segment!;
    copy.decodedSegment = { value: new Segment(match, copy, fields, cited, movement, snapshot) };
    return copy;
  }

  /** Whether the segment section is other than what is due. */
  get malformedSegment(): boolean {
    return this.owesSegment ? !this.segment : this.sections.segment.length > 0;
  }

  /** Undefined if it has been left out, or is malformed. */
  get refereeing(): Refereeing | undefined {
    if (!this.decodedRefereeing) {
      const message =
        this.has('refereeing') && tryDecode(wire.Refereeing, this.sections.refereeing);
      const value = message ? readRefereeing(this.match.capacity, this.epoch, message) : undefined;
      this.decodedRefereeing = { value };
    }
    return this.decodedRefereeing.value;
  }

  /** For the wire, with only the named sections. */
  excerpt(...kept: Section[]): wire.Envelope {
    const pick = (section: Section): Bytes =>
      kept.includes(section) ? this.sections[section] : NO_BYTES;
    return { header: this.header, segment: pick('segment'), refereeing: pick('refereeing') };
  }

  /** All of it that is here, as a packet. */
  get packet(): Bytes {
    return (this.encoded ??= encodePacket({ envelope: this.excerpt(...SECTIONS) }));
  }

  /** All but the segment, as a packet. */
  get votes(): Bytes {
    return encodePacket({ votes: this.excerpt('refereeing') });
  }

  /** With sectors: the header alone, as a packet. */
  get testimony(): Bytes {
    const { match, author, epoch, header } = this;
    return match.cache.testimony(author, epoch, header, () => encodePacket({ testimony: header }));
  }

  /** By its header and the charter alone. */
  private get owesSegment(): boolean {
    const { match, author, epoch } = this;
    return !this.fields.retired && match.schedule.ticksIn(epoch, match.lastTickOf(author)) > 0;
  }

  private signatureHolds(member: Member): boolean {
    const { match, author, header } = this;
    const message = (): Bytes => signedBytes(match, member, header.payload);
    const verify = (): boolean =>
      match.crypto.verify(member.publicKey, message(), header.signature);
    // The cache knows an author by its place, which an admitter may have given twice.
    return member === match.find(author) ? match.cache.verified(author, header, verify) : verify();
  }

  private decodeSegment(): Segment | undefined {
    const { match } = this;
    if (!this.owesSegment) return undefined;
    const fields = tryDecode(wire.Segment, this.sections.segment);
    if (!fields || fields.updateRate > match.rules.tickRate) return undefined;
    // Padding could make a page of its chain too large to send.
    const quoted = [...fields.citations, ...fields.admissions];
    const framed = quoted.reduce((sum, one) => sum + sizeOf(one) + FRAMING_BYTES, 0);
    const mostBytes = 2 * HASH_BYTES + fields.body.length + framed + FRAMING_BYTES;
    if (this.sections.segment.length > mostBytes) return undefined;
    const cited = this.readCitations(fields);
    if (!cited) return undefined;
    const headers = cited.map((other) => other.fields);
    const movement = match.game.decode(this.fields, fields.body, headers);
    return movement && new Segment(match, this, fields, cited, movement);
  }

  /** Undefined unless each is another player's, signed, of the right epoch, and in the roster's order. */
  private readCitations({ citations, admissions }: wire.Segment): Envelope[] | undefined {
    const { citationLag = NaN } = this.match.game;
    const members = admissions.length <= citations.length && readAdmissions(this.match, admissions);
    if (!members) return undefined;
    const cited: Envelope[] = [];
    for (const header of citations) {
      const other = Envelope.read(this.match, { header })?.under(members);
      if (!other || other.author === this.author || other.epoch !== this.epoch - citationLag)
        return undefined;
      if (other.author <= (cited.at(-1)?.author ?? -1) || !other.authentic) return undefined;
      // No segment has to bear out a retired header's pose.
      if (other.fields.retired) return undefined;
      cited.push(other);
    }
    return admissionsOf(cited).length === admissions.length ? cited : undefined;
  }
}
