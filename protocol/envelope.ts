import { concat } from 'uint8arrays/concat';
import type { Admitted } from './admission.js';
import { Cadence } from './cadence.js';
import type { Member } from './charter.js';
import { encodePacket, tryDecode } from './codec.js';
import { HASH_BYTES, NO_BYTES, sameBytes, TAG, words, type Bytes, type Signer } from './crypto.js';
import type { Movement } from './game.js';
import * as wire from './generated/wire.js';
import { Header, signedBytes } from './header.js';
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
  private ticksOfUpdates?: number[];
  /** What it has been found to go on from, and to sign. Each peer that shares it asks the same. */
  private continuesFrom?: Bytes;
  private signedStates?: readonly Bytes[];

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
    if (previous === this.continuesFrom) return true;
    if (!sameBytes(this.fields.previous, previous) || !this.movement.continues(before?.movement))
      return false;
    this.continuesFrom = previous;
    return true;
  }

  /** The ticks that its hash of updates covers. */
  get updateTicks(): readonly number[] {
    const { rules, schedule } = this.match;
    const { updateRate } = this.fields;
    if (updateRate === 0) return [];
    const firstTick = schedule.firstTick(this.envelope.epoch);
    return (this.ticksOfUpdates ??= new Cadence(rules.tickRate, updateRate).among(
      firstTick,
      this.movement.ticks,
    ));
  }

  /** Whether it signs these as the states of its updates. */
  signsUpdates(states: readonly Bytes[]): boolean {
    const { signedStates } = this;
    if (signedStates?.length === states.length && states.every((one, i) => one === signedStates[i]))
      return true;
    const signs = sameBytes(hashOfUpdates(this.match, states), this.fields.updatesHash);
    if (signs) this.signedStates = states;
    return signs;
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
  readonly header: wire.Signed;
  readonly fields: wire.Header;
  private encoded?: Bytes;
  private copied?: Bytes;
  private isAuthentic?: boolean;
  private holdsSegment?: boolean;
  private holdsRefereeing?: boolean;
  /** Null once they are known to be absent or malformed. */
  private decodedSegment?: Segment | null;
  private decodedRefereeing?: Refereeing | null;

  private constructor(
    private readonly match: Match,
    private readonly shared: Header<Segment>,
    private readonly sections: Record<Section, Bytes>,
    /** Set where it is quoted with its author's admission. */
    private readonly admitted?: Admitted,
  ) {
    ({ signed: this.header, fields: this.fields } = shared);
    ({ author: this.author, epoch: this.epoch } = shared.fields);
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
    if (!header || segment.length + refereeing.length > LIMITS.envelopeBytes) return undefined;
    const shared = Header.read<Segment>(match, header);
    return shared && new Envelope(match, shared, { segment, refereeing });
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
    return admitted && new Envelope(match, this.shared, this.sections, admitted);
  }

  /** What it may take on the wire without padding. */
  get mostBytes(): number {
    const { header, sections } = this;
    return sizeOf(header) + sections.segment.length + sections.refereeing.length + FRAMING_BYTES;
  }

  /** Of its header. Votes and the next segment name it by this. */
  get hash(): Bytes {
    return this.shared.hash;
  }

  /** That hash, as a string. */
  get key(): string {
    return this.shared.key;
  }

  /** Signed by its author, with no section other than the one that it signed. */
  get authentic(): boolean {
    if (this.isAuthentic !== undefined) return this.isAuthentic;
    const { member } = this;
    if (member?.firstEpoch !== this.fields.firstEpoch) return false;
    return (this.isAuthentic =
      this.shared.isSignedBy(member) &&
      SECTIONS.every((section) => this.sections[section].length === 0 || this.has(section)));
  }

  has(section: Section): boolean {
    const { match, sections, fields } = this;
    return section === 'segment'
      ? (this.holdsSegment ??= sameBytes(
          hashOfSection(match, section, sections.segment),
          fields.segmentHash,
        ))
      : (this.holdsRefereeing ??= sameBytes(
          hashOfSection(match, section, sections.refereeing),
          fields.refereeingHash,
        ));
  }

  sameHeader(other: Envelope): boolean {
    return this.shared === other.shared || sameBytes(this.header.payload, other.header.payload);
  }

  /** Undefined if none is due, or it is malformed. */
  get segment(): Segment | undefined {
    if (this.decodedSegment === undefined) this.decodedSegment = this.readSegment() ?? null;
    return this.decodedSegment ?? undefined;
  }

  /** A copy whose segment can be judged. Undefined unless that lacks just this snapshot. */
  withSnapshot(snapshot: Bytes): Envelope | undefined {
    const { match, segment } = this;
    const movement = segment?.movement.withSnapshot?.(snapshot);
    if (!movement) return undefined;
    const copy = new Envelope(match, this.shared, this.sections, this.admitted);
    const { fields, cited } = segment!;
    copy.decodedSegment = new Segment(match, copy, fields, cited, movement, snapshot);
    return copy;
  }

  /** Whether the segment section is other than what is due. */
  get malformedSegment(): boolean {
    return this.owesSegment ? !this.segment : this.sections.segment.length > 0;
  }

  /** Undefined if it has been left out, or is malformed. */
  get refereeing(): Refereeing | undefined {
    if (this.decodedRefereeing === undefined)
      this.decodedRefereeing = this.readRefereeing() ?? null;
    return this.decodedRefereeing ?? undefined;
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

  /** A copy of that packet, on which no cache has left what it decoded. It is a seventh of the size. */
  get bare(): Bytes {
    return (this.copied ??= this.packet.slice());
  }

  /** All but the segment, as a packet. */
  get votes(): Bytes {
    return encodePacket({ votes: this.excerpt('refereeing') });
  }

  /** With sectors: the header alone, as a packet. */
  get testimony(): Bytes {
    return this.shared.testimony;
  }

  /** By its header and the charter alone. */
  private get owesSegment(): boolean {
    const { match, author, epoch } = this;
    return !this.fields.retired && match.schedule.ticksIn(epoch, match.lastTickOf(author)) > 0;
  }

  private readRefereeing(): Refereeing | undefined {
    if (!this.has('refereeing')) return undefined;
    const known = this.shared.refereeing?.deref();
    if (known) return known;
    const message = tryDecode(wire.Refereeing, this.sections.refereeing);
    const refereeing = message && readRefereeing(this.match.capacity, this.epoch, message);
    this.shared.refereeing = refereeing && new WeakRef(refereeing);
    return refereeing;
  }

  private readSegment(): Segment | undefined {
    if (this.sections.segment.length === 0 || !this.has('segment')) return this.decodeSegment();
    const known = this.shared.segment?.deref();
    if (known) return new Segment(this.match, this, known.fields, known.cited, known.movement);
    const segment = this.decodeSegment();
    this.shared.segment = segment && new WeakRef(segment);
    return segment;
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
