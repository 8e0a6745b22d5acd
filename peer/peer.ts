import type { Flight } from '../games/race/physics/flight.js';
import { isViolation } from '../protocol/ballot.js';
import type { Cadence } from '../protocol/cadence.js';
import { encodePacket } from '../protocol/codec.js';
import { NO_BYTES, type Bytes } from '../protocol/crypto.js';
import type { Envelope } from '../protocol/envelope.js';
import type { Match } from '../protocol/match.js';
import { openPacket } from '../protocol/packet.js';
import type { Segment } from '../protocol/segment.js';
import { TicketChain } from '../protocol/tickets.js';
import type { Checked, Purpose, RefereeOutput } from '../referee/output.js';
import { voteFrom } from '../referee/recompute.js';
import { Referee } from '../referee/referee.js';
import type { Author, Identity } from './author.js';
import { UpdateSender } from './update-sender.js';
import { Budget } from './budget.js';
import { GRACE, Inbox } from './inbox.js';
import { PeerStore, recover, storedBallots, storedFlight, type Stored } from './store.js';
import { UpdateReceiver } from './update-receiver.js';
import { Outbox, type Effect, type Event, type Machine } from './machine.js';
import { Mover } from '../games/race/mover.js';
import { Post } from './sectors/topology.js';

/** After the last envelope, how many more rounds a peer that still lacks something goes on asking. */
export const LINGER_ROUNDS = 12;

export interface PeerParts {
  match: Match;
  identity: Identity;
  flight: Flight;
  author: Author;
  /** The most samples that it judges for its seats, per second of flight. No limit if unset. */
  budget?: number;
  /** When updates are sent. None are if unset. */
  cadence?: Cadence;
  /** Whether it flies each tick as that falls due, and not only when a segment or an update needs it. */
  prompt?: boolean;
  /** Of the other ships that it holds, those that it flies among in an epoch. All, if unset. */
  among?: (held: Envelope[], epoch: number) => Envelope[];
  /** What an earlier life of this peer stored. */
  stored?: Stored;
}

/** `referee` holds the peer's own history, and the others'. */
export function moverFor(parts: PeerParts, referee: Referee): Mover {
  const { match, identity, flight, stored, among = (held) => held } = parts;
  const held = (epoch: number): Envelope[] =>
    among(
      referee.citable(epoch).filter(({ author }) => author !== identity.index),
      epoch + match.surroundings!.lag,
    );
  return new Mover(
    match,
    identity.index,
    flight,
    referee.archive.history(identity.index),
    storedFlight(match, stored),
    held,
  );
}

/** An honest peer: it flies its ship, and referees the others. */
export class Peer implements Machine {
  private readonly outbox = new Outbox();
  private readonly journal: PeerStore;
  private readonly match: Match;
  private readonly self: number;
  private readonly tickets: TicketChain;
  readonly referee: Referee;
  private readonly inbox: Inbox;
  private readonly budget: Budget;
  private readonly mover: Mover;
  private readonly updateSender?: UpdateSender;
  private readonly updateReceiver?: UpdateReceiver;
  /** Without one, everyone hears everyone, by gossip. */
  private readonly post?: Post;
  /** The epoch whose envelope is next. */
  private epoch = 0;
  private calls: number[] = [];
  /** The audits that its coin would have called with `calls`, had there been room. */
  private uncalled: number[] = [];
  private lacking: number[] = [];
  private shed: number[] = [];
  private unrevealed: Bytes[] = [];
  private dueTick = 0;
  private lingered = 0;
  private finished = false;
  /** A peer that was held up has an epoch to read what piled up, before it calls anyone late. */
  private backlogUntilMs = -Infinity;

  constructor(private readonly parts: PeerParts) {
    const { match, identity, cadence, stored } = parts;
    const { outbox } = this;
    this.match = match;
    this.self = identity.index;
    this.journal = new PeerStore(match, this.outbox);
    this.tickets = new TicketChain(match.crypto, identity.secret, match.schedule.flightEpochs);
    const followed = match.sectors && [this.self, ...match.sectors.keptBy(this.self)];
    this.referee = new Referee(match, this.self, this.refereeOutput(), followed);
    this.updateReceiver =
      cadence &&
      new UpdateReceiver(match, cadence, this.referee, outbox, ({ mover, tick, ship }) =>
        outbox.note({ what: 'sees', mover, tick, ship }),
      );
    this.post =
      match.sectors &&
      new Post(match, identity, this.referee, outbox, this.updateReceiver, (requests) =>
        this.inbox.ask(requests),
      );
    this.inbox = new Inbox(
      match,
      this.self,
      this.referee,
      outbox,
      this.updateReceiver,
      undefined,
      this.post,
    );
    this.budget = new Budget(match, identity.secret, parts.budget);
    if (stored) this.restore(stored);
    const { journal, referee, self } = this;
    const mover = moverFor(parts, referee);
    const audience = (): number[] => this.post?.directory.company ?? referee.playingBesides(self);
    this.mover = mover;
    this.updateSender =
      cadence && new UpdateSender({ match, identity, cadence, mover, journal, outbox, audience });
  }

  handle(event: Event, nowMs: number): Effect[] {
    const { convictions } = this.referee.standings;
    switch (event.type) {
      case 'start':
        this.awaitNextEpoch();
        this.updateSender?.start();
        if (this.parts.prompt) this.awaitNextTick();
        if (this.epoch === 0) this.post?.directory.moved(undefined, nowMs);
        break;
      case 'packet':
        if (this.inbox.receive(event, nowMs)) this.stayAwake(nowMs);
        break;
      case 'timer':
        if (event.alarm === 'epoch') this.endEpoch(nowMs);
        else if (event.alarm === 'fetch') this.inbox.fetchMissing(nowMs);
        else if (event.alarm === 'linger') this.linger(nowMs);
        else if (event.alarm === 'tick') this.flyDueTick();
        else if (event.alarm === 'steward') this.post?.directory.answer();
        else if (!this.referee.isEjected(this.self)) this.updateSender?.send(nowMs);
        break;
      case 'checked': {
        const { purpose, segments } = event.request;
        const results = segments.map((segment, i) => ({
          segment,
          vote: voteFrom(segment, event.findings[i]),
        }));
        this.referee.checked(purpose, results);
        if (purpose === 'vote') this.sign(results, nowMs);
        if (purpose === 'look-back')
          for (const { segment, vote } of results)
            if (isViolation(vote)) this.post?.traceVotesOn(segment);
      }
    }
    // Its partners are to hear of a conviction, however late it comes.
    if (this.post && this.finished && this.referee.standings.convictions > convictions)
      this.stayAwake(nowMs);
    return this.outbox.take();
  }

  private awaitNextEpoch(): void {
    const { schedule } = this.match;
    const alarm = this.epoch <= schedule.lastEpoch ? 'epoch' : 'linger';
    this.outbox.push({ type: 'timer', atMs: schedule.endMs(this.epoch), alarm });
  }

  private awaitNextTick(): void {
    this.dueTick = this.mover.lastTick + 1;
    if (this.dueTick > this.match.ticksDue(this.self)) return;
    const atMs = this.match.schedule.tickMs(this.dueTick);
    this.outbox.push({ type: 'timer', atMs, alarm: 'tick' });
  }

  private flyDueTick(): void {
    if (this.referee.isEjected(this.self)) return;
    this.mover.flyTo(this.dueTick);
    this.journal.flown(this.mover.unsigned);
    this.awaitNextTick();
  }

  /** Starts on the envelope. It is signed once the kernels have run on this peer's duties. */
  private endEpoch(nowMs: number): void {
    const { match, epoch, referee } = this;
    const { schedule } = match;
    const fetchAtMs = schedule.endMs(epoch) + GRACE * schedule.epochMs;
    const onTime = nowMs < fetchAtMs;
    if (!onTime) this.backlogUntilMs = nowMs + schedule.epochMs;
    referee.endEpoch(epoch, nowMs >= this.backlogUntilMs);
    this.journal.anchor(epoch, referee.archive);
    this.post?.directory.endEpoch(epoch, nowMs);
    if (onTime) this.outbox.push({ type: 'timer', atMs: fetchAtMs, alarm: 'fetch' });
    // A peer that is several epochs behind asks once, when it has caught up with its own.
    if (nowMs < schedule.endMs(epoch + 1)) this.inbox.fetchMissing(nowMs);
    if (referee.isEjected(this.self)) return this.nextEpoch();

    const segments = this.takeUpDuties();
    if (segments.length > 0) this.check('vote', segments);
    else this.sign([], nowMs);
  }

  /** Decides what the next envelope calls and abstains on. Returns the segments that it votes on. */
  private takeUpDuties(): Segment[] {
    const { match, referee, budget } = this;
    const { schedule } = match;
    const [called, judged] = [this.epoch - 1, this.epoch - schedule.commitLag];
    const earned = schedule.inFlight(called)
      ? match.election
          .calls(this.self, called, this.tickets.ticket(called))
          .filter((mover) => this.canJudge(mover, called))
      : [];
    const duties = referee.duties(judged, schedule.auditsAll ? earned : []);
    const movers = duties.map(({ envelope }) => envelope.author);
    // `calls` and `uncalled` are still the last envelope's, and so about the epoch now judged.
    const kept = budget.afford(judged, movers, this.calls);
    const owed = [...movers, ...this.uncalled.filter((mover) => referee.auditable(mover, judged))];
    this.shed = [...new Set(owed)].filter((mover) => !kept.includes(mover));
    this.lacking = referee.lacking(judged, this.post && this.calls);
    if (!schedule.auditsAll) {
      this.calls = budget.afford(called, earned);
      this.uncalled = earned.filter((mover) => !this.calls.includes(mover));
    }
    return duties.filter(({ envelope }) => kept.includes(envelope.author));
  }

  /** With sectors, it may yet fetch a segment that it has not got. */
  private canJudge(mover: number, epoch: number): boolean {
    if (!this.post) return this.referee.auditable(mover, epoch) !== undefined;
    return !this.referee.isEjected(mover) && this.match.samplesDue(mover, epoch) > 0;
  }

  /** One request for each set of kernels: segments that come late together may span a change. */
  private check(purpose: Purpose, segments: Segment[]): void {
    const sets = segments.map(({ envelope }) => this.match.kernelSchedule.at(envelope.epoch));
    for (const kernels of new Set(sets))
      this.outbox.check({
        purpose,
        kernels,
        segments: segments.filter((_, i) => sets[i] === kernels),
      });
  }

  private sign(results: readonly Checked[], nowMs: number): void {
    const { match, epoch, referee } = this;
    const written = this.parts.author({
      epoch,
      segment: this.mover.segment(epoch),
      ticket: match.schedule.inFlight(epoch - 1) ? this.tickets.ticket(epoch - 1) : NO_BYTES,
      calls: this.calls,
      votes: results.map(({ segment, vote }) => ({ subject: segment.envelope, vote })),
      abstentions: [...this.lacking, ...this.shed],
      reveals: this.unrevealed,
      convicted: this.post ? [] : referee.standings.proven,
    });
    this.unrevealed = written.ballots;
    this.journal.signed(epoch, written);
    const envelope = this.open(written.packet);
    if (this.post) this.post.publish(envelope, written.packet, nowMs);
    else this.outbox.push({ type: 'publish', bytes: written.packet });
    this.outbox.note({
      what: 'served',
      epoch: epoch - match.schedule.commitLag,
      judged: results.length,
      shed: this.shed,
      lacked: this.lacking.length,
    });
    this.readOwn(envelope);
    this.nextEpoch();
  }

  /** A peer judges its own envelope like any other, and so knows exactly what it has said. */
  private readOwn(envelope: Envelope): void {
    const excerpt = this.post && envelope.votes;
    const votes = excerpt ? this.open(excerpt) : envelope;
    const { epoch, header, refereeing } = votes;
    if (!refereeing) throw new Error('a peer cannot read its own votes');
    this.outbox.note({
      what: 'signed',
      epoch,
      header: header.payload,
      samples: this.match.samplesDue(this.self, epoch),
    });
    for (const mover of refereeing.calls)
      this.outbox.note({ what: 'called', mover, epoch: epoch - 1 });
    for (const { subject, vote } of refereeing.ballots) {
      this.outbox.note({ what: 'voted', mover: subject.author, epoch: subject.epoch, vote });
    }
    if (!excerpt) return void this.referee.receive(envelope, refereeing);
    this.referee.receive(envelope);
    this.referee.hear(votes, refereeing);
    this.post.report(votes, excerpt, refereeing);
  }

  private open(own: Bytes): Envelope {
    const packet = openPacket(this.match, own);
    if (packet?.type === 'envelope' || packet?.type === 'votes') return packet.envelope;
    throw new Error('a peer cannot read its own envelope');
  }

  private nextEpoch(): void {
    this.epoch++;
    this.awaitNextEpoch();
  }

  private linger(nowMs: number): void {
    const { epochMs, lastEpoch } = this.match.schedule;
    if (this.inbox.fetchMissing(nowMs) && this.lingered++ < LINGER_ROUNDS) {
      return this.outbox.push({ type: 'timer', atMs: nowMs + GRACE * epochMs, alarm: 'linger' });
    }
    this.referee.standings.wearOff(lastEpoch + 1);
    this.referee.suspectHoles(lastEpoch);
    this.outbox.note({ what: 'finished', suspected: this.referee.standings.suspected });
    this.outbox.push({ type: 'done' });
    this.finished = true;
  }

  /** News means that the match is not over, whatever this peer's clock once said. */
  private stayAwake(nowMs: number): void {
    this.lingered = 0;
    if (!this.finished) return;
    this.finished = false;
    this.referee.standings.wearOff(Infinity);
    this.outbox.push({
      type: 'timer',
      atMs: nowMs + GRACE * this.match.schedule.epochMs,
      alarm: 'linger',
    });
  }

  /** Envelopes tell of convictions to those that gossip missed. After the last one, a notice must. */
  private notifyAll(convicted: number): void {
    const bytes = encodePacket({ notice: { convicted: [convicted] } });
    for (let to = 0; to < this.match.peers; to++) {
      if (to !== this.self) this.outbox.push({ type: 'send', to, bytes });
    }
  }

  private restore(stored: Stored): void {
    recover(this.match, stored, this.referee);
    this.epoch = this.referee.archive.history(this.self).next;
    this.referee.endEpoch(this.epoch - 1, false);
    this.unrevealed = storedBallots(stored, this.epoch - 1);
  }

  private refereeOutput(): RefereeOutput {
    const { outbox, journal } = this;
    return {
      check: (purpose, segments) => this.check(purpose, segments),
      accepted: (segment) => {
        const { envelope } = segment;
        const { author: mover, epoch } = envelope;
        const fetched =
          this.referee.hasFetchedToVote(segment) &&
          !this.match.election.holdsPublicSeat(this.self, mover, epoch);
        if (mover !== this.self && !fetched) outbox.note({ what: 'holds', mover, epoch });
        this.updateReceiver?.compare(segment);
        this.post?.testify(segment);
      },
      upheld: (mover, epoch) => outbox.note({ what: 'upheld', mover, epoch }),
      convicted: (peer, { proof, majority }, found) => {
        journal.convicted(peer, proof);
        outbox.note({ what: 'convicted', peer, proof, majority });
        if (!proof || peer === this.self) return;
        if (found) outbox.push({ type: 'publish', bytes: proof });
        if (!this.post && this.epoch > this.match.schedule.lastEpoch) this.notifyAll(peer);
      },
      suspected: (peer, reason) => outbox.note({ what: 'suspected', peer, reason }),
      cleared: (peer) => outbox.note({ what: 'cleared', peer }),
    };
  }
}
