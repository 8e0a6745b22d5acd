import { draws, NO_BYTES, TAG, words, type Bytes } from '../../protocol/crypto.js';
import type { Envelope, Refereeing, Segment } from '../../protocol/envelope.js';
import type { Notice } from '../../protocol/generated/wire.js';
import type { Match } from '../../protocol/match.js';
import { openOwnEnvelope, type SectorPacket } from '../../protocol/packet.js';
import type { Sectors } from '../../protocol/sectors.js';
import { isViolation } from '../../protocol/vote.js';
import type { Checked, Purpose } from '../../referee/output.js';
import type { Referee } from '../../referee/referee.js';
import type { Request } from '../catch-up.js';
import type { SectorInbox, Sources } from '../inbox.js';
import type { Refusal } from '../machine.js';
import type { Topology, TopologyParts } from '../topology.js';
import { colleaguesOf, hasVoted, unheardBy } from './committees.js';
import { ConvictionSync } from './conviction-sync.js';
import { Directory } from './directory.js';
import { FetchQueue } from './fetch-queue.js';
import { HeaderCrossCheck } from './header-cross-check.js';

/** With sectors, all that a peer sends goes to a few chosen peers. This chooses them. */
export class SectorTopology implements Topology, SectorInbox {
  readonly fetchesAfterCall = true;
  /** Its partners are to hear of a conviction, however late it comes. */
  readonly wakesOnConviction = true;
  /** Convictions are compared by notices instead. */
  readonly announced = [];
  readonly sources: Sources;
  private readonly match: Match;
  private readonly referee: Referee;
  private readonly directory: Directory;
  private readonly self: number;
  private readonly sectors: Sectors;
  private readonly keepers: number[];
  private readonly convictionSync: ConvictionSync;
  private readonly crossCheck: HeaderCrossCheck;
  private readonly fetchQueue = new FetchQueue();
  /** Secret, so that no mover knows which of its keepers a witness will tell. */
  private readonly lot: () => number;
  /** The last epoch for which it has looked at what has not come. */
  private surveyed = -1;
  /** Those that it sent its last segment to as its company, and so expects theirs from. */
  private company: number[] = [];

  constructor(private readonly parts: TopologyParts) {
    const { match, referee, outbox } = parts;
    const { index, secret } = parts.identity;
    [this.match, this.referee, this.self] = [match, referee, index];
    const holderOf = this.holderOf.bind(this);
    this.sources = { lastEpoch: match.schedule.lastEpoch, holderOf, sectors: this };
    this.sectors = match.sectors!;
    this.keepers = this.sectors.keepersOf(index);
    const partners = new Set([...this.keepers, ...this.sectors.keptBy(index)]);
    this.directory = new Directory(match, index, outbox, (peer) => referee.isEjected(peer));
    this.convictionSync = new ConvictionSync(referee, outbox, [...partners]);
    this.crossCheck = new HeaderCrossCheck(match, referee, outbox);
    this.lot = draws(match.crypto, TAG.testimony, match.id, words(index), secret);
  }

  get audience(): number[] {
    return this.directory.company;
  }

  start(nowMs: number): void {
    this.directory.announcePosition(undefined, nowMs);
  }

  endEpoch(epoch: number, nowMs: number): void {
    this.directory.endEpoch(epoch, nowMs);
  }

  onAlarm(): void {
    this.directory.answer();
  }

  /** Sends the peer's own envelope whole to those who see or judge its movement. */
  publish(envelope: Envelope, bytes: Bytes, nowMs: number): void {
    const { epoch, segment } = envelope;
    const seats = this.match.election.publicSeats(this.self, epoch);
    this.company = segment ? this.directory.company : [];
    this.send(bytes, segment ? [...this.keepers, ...seats, ...this.company] : this.keepers);
    if (this.match.ticksDueIn(this.self, epoch + 1) > 0)
      this.directory.announcePosition(envelope, nowMs);
    this.convictionSync.compareWith(seats.slice(-1));
  }

  /** Also sends what it says of others to the rest of each committee. */
  readOwn(envelope: Envelope, note: (said: Refereeing) => void): void {
    const packet = envelope.votes;
    const votes = openOwnEnvelope(this.match, packet);
    const said = votes.refereeing!;
    note(said);
    this.referee.receive(envelope);
    this.referee.receiveVotes(votes, said);
    this.send(packet, colleaguesOf(this.referee, votes.epoch, said));
    this.fetchCalled(said.calls, votes.epoch - 1);
  }

  private fetchCalled(movers: readonly number[], epoch: number): void {
    for (const mover of movers) {
      const held = this.referee.archive.get(mover, epoch);
      const keepers = this.sectors.keepersOf(mover);
      if (held) {
        this.send(held.testimony, keepers);
        continue;
      }
      // Only now that the ticket is out, for asking would have given the seat away.
      const slot = { author: mover, epoch, segmentHash: NO_BYTES };
      this.parts.ask([{ from: mover, kind: 'envelopes', slot }]);
      this.want(mover, epoch, [keepers, [mover], keepers]);
    }
  }

  /** Sends the segment's header to a keeper, so that a mover who signs two versions is caught. */
  accepted(segment: Segment): void {
    const { envelope } = segment;
    const { author, epoch } = envelope;
    // A peer knows that the mover was sent its own envelope, and of no other.
    if (this.company.includes(author)) this.referee.suspectOmission(segment, [this.self]);
    if (this.referee.audits.find(author, epoch)?.hasCalled(this.self))
      return this.send(envelope.testimony, this.sectors.keepersOf(author));
    if (this.referee.archive.follows(author)) return;
    const seated = this.match.election.holdsPublicSeat(this.self, author, epoch);
    if (!seated || this.company.includes(author)) this.tellKeeper(envelope);
  }

  judged(purpose: Purpose, results: readonly Checked[]): void {
    if (purpose !== 'look-back') return;
    for (const { segment, vote } of results) if (isViolation(vote)) this.fetchVotesOn(segment);
  }

  /** Whoever passed this bad segment has signed that vote, and the voter's keepers hold it. */
  private fetchVotesOn({ envelope }: Segment): void {
    const { election, schedule } = this.match;
    const { author: mover, epoch } = envelope;
    for (const seat of election.publicSeats(mover, epoch)) {
      if (seat === this.self) continue;
      this.fetchQueue.add({
        kind: 'votes',
        author: seat,
        epoch: epoch + schedule.revealLag,
        sources: [[this.keeperOf(seat)], [seat], [this.keeperOf(seat)]],
        done: () =>
          this.referee.standings.isConvicted(seat) || hasVoted(this.referee, seat, mover, epoch),
      });
    }
  }

  take(packet: SectorPacket, from: number, nowMs: number): Refusal | undefined {
    switch (packet.type) {
      case 'company':
        return this.directory.heard(from, packet.company) ? undefined : 'forged';
      case 'testimony':
        return this.crossCheck.take(from, packet.header, nowMs);
      case 'visit':
        return this.takeVisit(from, packet.header, nowMs);
      case 'votes':
        return this.takeVotes(packet.envelope, nowMs);
    }
  }

  took(envelope: Envelope): void {
    this.crossCheck.compare(envelope);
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
      dueEpoch >= this.match.schedule.playEpochs && this.convictionSync.notifyLagging();
    return { requests: this.fetchQueue.round(dueEpoch), unsettled };
  }

  private survey(epoch: number): void {
    this.surveyed = epoch;
    const { referee } = this;
    const seated = referee.lacking(epoch);
    for (const mover of seated) this.want(mover, epoch, [[mover], [this.keeperOf(mover)]]);
    for (const mover of new Set([
      ...this.company,
      ...(this.parts.updateReceiver?.awaiting(epoch) ?? []),
    ])) {
      if (referee.archive.get(mover, epoch) || seated.includes(mover)) continue;
      this.want(mover, epoch, [[this.keeperOf(mover)], [mover]]);
    }
    for (const author of unheardBy(referee, epoch)) {
      const done = (): boolean => !unheardBy(referee, epoch).includes(author);
      const sources = [[author], [this.keeperOf(author)]];
      this.fetchQueue.add({ kind: 'votes', author, epoch, sources, done });
    }
  }

  private want(author: number, epoch: number, sources: number[][]): void {
    const { referee } = this;
    const done = (): boolean =>
      referee.isEjected(author) || referee.archive.get(author, epoch) !== undefined;
    if (this.match.ticksDueIn(author, epoch) > 0)
      this.fetchQueue.add({ kind: 'envelopes', author, epoch, sources, done });
  }

  private takeVisit(
    peer: number,
    header: Envelope | undefined,
    nowMs: number,
  ): Refusal | undefined {
    if (header) {
      if (this.isFarAhead(header, nowMs)) return undefined;
      this.parts.outbox.verified();
      if (header.author !== peer || !header.authentic) return 'forged';
      this.tellKeeper(header, nowMs);
    }
    this.directory.visited(peer, header, nowMs);
    return undefined;
  }

  private takeVotes(votes: Envelope, nowMs: number): Refusal | undefined {
    if (votes.author === this.self || this.isFarAhead(votes, nowMs)) return undefined;
    this.parts.outbox.verified();
    if (!votes.authentic || !votes.has('refereeing')) return 'forged';
    if (!votes.refereeing) return 'malformed';
    this.referee.receiveVotes(votes, votes.refereeing);
    return undefined;
  }

  private isFarAhead({ epoch }: Envelope, nowMs: number): boolean {
    const { schedule } = this.match;
    return schedule.isFarAhead(schedule.endTick(epoch), nowMs);
  }

  private tellKeeper(header: Envelope, nowMs = Infinity): void {
    const { author } = header;
    if (this.referee.archive.follows(author)) this.crossCheck.take(author, header, nowMs);
    else
      this.parts.outbox.push({ type: 'send', to: this.keeperOf(author), bytes: header.testimony });
  }

  private keeperOf(mover: number): number {
    return this.sectors.keeperOf(mover, this.lot());
  }

  private send(bytes: Bytes, peers: readonly number[]): void {
    const to = [...new Set(peers)].filter((peer) => peer !== this.self);
    if (to.length > 0) this.parts.outbox.push({ type: 'publish', bytes, to });
  }
}
