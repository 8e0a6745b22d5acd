import type { Cadence } from '../protocol/cadence.js';
import { NO_BYTES, type Identity } from '../protocol/crypto.js';
import type { Segment } from '../protocol/envelope.js';
import type { Match } from '../protocol/match.js';
import { openOwnEnvelope } from '../protocol/packet.js';
import { GRACE } from '../protocol/schedule.js';
import { isViolation, type Judgement, type Subject } from '../protocol/vote.js';
import { followedBy } from '../referee/archive.js';
import type { Purpose, RefereeOutput } from '../referee/output.js';
import { Referee } from '../referee/referee.js';
import { NOTHING_SAID, type Author, type DraftVote, type Written } from './author.js';
import { snapshotRequest, type Request } from './catch-up.js';
import { Duties } from './duties.js';
import { arrivalIn, Inbox } from './inbox.js';
import { Outbox, type CheckRequest, type Effect, type Event, type Machine } from './machine.js';
import { Membership, rosterOutput } from './membership.js';
import type { Mover, MoverContext, Stored } from './mover.js';
import { PodiumSync } from './podium-sync.js';
import { SectorTopology } from './sectors/topology.js';
import { moverContext, writeSegment } from './segment-writer.js';
import { PeerStore, recover } from './store.js';
import { colleaguesOf, isShown, type Topology } from './topology.js';
import { UpdateReceiver } from './update-receiver.js';
import { UpdateSender } from './update-sender.js';
import { WholeTopology } from './whole-topology.js';

/** After the last envelope, how many more rounds a peer that still lacks something goes on asking. */
export const LINGER_ROUNDS = 12;

type Alarm = 'epoch' | 'update' | 'tick' | 'fetch' | 'linger' | 'topology' | 'podium';

export interface PeerParts {
  match: Match;
  identity: Identity;
  moverFor: (context: MoverContext) => Mover;
  author: Author;
  /** The most samples that it judges for its seats, per second of play. No limit if unset. */
  budget?: number;
  /** How many places it replays when play has ended. None if unset. */
  podium?: number;
  /** Whether envelopes are gossiped, and not pushed to each peer. Sectors take no notice of it. */
  relayed?: boolean;
  /** When updates are sent. None are if unset. */
  cadence?: Cadence;
  /** Whether it plays each tick as that falls due, and not only when a segment or an update needs it. */
  prompt?: boolean;
  /** What an earlier life of this peer stored. */
  stored?: Stored;
  /** For a newcomer: the earlier members that are said to be present. */
  contacts?: readonly number[];
}

/** An honest peer: it signs its own player's movement, and referees the others. */
export class Peer implements Machine {
  readonly referee: Referee;
  /** Set in an open match. */
  readonly membership?: Membership;
  /** Set once it lacks nothing, or has stopped asking. News unsets it. */
  finished = false;
  private readonly match: Match;
  private readonly self: number;
  protected readonly outbox = new Outbox();
  private readonly store: PeerStore;
  private readonly topology: Topology;
  private readonly inbox: Inbox;
  private readonly duties: Duties;
  private readonly podiumSync: PodiumSync;
  private readonly mover: Mover;
  private readonly updateSender?: UpdateSender;
  private readonly updateReceiver?: UpdateReceiver;
  /** The epoch whose envelope is next. */
  private epoch: number;
  private nowMs = 0;
  private dueTick = 0;
  /** Alarms that wait for the mover to play their ticks. Signing late is legal; an invented tick might not be. */
  private postponed: Alarm[] = [];
  /** The votes that have been signed. An urgent one is signed again in the next envelope. */
  private readonly signedVotes = new WeakSet<DraftVote>();
  private lingered = 0;
  /** A peer that was held up has an epoch to read what piled up, before it calls anyone late. */
  private backlogUntilMs = -Infinity;

  constructor(private readonly parts: PeerParts) {
    const { match, identity, cadence, relayed, stored } = parts;
    const { outbox } = this;
    const self = (this.self = identity.index);
    this.match = match;
    const store = (this.store = new PeerStore(match, outbox));
    const referee = new Referee(match, self, this.refereeOutput(), followedBy(match, self));
    this.referee = referee;
    const updateReceiver = (this.updateReceiver =
      cadence &&
      new UpdateReceiver(cadence, referee, outbox, ({ mover, tick, state }) =>
        outbox.note({ what: 'sees', mover, tick, state }),
      ));
    const ask = (requests: Request[]): void => this.inbox.ask(requests);
    const topology = (this.topology = new (match.sectors ? SectorTopology : WholeTopology)({
      identity,
      referee,
      outbox,
      updateReceiver,
      relayed,
      ask,
    }));
    const podium = new PodiumSync(referee, outbox, parts.podium ?? 0, topology, ask);
    this.podiumSync = podium;
    if (match.open) this.membership = new Membership(referee, outbox, identity.signer);
    const [{ sources }, ending] = [topology, this.membership?.ending];
    this.inbox = new Inbox(referee, outbox, { sources, updateReceiver, podium, ending });
    this.duties = new Duties(referee, outbox, identity.secret, parts.budget);
    if (stored) recover(stored, referee);
    this.epoch = referee.archive.history(self).next;
    referee.endEpoch(this.epoch - 1, false);
    const mover = (this.mover = parts.moverFor(moverContext(referee, stored)));
    const audience = (): number[] => topology.audience;
    const { roster } = referee;
    this.updateSender =
      cadence &&
      new UpdateSender({ match, roster, identity, cadence, mover, store, outbox, audience });
  }

  /** Whether it waits for its mover. */
  get waiting(): boolean {
    return this.postponed.length > 0;
  }

  handle(event: Event, nowMs: number): Effect[] {
    const { convictions } = this.referee.standings;
    const arrival = arrivalIn(event);
    this.nowMs = nowMs;
    if (!arrival) this.duties.wake();
    if (arrival) {
      if (this.inbox.receive(arrival, nowMs)) this.stayAwake();
    } else if (event.type === 'start') this.start();
    else if (event.type === 'timer') this.onAlarm(event.alarm as Alarm);
    else if (event.type === 'checked') this.judged(event.request, event.votes);
    else if (event.type !== 'moved' && event.type !== 'packet') this.membership!.obey(event, nowMs);
    // Its play may have been cut short, so that it waits for no more ticks.
    if (event.type === 'moved' || (this.waiting && this.match.open))
      for (const alarm of this.postponed.splice(0)) this.onAlarm(alarm);

    if (!this.duties.idle && !this.ejected)
      for (const vote of this.duties.advance()) this.accuse(vote);
    if (this.referee.standings.convictions > convictions) {
      const placeFreed = this.podiumSync.notePlaces();
      if (placeFreed || this.topology.wakesOnConviction) this.stayAwake();
    }
    return this.outbox.take();
  }

  private get ejected(): boolean {
    return this.referee.isEjected(this.self);
  }

  /** The epoch of its last envelope. */
  private get lastEpoch(): number {
    return this.referee.roster.lastEpochOf(this.self);
  }

  private start(): void {
    this.membership?.start(this.parts);
    this.awaitNextEpoch();
    this.updateSender?.start();
    if (this.parts.prompt) this.awaitNextTick();
    if (this.epoch === this.match.firstEpochOf(this.self)) this.topology.start?.(this.nowMs);
    this.podiumSync.restart(this.nowMs);
  }

  private onAlarm(alarm: Alarm): void {
    const { ejected, nowMs } = this;
    if (!ejected && this.tickNeededBy(alarm) > this.mover.readyTick)
      return void this.postponed.push(alarm);
    switch (alarm) {
      case 'epoch':
        return this.epoch > this.lastEpoch ? this.linger() : this.endEpoch();
      case 'update':
        return ejected ? undefined : this.updateSender?.send(nowMs);
      case 'tick':
        return ejected ? undefined : this.playDueTick();
      case 'fetch':
        this.duties.answerCalls();
        return void this.inbox.fetchMissing(nowMs);
      case 'linger':
        return this.linger();
      case 'topology':
        return this.topology.onAlarm?.();
      case 'podium':
        return this.podiumSync.tell();
    }
  }

  private tickNeededBy(alarm: Alarm): number {
    const lastTick = this.referee.roster.lastTickOf(this.self);
    if (alarm === 'epoch') return Math.min(lastTick, this.match.schedule.endTick(this.epoch));
    if (alarm === 'update') return Math.min(lastTick, this.updateSender!.dueTick);
    return alarm === 'tick' ? this.dueTick : 0;
  }

  private setTimer(alarm: Alarm, atMs: number): void {
    this.outbox.push({ type: 'timer', atMs, alarm });
  }

  private awaitNextTick(): void {
    this.dueTick = this.mover.playedTick + 1;
    if (this.dueTick <= this.referee.roster.lastTickOf(this.self))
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
    if (this.epoch <= this.lastEpoch) this.setTimer('epoch', schedule.endMs(this.epoch));
    else this.setTimer('linger', schedule.endMs(this.epoch));
  }

  private endEpoch(): void {
    const { epoch, referee, topology, nowMs } = this;
    const { schedule } = this.match;
    const fetchAtMs = schedule.endMs(epoch) + GRACE * schedule.epochMs;
    if (nowMs < fetchAtMs) this.setTimer('fetch', fetchAtMs);
    else this.backlogUntilMs = nowMs + schedule.epochMs;
    const punctual = nowMs >= this.backlogUntilMs;
    referee.endEpoch(epoch, punctual);
    const overdue = epoch - topology.patience;
    // After play an envelope gets an epoch longer: it holds no movement, and suspicion would outlast the match.
    if (punctual) referee.suspectHoles(overdue <= referee.roster.endEpoch ? overdue : overdue - 1);
    if (punctual) this.membership?.endEpoch(nowMs);
    this.store.anchor(epoch, referee);
    topology.endEpoch?.(epoch, nowMs);
    // A peer that is several epochs behind asks, and draws, only once it has caught up with its own.
    const current = nowMs < schedule.endMs(epoch + 1);
    if (current) this.inbox.fetchMissing(nowMs);
    if (!this.ejected) this.sign();
    if (current && !this.ejected) this.draw(epoch);
    this.epoch++;
    this.awaitNextEpoch();
  }

  private sign(): void {
    const { epoch, referee, topology, outbox } = this;
    const written = this.parts.author({
      epoch,
      ...writeSegment(referee, this.store, this.mover, epoch, this.parts.cadence),
      ...this.duties.report(epoch),
      convicted: topology.announced,
      admissions: referee.roster.size - this.match.founders,
    });
    this.store.signed(epoch, written.packet);
    const envelope = openOwnEnvelope(this.match, written.packet);
    const samples = envelope.fields.retired ? 0 : this.match.ticksDueIn(this.self, epoch);
    outbox.note({ what: 'signed', epoch, header: envelope.header.payload, samples });
    for (const mover of envelope.refereeing!.calls)
      outbox.note({ what: 'called', mover, epoch: epoch - 1 });
    this.noteVotes(written);
    // A peer reads its own envelope like any other, and so knows exactly what it has said.
    referee.receive(envelope);
    topology.publish(envelope, this.nowMs);
  }

  // ---- Votes ----

  protected draw(epoch: number): void {
    this.duties.draw(epoch);
  }

  protected check(purpose: Purpose, segments: Segment[]): void {
    this.outbox.check(purpose, segments);
  }

  /** Bad news travels at once. */
  private accuse(vote: DraftVote): void {
    const { epoch } = vote.subject;
    const written = this.parts.author({ epoch, urgent: true, ...NOTHING_SAID, votes: [vote] });
    if (!written.votes.some((cast) => isViolation(cast.vote))) return;
    const votes = openOwnEnvelope(this.match, written.packet);
    this.noteVotes(written);
    this.outbox.push({
      type: 'publish',
      bytes: written.packet,
      to: colleaguesOf(this.referee, votes),
    });
    this.referee.receiveVotes(votes);
  }

  private noteVotes({ votes }: Written): void {
    for (const cast of votes) {
      if (this.signedVotes.has(cast)) continue;
      this.signedVotes.add(cast);
      const { author: mover, epoch } = cast.subject;
      this.outbox.note({ what: 'voted', mover, epoch, vote: cast.vote });
    }
  }

  private judged({ purpose, segments }: CheckRequest, votes: readonly Judgement[]): void {
    segments.forEach((segment, i) => {
      const result = { segment, vote: votes[i] };
      this.topology.judged?.(purpose, result);
      this.referee.judged(purpose, result);
      if (purpose === 'podium') this.podiumSync.podium.judged(result);
    });
    if (purpose !== 'podium') return;
    this.podiumSync.notePlaces();
    // A slow replay may fail a leader when this peer has stopped asking, and the next one's chain is then needed.
    if (this.finished && this.podiumSync.pulling) this.stayAwake();
  }

  /** A public seat that lacks the segment of a called audit asks the caller for it. */
  private called(audit: Subject, caller: number): void {
    const { mover, epoch } = audit;
    if (this.ejected || !this.duties.called(audit) || this.referee.archive.get(mover, epoch))
      return;
    const slot = { author: mover, epoch, header: NO_BYTES };
    this.inbox.ask([{ from: caller, kind: 'envelopes', slot }]);
  }

  // ---- After the last envelope ----

  private linger(): void {
    const { referee, nowMs, lastEpoch } = this;
    const { epochMs } = this.match.schedule;
    const missing = this.inbox.fetchMissing(nowMs);
    if (missing && (this.podiumSync.pulling || this.lingered++ < LINGER_ROUNDS))
      return this.setTimer('linger', nowMs + GRACE * epochMs);
    this.podiumSync.compare();
    referee.wearOff(Math.max(lastEpoch + 1, Math.floor(nowMs / epochMs) - 1), lastEpoch);
    referee.suspectHoles(lastEpoch);
    this.outbox.note({ what: 'finished', suspected: referee.standings.suspected });
    this.outbox.push({ type: 'done' });
    this.finished = true;
  }

  /** News means that the match is not over, whatever this peer's clock once said. */
  private stayAwake(): void {
    this.lingered = 0;
    if (!this.finished) return;
    this.finished = false;
    this.referee.wearOff(Infinity);
    this.setTimer('linger', this.nowMs + GRACE * this.match.schedule.epochMs);
  }

  // ---- Its referee ----

  protected received(segment: Segment): void {
    const { envelope } = segment;
    this.duties.wake();
    this.podiumSync.offer(envelope, this.nowMs);
    if (envelope.author === this.self) return;
    // A peer that is catching up skips its draws, so the clock says what is late, and not its own epoch.
    const overdue = this.nowMs > this.match.schedule.endMs(envelope.epoch + 1);
    if (overdue && envelope.epoch >= this.referee.epoch) this.referee.judgeLate(segment);
    this.updateReceiver?.compare(segment);
    this.topology.received?.(segment);
    const citable = envelope.epoch - (this.match.game.citationLag ?? 0);
    if (this.topology.reached(envelope.author, citable))
      this.referee.suspectOmission(
        segment,
        [this.self],
        !!this.parts.cadence,
        this.topology.patience,
      );
  }

  private refereeOutput(): RefereeOutput {
    const { outbox, store, self } = this;
    return {
      ending: () => {
        outbox.note({ what: 'ending', epoch: this.referee.roster.endEpoch });
        this.podiumSync.restart(this.nowMs);
      },
      check: (purpose, segments) => this.check(purpose, segments),
      askForSnapshot: (subject) => this.inbox.ask([snapshotRequest(subject)]),
      received: (segment) => this.received(segment),
      shown: ({ envelope }) => {
        const { author: mover, epoch } = envelope;
        if (isShown(this.referee, envelope)) outbox.note({ what: 'holds', mover, epoch });
      },
      called: (audit, caller) => this.called(audit, caller),
      upheld: (mover, epoch) => outbox.note({ what: 'upheld', mover, epoch }),
      convicted: (peer, { proof, majority }, relayed) => {
        store.convicted(peer, proof);
        outbox.note({ what: 'convicted', peer, proof, majority });
        if (!proof || peer === self) return;
        if (!relayed) outbox.push({ type: 'publish', bytes: proof });
        if (this.epoch > this.lastEpoch) this.topology.convictedLate?.(peer);
      },
      suspected: (peer, reason) => outbox.note({ what: 'suspected', peer, reason }),
      cleared: (peer) => outbox.note({ what: 'cleared', peer }),
      ...rosterOutput(() => this.referee, store, outbox),
    };
  }
}
