import type { Cadence } from '../protocol/cadence.js';
import type { Bytes, Identity } from '../protocol/crypto.js';
import type { Envelope, Refereeing, Segment } from '../protocol/envelope.js';
import type { Match } from '../protocol/match.js';
import { openOwnEnvelope } from '../protocol/packet.js';
import type { Checked, Purpose, RefereeOutput } from '../referee/output.js';
import { Referee } from '../referee/referee.js';
import { followedBy } from '../referee/scope.js';
import type { Author } from './author.js';
import { Duties } from './duties.js';
import { GossipTopology } from './gossip-topology.js';
import { GRACE, Inbox } from './inbox.js';
import { Outbox, type Effect, type Event, type Machine } from './machine.js';
import { moverContext, type Mover, type MoverContext } from './mover.js';
import { SectorTopology } from './sectors/topology.js';
import { PeerStore, recover, storedBallots, type Stored } from './store.js';
import type { Topology } from './topology.js';
import { UpdateReceiver } from './update-receiver.js';
import { UpdateSender } from './update-sender.js';

/** After the last envelope, how many more rounds a peer that still lacks something goes on asking. */
export const LINGER_ROUNDS = 12;

type Alarm = 'epoch' | 'update' | 'tick' | 'fetch' | 'linger' | 'topology';

export interface PeerParts {
  match: Match;
  identity: Identity;
  moverFor: (context: MoverContext) => Mover;
  author: Author;
  /** The most samples that it judges for its seats, per second of play. No limit if unset. */
  budget?: number;
  /** When updates are sent. None are if unset. */
  cadence?: Cadence;
  /** Whether it plays each tick as that falls due, and not only when a segment or an update needs it. */
  prompt?: boolean;
  /** What an earlier life of this peer stored. */
  stored?: Stored;
}

/** An honest peer: it signs its own player's movement, and referees the others. */
export class Peer implements Machine {
  readonly referee: Referee;
  private readonly match: Match;
  private readonly self: number;
  private readonly outbox = new Outbox();
  private readonly store: PeerStore;
  private readonly topology: Topology;
  private readonly inbox: Inbox;
  private readonly duties: Duties;
  private readonly mover: Mover;
  private readonly updateSender?: UpdateSender;
  private readonly updateReceiver?: UpdateReceiver;
  /** The epoch whose envelope is next. */
  private epoch = 0;
  /** The ballots that the last envelope committed to. */
  private unrevealed: Bytes[] = [];
  private dueTick = 0;
  /** Alarms that wait for the mover to play their ticks. Signing late is legal; an invented tick might not be. */
  private postponed: Alarm[] = [];
  private lingered = 0;
  private finished = false;
  /** A peer that was held up has an epoch to read what piled up, before it calls anyone late. */
  private backlogUntilMs = -Infinity;

  constructor(private readonly parts: PeerParts) {
    const { match, identity, cadence, stored } = parts;
    const { outbox } = this;
    const self = (this.self = identity.index);
    this.match = match;
    const store = (this.store = new PeerStore(match, outbox));
    const referee = new Referee(match, self, this.refereeOutput(), followedBy(match, self));
    this.referee = referee;
    const updateReceiver = (this.updateReceiver =
      cadence &&
      new UpdateReceiver(match, cadence, referee, outbox, ({ mover, tick, state }) =>
        outbox.note({ what: 'sees', mover, tick, state }),
      ));
    const topology = (this.topology = new (match.sectors ? SectorTopology : GossipTopology)({
      match,
      identity,
      referee,
      outbox,
      updateReceiver,
      ask: (requests) => this.inbox.ask(requests),
    }));
    this.inbox = new Inbox(referee, outbox, topology.sources, updateReceiver);
    this.duties = new Duties(referee, identity.secret, topology.fetchesAfterCall, parts.budget);
    if (stored) this.restore(stored);
    const mover = (this.mover = parts.moverFor(moverContext(self, referee, stored)));
    const audience = (): number[] => topology.audience;
    this.updateSender =
      cadence && new UpdateSender({ match, identity, cadence, mover, store, outbox, audience });
  }

  /** Whether it waits for its mover. */
  get waiting(): boolean {
    return this.postponed.length > 0;
  }

  handle(event: Event, nowMs: number): Effect[] {
    const { convictions } = this.referee.standings;
    switch (event.type) {
      case 'start':
        this.start(nowMs);
        break;
      case 'packet':
        if (this.inbox.receive(event, nowMs)) this.stayAwake(nowMs);
        break;
      case 'timer':
        this.onAlarm(event.alarm as Alarm, nowMs);
        break;
      case 'moved':
        for (const alarm of this.postponed.splice(0)) this.onAlarm(alarm, nowMs);
        break;
      case 'checked': {
        const { purpose, segments } = event.request;
        const results = segments.map((segment, i) => ({ segment, vote: event.votes[i] }));
        this.topology.judged(purpose, results);
        this.referee.tally.judged?.(purpose, results);
        if (purpose === 'vote') this.sign(results, nowMs);
      }
    }
    const convicted = this.referee.standings.convictions > convictions;
    if (convicted && this.finished && this.topology.wakesOnConviction) this.stayAwake(nowMs);
    return this.outbox.take();
  }

  private start(nowMs: number): void {
    this.awaitNextEpoch();
    this.updateSender?.start();
    if (this.parts.prompt) this.awaitNextTick();
    if (this.epoch === 0) this.topology.start?.(nowMs);
  }

  private onAlarm(alarm: Alarm, nowMs: number): void {
    const ejected = this.referee.isEjected(this.self);
    if (!ejected && this.tickNeededBy(alarm) > this.mover.readyTick)
      return void this.postponed.push(alarm);
    switch (alarm) {
      case 'epoch':
        return this.endEpoch(nowMs);
      case 'update':
        return ejected ? undefined : this.updateSender?.send(nowMs);
      case 'tick':
        return ejected ? undefined : this.playDueTick();
      case 'fetch':
        return void this.inbox.fetchMissing(nowMs);
      case 'linger':
        return this.linger(nowMs);
      case 'topology':
        return this.topology.onAlarm?.();
    }
  }

  private tickNeededBy(alarm: Alarm): number {
    const { schedule, rules } = this.match;
    if (alarm === 'epoch') return Math.min(rules.ticks, schedule.endTick(this.epoch));
    if (alarm === 'update') return this.updateSender!.dueTick;
    return alarm === 'tick' ? this.dueTick : 0;
  }

  private setTimer(alarm: Alarm, atMs: number): void {
    this.outbox.push({ type: 'timer', atMs, alarm });
  }

  private awaitNextTick(): void {
    this.dueTick = this.mover.playedTick + 1;
    if (this.dueTick <= this.match.lastTickOf(this.self))
      this.setTimer('tick', this.match.schedule.tickMs(this.dueTick));
  }

  private playDueTick(): void {
    this.mover.advanceTo(this.dueTick);
    this.store.played(this.mover.unsigned);
    this.awaitNextTick();
  }

  // ---- One envelope an epoch ----

  private awaitNextEpoch(): void {
    const { schedule } = this.match;
    this.setTimer(
      this.epoch <= schedule.lastEpoch ? 'epoch' : 'linger',
      schedule.endMs(this.epoch),
    );
  }

  /** Starts on the envelope. It is signed once this peer's duties have been judged. */
  private endEpoch(nowMs: number): void {
    const { epoch, referee } = this;
    const { schedule } = this.match;
    const fetchAtMs = schedule.endMs(epoch) + GRACE * schedule.epochMs;
    const onTime = nowMs < fetchAtMs;
    if (!onTime) this.backlogUntilMs = nowMs + schedule.epochMs;
    referee.endEpoch(epoch, nowMs >= this.backlogUntilMs);
    this.store.anchor(epoch, referee.archive);
    this.topology.endEpoch?.(epoch, nowMs);
    if (onTime) this.setTimer('fetch', fetchAtMs);
    // A peer that is several epochs behind asks once, when it has caught up with its own.
    if (nowMs < schedule.endMs(epoch + 1)) this.inbox.fetchMissing(nowMs);
    if (referee.isEjected(this.self)) return this.nextEpoch();

    const segments = this.duties.plan(epoch);
    if (segments.length > 0) this.check('vote', segments);
    else this.sign([], nowMs);
  }

  /** One request for each ruleset: segments that come late together may span a change of rules. */
  private check(purpose: Purpose, segments: Segment[]): void {
    const rulesets = segments.map(({ movement }) => movement.ruleset);
    for (const ruleset of new Set(rulesets))
      this.outbox.check({ purpose, segments: segments.filter((_, i) => rulesets[i] === ruleset) });
  }

  private sign(results: readonly Checked[], nowMs: number): void {
    const { match, epoch, topology } = this;
    const { calls, lacking, shed } = this.duties;
    const written = this.parts.author({
      epoch,
      segment: this.mover.segment(epoch),
      ticket: this.duties.ticketIn(epoch),
      calls,
      votes: results.map(({ segment, vote }) => ({ subject: segment.envelope, vote })),
      abstentions: [...lacking, ...shed],
      reveals: this.unrevealed,
      convicted: topology.announced,
    });
    this.unrevealed = written.ballots;
    this.store.signed(epoch, written);
    const envelope = openOwnEnvelope(match, written.packet);
    topology.publish(envelope, written.packet, nowMs);
    this.outbox.note({
      what: 'served',
      epoch: epoch - match.schedule.commitLag,
      judged: results.length,
      shed,
      lacked: lacking.length,
    });
    // A peer judges its own envelope like any other, and so knows exactly what it has said.
    topology.readOwn(envelope, (said) => this.noteSigned(envelope, said));
    this.nextEpoch();
  }

  private noteSigned({ epoch, header }: Envelope, { calls, ballots }: Refereeing): void {
    const { outbox } = this;
    const samples = this.match.ticksDueIn(this.self, epoch);
    outbox.note({ what: 'signed', epoch, header: header.payload, samples });
    for (const mover of calls) outbox.note({ what: 'called', mover, epoch: epoch - 1 });
    for (const { subject, vote } of ballots)
      outbox.note({ what: 'voted', mover: subject.author, epoch: subject.epoch, vote });
  }

  private nextEpoch(): void {
    this.epoch++;
    this.awaitNextEpoch();
  }

  // ---- After the last envelope ----

  private linger(nowMs: number): void {
    const { epochMs, lastEpoch } = this.match.schedule;
    if (this.inbox.fetchMissing(nowMs) && this.lingered++ < LINGER_ROUNDS)
      return this.setTimer('linger', nowMs + GRACE * epochMs);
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
    this.setTimer('linger', nowMs + GRACE * this.match.schedule.epochMs);
  }

  // ---- Its referee ----

  private restore(stored: Stored): void {
    recover(this.match, stored, this.referee);
    this.epoch = this.referee.archive.history(this.self).next;
    this.referee.endEpoch(this.epoch - 1, false);
    this.unrevealed = storedBallots(stored, this.epoch - 1);
  }

  private refereeOutput(): RefereeOutput {
    const { outbox, store, match, self } = this;
    return {
      check: (purpose, segments) => this.check(purpose, segments),
      accepted: (segment) => {
        const { author: mover, epoch } = segment.envelope;
        // A hidden seat that has fetched a segment was not owed it, so its delay is not measured.
        const fetched =
          this.referee.scope.fetchedToVote(segment) &&
          !match.election.holdsPublicSeat(self, mover, epoch);
        if (mover !== self && !fetched) outbox.note({ what: 'holds', mover, epoch });
        this.updateReceiver?.compare(segment);
        this.topology.accepted?.(segment);
      },
      upheld: (mover, epoch) => outbox.note({ what: 'upheld', mover, epoch }),
      convicted: (peer, { proof, majority }, found) => {
        store.convicted(peer, proof);
        outbox.note({ what: 'convicted', peer, proof, majority });
        if (!proof || peer === self) return;
        if (found) outbox.push({ type: 'publish', bytes: proof });
        if (this.epoch > match.schedule.lastEpoch) this.topology.convictedLate?.(peer);
      },
      suspected: (peer, reason) => outbox.note({ what: 'suspected', peer, reason }),
      cleared: (peer) => outbox.note({ what: 'cleared', peer }),
    };
  }
}
