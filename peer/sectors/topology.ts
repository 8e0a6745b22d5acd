import { draws, NO_BYTES, TAG, words, type Bytes } from '../../protocol/crypto.js';
import type { Envelope, Refereeing } from '../../protocol/envelope.js';
import type { Notice } from '../../protocol/generated/wire.js';
import type { Match } from '../../protocol/match.js';
import type { SectorPacket } from '../../protocol/packet.js';
import type { Sectors } from '../../protocol/sectors.js';
import type { Segment } from '../../protocol/segment.js';
import type { Referee } from '../../referee/referee.js';
import type { Identity } from '../author.js';
import type { Request } from '../catch-up.js';
import type { Annex } from '../inbox.js';
import type { UpdateReceiver } from '../update-receiver.js';
import type { Outbox, Refusal } from '../machine.js';
import { Directory } from './directory.js';
import { FetchQueue } from './fetch-queue.js';
import { ConvictionSync } from './conviction-sync.js';
import { HeaderCrossCheck } from './header-cross-check.js';

/** With sectors, all that a peer sends goes to a few chosen peers. This chooses them. */
export class Post implements Annex {
  readonly directory: Directory;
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

  constructor(
    private readonly match: Match,
    { index, secret }: Identity,
    private readonly referee: Referee,
    private readonly outbox: Outbox,
    private readonly updateReceiver: UpdateReceiver | undefined,
    private readonly ask: (requests: Request[]) => void,
  ) {
    this.self = index;
    this.sectors = match.sectors!;
    this.keepers = this.sectors.keepersOf(index);
    const partners = new Set([...this.keepers, ...this.sectors.keptBy(index)]);
    this.directory = new Directory(match, index, outbox, (peer) => referee.isEjected(peer));
    this.convictionSync = new ConvictionSync(referee, outbox, [...partners]);
    this.crossCheck = new HeaderCrossCheck(match, referee, outbox);
    this.lot = draws(match.crypto, TAG.testimony, match.id, words(index), secret);
  }

  /** Sends the peer's own envelope whole to those who see or judge its flight. */
  publish(envelope: Envelope, bytes: Bytes, nowMs: number): void {
    const { epoch, segment } = envelope;
    const seats = this.match.election.publicSeats(this.self, epoch);
    this.company = segment ? this.directory.company : [];
    this.send(bytes, segment ? [...this.keepers, ...seats, ...this.company] : this.keepers);
    if (this.match.samplesDue(this.self, epoch + 1) > 0) this.directory.moved(envelope, nowMs);
    this.convictionSync.compareWith(seats.slice(-1));
  }

  /** Sends what it says of others to the rest of each committee, and sets out to judge what it calls. */
  report(votes: Envelope, bytes: Bytes, said: Refereeing): void {
    this.send(bytes, this.referee.colleaguesFor(votes.epoch, said));
    const epoch = votes.epoch - 1;
    for (const mover of said.calls) {
      const held = this.referee.archive.get(mover, epoch);
      const keepers = this.sectors.keepersOf(mover);
      if (held) {
        this.send(held.testimony, keepers);
        continue;
      }
      // Only now that the ticket is out, for asking would have given the seat away.
      const slot = { author: mover, epoch, segmentHash: NO_BYTES };
      this.ask([{ from: mover, kind: 'envelopes', slot }]);
      this.want(mover, epoch, [keepers, [mover], keepers]);
    }
  }

  /** Whatever a mover shows anyone is held against what it has shown its keepers. */
  testify(segment: Segment): void {
    const { envelope } = segment;
    const { author, epoch } = envelope;
    // Only of its own ship can a peer tell that the mover was sent it.
    if (this.match.surroundings?.collisions && this.company.includes(author))
      this.referee.suspectOmission(segment, [this.self]);
    if (this.referee.hasCalled(author, epoch))
      return this.send(envelope.testimony, this.sectors.keepersOf(author));
    if (this.referee.archive.follows(author)) return;
    const seated = this.match.election.holdsPublicSeat(this.self, author, epoch);
    if (!seated || this.company.includes(author)) this.tellKeeper(envelope);
  }

  /** The segment is bad, so whoever passed it has signed that, and its keepers can show it. */
  traceVotesOn({ envelope }: Segment): void {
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
          this.referee.standings.isConvicted(seat) || this.referee.hasVoted(seat, mover, epoch),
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
  holderOf(author: number, epoch: number, round: number): number {
    if (round % 3 === 0) return author;
    const witnesses = round % 3 === 1 ? this.crossCheck.witnessesOf(author, epoch) : [];
    return witnesses.at(Math.floor(round / 3) % witnesses.length) ?? this.keeperOf(author);
  }

  round(dueEpoch: number): { requests: Request[]; unsettled: boolean } {
    if (dueEpoch > this.surveyed && !this.referee.isEjected(this.self)) this.survey(dueEpoch);
    const unsettled =
      dueEpoch >= this.match.schedule.flightEpochs && this.convictionSync.makeSure();
    return { requests: this.fetchQueue.round(dueEpoch), unsettled };
  }

  private survey(epoch: number): void {
    this.surveyed = epoch;
    const { referee } = this;
    const seated = referee.lacking(epoch);
    for (const mover of seated) this.want(mover, epoch, [[mover], [this.keeperOf(mover)]]);
    for (const mover of new Set([
      ...this.company,
      ...(this.updateReceiver?.awaiting(epoch) ?? []),
    ])) {
      if (referee.archive.get(mover, epoch) || seated.includes(mover)) continue;
      this.want(mover, epoch, [[this.keeperOf(mover)], [mover]]);
    }
    for (const author of referee.unheard(epoch)) {
      const done = (): boolean => !referee.unheard(epoch).includes(author);
      const sources = [[author], [this.keeperOf(author)]];
      this.fetchQueue.add({ kind: 'votes', author, epoch, sources, done });
    }
  }

  private want(author: number, epoch: number, sources: number[][]): void {
    const { referee } = this;
    const done = (): boolean =>
      referee.isEjected(author) || referee.archive.get(author, epoch) !== undefined;
    if (this.match.samplesDue(author, epoch) > 0)
      this.fetchQueue.add({ kind: 'envelopes', author, epoch, sources, done });
  }

  private takeVisit(
    ship: number,
    header: Envelope | undefined,
    nowMs: number,
  ): Refusal | undefined {
    if (header) {
      if (this.isFarAhead(header, nowMs)) return undefined;
      this.outbox.verified();
      if (header.author !== ship || !header.authentic) return 'forged';
      this.tellKeeper(header, nowMs);
    }
    this.directory.visited(ship, header, nowMs);
    return undefined;
  }

  private takeVotes(votes: Envelope, nowMs: number): Refusal | undefined {
    if (votes.author === this.self || this.isFarAhead(votes, nowMs)) return undefined;
    this.outbox.verified();
    if (!votes.authentic || !votes.has('refereeing')) return 'forged';
    if (!votes.refereeing) return 'malformed';
    this.referee.hear(votes, votes.refereeing);
    return undefined;
  }

  private isFarAhead({ epoch }: Envelope, nowMs: number): boolean {
    const { schedule } = this.match;
    return schedule.isFarAhead(schedule.lastTick(epoch), nowMs);
  }

  private tellKeeper(header: Envelope, nowMs = Infinity): void {
    const { author } = header;
    if (this.referee.archive.follows(author)) this.crossCheck.take(author, header, nowMs);
    else this.outbox.push({ type: 'send', to: this.keeperOf(author), bytes: header.testimony });
  }

  private keeperOf(mover: number): number {
    return this.sectors.keeperOf(mover, this.lot());
  }

  private send(bytes: Bytes, peers: readonly number[]): void {
    const to = [...new Set(peers)].filter((peer) => peer !== this.self);
    if (to.length > 0) this.outbox.push({ type: 'publish', bytes, to });
  }
}
