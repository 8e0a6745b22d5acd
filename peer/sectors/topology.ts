import { encodePacket } from '../../protocol/codec.js';
import { draws, NO_BYTES, TAG, words, type Bytes } from '../../protocol/crypto.js';
import type { Envelope, Segment } from '../../protocol/envelope.js';
import type { Notice, Slot } from '../../protocol/generated/wire.js';
import type { Match } from '../../protocol/match.js';
import type { SectorPacket } from '../../protocol/packet.js';
import type { Sectors } from '../../protocol/sectors.js';
import { isViolation } from '../../protocol/vote.js';
import type { Checked, Purpose } from '../../referee/output.js';
import { ANSWER_AGES, LAST_AGE } from '../../referee/owed-votes.js';
import type { Referee } from '../../referee/referee.js';
import type { Request } from '../catch-up.js';
import type { Sources } from '../inbox.js';
import type { Outcome, Refusal } from '../machine.js';
import { colleaguesOf, type Topology, type TopologyParts } from '../topology.js';
import { ConvictionSync } from './conviction-sync.js';
import { Departures } from './departures.js';
import { Directory } from './directory.js';
import { FetchQueue } from './fetch-queue.js';
import { HeaderCrossCheck } from './header-cross-check.js';
import { HoleWatch } from './hole-watch.js';

/** Some of a newcomer's contacts have vanished, and some may cover for a convict. */
const FIRST_SOURCES = 16;

/** With sectors, all that a peer sends goes to a few chosen peers. This chooses them. */
export class SectorTopology implements Topology {
  readonly patience: number;
  /** Its partners are to hear of a conviction, however late it comes. */
  readonly wakesOnConviction = true;
  /** Convictions are compared by notices instead. */
  readonly announced = [];
  /** Its keepers. */
  partners: number[];
  readonly sources: Sources;
  private readonly match: Match;
  private readonly referee: Referee;
  private readonly directory: Directory;
  private readonly self: number;
  private readonly sectors: Sectors;
  private readonly convictionSync: ConvictionSync;
  private readonly crossCheck: HeaderCrossCheck;
  private readonly holeWatch: HoleWatch;
  /** Set in an open match. */
  private readonly departures?: Departures;
  private keepersAndKept: number[];
  private readonly fetchQueue = new FetchQueue();
  /** Secret, so that no mover knows which of its keepers a witness will tell. */
  private readonly lot: () => number;
  /** The last epoch for which it has looked at what has not come. */
  private surveyed = -1;
  /** Those that it sent its last segment to as its company, and so expects theirs from. */
  private company: number[] = [];
  /** The same by epoch, for as long as a segment that cites it may come. */
  private readonly pastCompany = new Map<number, number[]>();

  constructor(private readonly parts: TopologyParts) {
    const { referee, outbox } = parts;
    const { index, secret, signer } = parts.identity;
    const { match } = referee;
    [this.match, this.referee, this.self] = [match, referee, index];
    // In an open match a mover may not count this peer among its keepers, so it must first be asked.
    this.patience = match.open ? 2 : 1;
    const holderOf = this.holderOf.bind(this);
    this.sources = { lastEpoch: match.schedule.lastEpoch, holderOf, sectors: this };
    this.sectors = match.sectors!;
    this.partners = this.keepersOf(index);
    this.keepersAndKept = [...new Set([...this.partners, ...this.sectors.keptBy(index)])];
    const isOut = (peer: number): boolean =>
      referee.isEjected(peer) || !referee.roster.isPresent(peer, referee.epoch);
    this.directory = new Directory(match, index, outbox, isOut, referee.presence.serves);
    this.convictionSync = new ConvictionSync(referee, outbox, () => this.keepersAndKept);
    if (match.open) this.departures = new Departures(referee, outbox, signer);
    this.crossCheck = new HeaderCrossCheck(referee, outbox);
    this.holeWatch = new HoleWatch(referee.archive);
    this.lot = draws(match.crypto, TAG.testimony, match.id, words(index), secret);
  }

  get audience(): number[] {
    return this.directory.company;
  }

  reached(mover: number, epoch: number): boolean {
    return this.pastCompany.get(epoch)?.includes(mover) ?? false;
  }

  start(nowMs: number): void {
    this.directory.announcePosition(undefined, nowMs);
    if (this.self >= this.match.founders) this.askForConvictions();
  }

  /** No envelope announces them, so a newcomer asks a few of its contacts, spread over the roster. */
  private askForConvictions(): void {
    const contacts = this.referee.playingBesides(this.self);
    const step = Math.ceil(contacts.length / FIRST_SOURCES);
    this.convictionSync.compareWith(contacts.filter((_, i) => i % step === this.self % step));
  }

  endEpoch(epoch: number, nowMs: number): void {
    this.departures?.endEpoch(epoch);
    if (this.match.open) this.followRoster(epoch);
    this.directory.endEpoch(epoch, nowMs);
  }

  /** An absent mover's keepers go on holding its chain, so that it cannot come back without what it has missed. */
  private followRoster(epoch: number): void {
    const { referee, self } = this;
    const { roster, presence, archive } = referee;
    const kept = this.sectors
      .keptBy(self, presence.serves)
      .filter((peer) => peer < roster.size && this.match.firstEpochOf(peer) <= epoch)
      .filter((peer) => !roster.hasLeft(peer, epoch));
    archive.keep(kept, epoch);
    this.partners = this.keepersOf(self);
    this.keepersAndKept = [...new Set([...this.partners, ...kept.filter(presence.serves)])];
  }

  onAlarm(): void {
    this.directory.answer();
  }

  /** Whole to its keepers, the segment to those who see or judge it, and the votes to its colleagues. */
  publish(envelope: Envelope, nowMs: number): void {
    const { referee, self, partners: keepers } = this;
    const { epoch, segment } = envelope;
    const seats = referee.committee(self, epoch);
    const others = (peers: number[]): number[] => peers.filter((peer) => !keepers.includes(peer));
    this.company = segment ? this.directory.company : [];
    this.pastCompany.set(epoch, this.company).delete(epoch - referee.archive.unchainedEpochs - 1);
    if (segment) {
      const bytes = encodePacket({ envelope: envelope.excerpt('segment') });
      this.send(bytes, others([...seats, ...this.company]));
    }
    this.send(envelope.packet, [...keepers, ...this.triedIn(epoch)]);
    this.departures?.signed(envelope);
    this.send(envelope.votes, others(colleaguesOf(referee, envelope)));
    if (this.match.ticksDueIn(self, epoch + 1) > 0 && epoch < referee.roster.lastPlayedBy(self))
      this.directory.announcePosition(envelope, nowMs);
    this.convictionSync.compareWith(seats.slice(-1));
    for (const mover of envelope.refereeing!.calls) this.fetchCalled(mover, epoch - 1);
  }

  /** The absent members that would be its keepers. One that hears it after a long partition tells the rest. */
  private triedIn(epoch: number): number[] {
    const { roster, presence } = this.referee;
    if (!this.match.open) return [];
    const passed = this.sectors.towardsKeepers(this.self, presence.serves);
    return passed.filter((peer) => roster.isTried(peer, epoch));
  }

  private fetchCalled(mover: number, epoch: number): void {
    const held = this.referee.archive.get(mover, epoch);
    const keepers = this.keepersOf(mover);
    if (held) return this.send(held.testimony, keepers);
    // Only now that the call is out, for asking would have given the seat away.
    const slot = { author: mover, epoch, header: NO_BYTES };
    this.parts.ask([{ from: mover, kind: 'envelopes', slot }]);
    this.want(mover, epoch, [keepers, [mover], keepers]);
  }

  /** Sends the segment's header to a keeper, so that a mover who signs two versions is caught. */
  received({ envelope }: Segment): void {
    const { author, epoch } = envelope;
    if (this.referee.audits.find(author, epoch)?.hasCalled(this.self))
      return this.send(envelope.testimony, this.keepersOf(author));
    if (this.referee.archive.follows(author)) return;
    const seated = this.match.election.holdsPublicSeat(this.self, author, epoch);
    if (!seated || this.company.includes(author)) this.tellKeeper(envelope);
  }

  /** Whoever passed a bad segment has signed that vote, and the voter's keepers hold it. */
  judged(purpose: Purpose, { segment, vote }: Checked): void {
    if (purpose !== 'look-back' || !isViolation(vote)) return;
    const { audits, standings } = this.referee;
    const { author: mover, epoch } = segment.envelope;
    const { election } = this.match;
    const seats = [...election.publicSeats(mover, epoch), ...this.referee.committee(mover, epoch)];
    for (const seat of new Set(seats)) {
      const done = (): boolean =>
        standings.isConvicted(seat) || (audits.find(mover, epoch)?.hasAnswered(seat) ?? false);
      for (const age of seat === this.self ? [] : ANSWER_AGES) {
        const sources = [[this.keeperOf(seat)], [seat], [this.keeperOf(seat)]];
        this.fetchQueue.add({ kind: 'votes', author: seat, epoch: epoch + age, sources, done });
      }
    }
  }

  take(packet: SectorPacket, from: number, nowMs: number): Outcome {
    switch (packet.type) {
      case 'company':
        return this.directory.heard(from, packet.company) ? 'nothing' : this.outOfTurn('forged');
      case 'testimony':
        return this.takeTestimony(from, packet.header, nowMs);
      case 'hole':
        return this.takeHole(from, packet.hole);
      case 'departure':
        return this.departures!.take(packet, nowMs);
      case 'visit':
        return this.takeVisit(from, packet.header, nowMs);
    }
  }

  took(envelope: Envelope): void {
    this.crossCheck.compare(envelope);
    this.holeWatch.filled(envelope);
    this.departures?.took(envelope);
  }

  noticed(from: number, notice: Notice): void {
    this.convictionSync.heard(from, notice);
  }

  /** The author, and in between whoever has testified to the envelope, or else another keeper. */
  private holderOf(author: number, epoch: number, round: number): number {
    if (round % 3 === 0) return author;
    const witnesses = round % 3 === 1 ? this.crossCheck.witnessesOf(author, epoch) : [];
    return witnesses.at(Math.floor(round / 3) % witnesses.length) ?? this.keeperOf(author);
  }

  round(dueEpoch: number): { requests: Request[]; unsettled: boolean } {
    if (dueEpoch > this.surveyed && !this.referee.isEjected(this.self)) this.survey(dueEpoch);
    const unsettled =
      dueEpoch > this.referee.roster.endEpoch && this.convictionSync.notifyLagging();
    const requests = [...this.fetchQueue.round(dueEpoch), ...this.holeWatch.round(this.company)];
    return { requests, unsettled };
  }

  private survey(epoch: number): void {
    this.surveyed = epoch;
    const { referee, match } = this;
    const seated =
      epoch <= referee.roster.endEpoch && referee.roster.sits(this.self, epoch)
        ? match.election.publicMovers(this.self, epoch, referee.presence.goneIn(epoch))
        : [];
    for (const mover of seated) this.want(mover, epoch, [[mover], [this.keeperOf(mover)]]);
    const seen = new Set([...this.company, ...(this.parts.updateReceiver?.awaiting(epoch) ?? [])]);
    for (const mover of seen)
      if (!seated.includes(mover) && !referee.archive.get(mover, epoch))
        this.want(mover, epoch, [[this.keeperOf(mover)], [mover]]);
    // A mover that sends only updates gives no header to testify with, so no keeper would report its hole.
    for (const author of this.parts.updateReceiver?.awaiting(epoch - 1) ?? [])
      this.parts.ask(this.holeWatch.told(this.self, { author, epoch: epoch - 1 }));
    for (const age of ANSWER_AGES.slice(1)) this.chaseAnswers(epoch - age, age);
  }

  /** The call or its answer may have been lost. So the call goes again, and what a debtor has said since is fetched. */
  private chaseAnswers(epoch: number, latestAge: number): void {
    const { audits, owed, archive } = this.referee;
    for (const audit of audits.ofEpoch(epoch)) {
      const debtors = owed.debtorsIn(audit);
      if (debtors.length > 0 && audit.hasCalled(this.self) && latestAge < LAST_AGE)
        this.send(archive.get(this.self, epoch + 1)!.votes, debtors);
      for (const author of debtors) {
        for (const age of ANSWER_AGES.filter((one) => one <= latestAge)) {
          const done = (): boolean =>
            audit.hasAnswered(author) || owed.hasHeard(author, epoch + age);
          const sources = [[author], [this.keeperOf(author)]];
          this.fetchQueue.add({ kind: 'votes', author, epoch: epoch + age, sources, done });
        }
      }
    }
  }

  private want(author: number, epoch: number, sources: number[][]): void {
    const { referee } = this;
    const done = (): boolean =>
      referee.isEjected(author) ||
      epoch > referee.roster.lastPlayedBy(author) ||
      referee.archive.get(author, epoch) !== undefined;
    if (this.match.ticksDueIn(author, epoch) > 0)
      this.fetchQueue.add({ kind: 'envelopes', author, epoch, sources, done });
  }

  /** As a keeper. */
  private takeTestimony(witness: number, header: Envelope, nowMs: number): Outcome {
    const { archive } = this.referee;
    const { author, epoch } = header;
    if (!archive.follows(author)) return this.outOfTurn('malformed');
    if (archive.hasOldHole(author, epoch) && !this.referee.isEjected(author)) {
      const hole = { author, epoch: archive.history(author).next, header: NO_BYTES };
      this.send(encodePacket({ hole }), [witness]);
    }
    return this.crossCheck.take(witness, header, nowMs);
  }

  /** As a witness. No honest keeper names an epoch that the mover could not have signed yet. */
  private takeHole(keeper: number, hole: Slot): Outcome {
    const { referee } = this;
    if (hole.author >= referee.roster.size || !this.keepersOf(hole.author).includes(keeper))
      return this.outOfTurn('forged');
    const signed = hole.epoch < referee.epoch && this.match.ticksDueIn(hole.author, hole.epoch) > 0;
    if (signed) this.parts.ask(this.holeWatch.told(keeper, hole));
    return 'nothing';
  }

  private takeVisit(peer: number, header: Envelope | undefined, nowMs: number): Outcome {
    if (header) {
      if (this.match.schedule.isEarly(header.epoch, nowMs)) return 'nothing';
      this.parts.outbox.verified();
      if (header.author !== peer || !header.authentic) return 'forged';
      this.tellKeeper(header, nowMs);
    }
    if (peer < this.referee.roster.size) this.directory.visited(peer, header, nowMs);
    return 'nothing';
  }

  private tellKeeper(header: Envelope, nowMs = Infinity): void {
    const { author } = header;
    if (this.referee.archive.follows(author)) this.crossCheck.take(author, header, nowMs);
    else this.send(header.testimony, [this.keeperOf(author)]);
  }

  /** For a packet that mistakes its sender's role or this peer's. In an open match, honest peers can differ on those. */
  private outOfTurn(refusal: Refusal): Outcome {
    return this.match.open ? 'nothing' : refusal;
  }

  private keepersOf(mover: number): number[] {
    return this.sectors.keepersOf(mover, this.referee.presence.serves);
  }

  private keeperOf(mover: number): number {
    return this.sectors.keeperOf(mover, this.lot(), this.referee.presence.serves);
  }

  private send(bytes: Bytes, peers: readonly number[]): void {
    const isLone = peers.length === 1 && peers[0] !== this.self;
    const to = isLone ? peers : [...new Set(peers)].filter((peer) => peer !== this.self);
    if (to.length > 0) this.parts.outbox.push({ type: 'publish', bytes, to });
  }
}
