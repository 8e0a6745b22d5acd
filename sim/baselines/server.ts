import { snapshotRequest } from '../../peer/catch-up.js';
import { arrivalIn, Inbox } from '../../peer/inbox.js';
import { Outbox, type Arrival, type Effect, type Event, type Machine } from '../../peer/machine.js';
import type { Stored } from '../../peer/mover.js';
import { admissionsFrom } from '../../peer/roster-sync.js';
import { PeerStore, recover } from '../../peer/store.js';
import { UpdateReceiver } from '../../peer/update-receiver.js';
import type { Cadence } from '../../protocol/cadence.js';
import { encodePacket } from '../../protocol/codec.js';
import type { Bytes } from '../../protocol/crypto.js';
import type { Envelope, Segment } from '../../protocol/envelope.js';
import type { Match } from '../../protocol/match.js';
import { openPacket } from '../../protocol/packet.js';
import type { Update } from '../../protocol/update.js';
import { isViolation, type Judgement } from '../../protocol/vote.js';
import { badSegment, falseUpdate } from '../../referee/proof.js';
import { Referee } from '../../referee/referee.js';
import { Interest } from './interest.js';
import { Notices } from './notices.js';
import { RoundTimer } from './round-timer.js';
import { ServerPodium } from './server-podium.js';

export interface ServerParts {
  match: Match;
  /** Whether the clients talk to each other, so that it need only listen. Otherwise all goes through it. */
  mesh: boolean;
  cadence?: Cadence;
  /** How many places its podium has. */
  podium: number;
  Judge?: typeof Referee;
  stored?: Stored;
}

/** One trusted node that checks every segment with the peers' kernels, and announces convictions. */
export class Server implements Machine {
  private readonly outbox = new Outbox();
  private readonly store: PeerStore;
  private readonly referee: Referee;
  private readonly inbox: Inbox;
  private readonly rounds: RoundTimer;
  private readonly notices: Notices;
  private readonly podium: ServerPodium;
  private readonly interest?: Interest;
  /** The headers of the segments that it has judged. */
  private readonly judged = new WeakSet<Envelope['header']>();
  /** Those that lacked their snapshots as they came. */
  private readonly unjudged: Segment[] = [];
  /** As a peer does, it takes an epoch to catch up after an outage before it calls anyone late. */
  private backlogUntilMs = -Infinity;

  constructor(private readonly parts: ServerParts) {
    const { match, mesh, cadence, Judge = Referee, stored } = parts;
    const { outbox } = this;
    this.store = new PeerStore(match, outbox);
    this.rounds = new RoundTimer(match.schedule, outbox);
    this.notices = new Notices(match.peers, outbox);
    this.podium = new ServerPodium(parts.podium, outbox);
    const isOut = (ship: number): boolean =>
      this.referee.isEjected(ship) || !this.referee.roster.isPresent(ship, this.referee.epoch);
    this.interest = match.sectors && new Interest(match, isOut);
    this.referee = new Judge(match, match.peers, {
      received: (segment) => {
        this.check(segment);
        updateReceiver?.compare(segment);
      },
      shown: (segment) => this.passOn(segment),
      admitted: (member) => {
        this.store.admitted(member);
        this.interest?.spawn(member.index);
        // Any client may come to be near it.
        const bytes = admissionsFrom(this.referee, member.index, 1)!;
        this.relay(member.index, bytes, this.referee.playingBesides(member.index));
      },
      retired: (farewell) => {
        this.store.retired(farewell);
        this.relay(farewell.author, farewell.packet);
      },
      convicted: (peer, { proof }) => {
        this.store.convicted(peer, proof);
        outbox.note({ what: 'convicted', peer });
        this.podium.disqualify(peer);
        this.sendNotices();
      },
      suspected: (peer, reason) => outbox.note({ what: 'suspected', peer, reason }),
      cleared: (peer) => outbox.note({ what: 'cleared', peer }),
      askForSnapshot: (subject) => this.inbox.ask([snapshotRequest(subject)]),
      // Every segment is checked as it comes, and nobody votes, so neither has anything to add.
      check: () => undefined,
      upheld: () => undefined,
    });
    const relayUpdate = ({ mover, signed }: Update): void =>
      this.relay(mover, encodePacket({ update: signed }));
    // An overtaken update is relayed too: without it a client would have to replay the segment.
    const updateReceiver: UpdateReceiver | undefined =
      cadence && new UpdateReceiver(cadence, this.referee, outbox, relayUpdate, relayUpdate);
    const lastEpoch = match.schedule.playEpochs - 1;
    const sources = mesh ? { lastEpoch } : { lastEpoch, holderOf: (author: number) => author };
    this.inbox = new Inbox(this.referee, outbox, { sources, updateReceiver });
    if (stored) recover(stored, this.referee);
    this.referee.archive.histories.forEach((history, ship) => {
      const last = history.get(history.next - 1);
      if (this.referee.standings.isConvicted(ship)) this.podium.disqualify(ship);
      if (last) this.advance(last);
    });
  }

  handle(event: Event, nowMs: number): Effect[] {
    const arrival = arrivalIn(event);
    if (arrival) this.receive(arrival, nowMs);
    else if (event.type === 'checked') this.judge(event.request.segments[0], event.votes[0]);
    else this.keepTime(nowMs);
    // It passes on no gossip, so that the clients' mesh carries what the peers' would.
    return this.outbox.take().filter(({ type }) => type !== 'relay');
  }

  /** It replays every segment, so it has the next one's snapshot, unless it was down or the segment was bad. */
  private check(segment: Segment): void {
    const { snapshots } = this.referee;
    snapshots.whenHere(segment, (whole) => this.outbox.check('vote', [whole]));
    if (snapshots.lacks(segment)) this.unjudged.push(segment);
  }

  private judge(segment: Segment, { snapshot, ...vote }: Judgement): void {
    const { envelope } = segment;
    const { author: mover, epoch } = envelope;
    if (vote.undecided) return this.podium.disqualify(mover);
    if (snapshot) this.referee.snapshots.endedIn(envelope, snapshot);
    this.referee.suspectOmission(segment, this.audienceOf(mover), !!this.parts.cadence);
    this.outbox.note({ what: 'voted', mover, epoch, vote });
    if (isViolation(vote)) {
      this.outbox.note({ what: 'upheld', mover, epoch });
      this.referee.convict(badSegment(envelope));
    } else if (!segment.bearsOutUpdates) this.referee.convict(falseUpdate(envelope));
    this.judged.add(envelope.header);
    if (this.referee.archive.shown(mover, epoch)) this.passOn(segment);
  }

  /** Once the segment has been judged, and lies behind no hole. */
  private passOn(segment: Segment): void {
    const { envelope } = segment;
    if (!this.judged.has(envelope.header)) return;
    const { author: mover } = envelope;
    this.store.keepEnvelope(envelope);
    if (!this.referee.isEjected(mover)) this.relay(mover, envelope.packet);
    this.advance(envelope);
  }

  /** The mover's chain is whole as far as this envelope. */
  private advance({ author: mover, epoch, fields }: Envelope): void {
    const { match } = this.parts;
    this.interest?.place(mover, epoch, match.game.positionOf(mover, fields));
    if (epoch === match.finalEpochOf(mover) && !fields.retired) this.podium.enter(fields);
  }

  private sendNotices(): boolean {
    const { roster, standings, epoch } = this.referee;
    const present = roster.members.filter((client) => roster.isPresent(client, epoch));
    return this.notices.send(standings.proven, present);
  }

  private relay(mover: number, bytes: Bytes, audience?: number[]): void {
    if (!this.parts.mesh)
      for (const to of audience ?? this.audienceOf(mover))
        this.outbox.push({ type: 'send', to, bytes });
  }

  private audienceOf(mover: number): number[] {
    return this.interest?.audienceOf(mover) ?? this.referee.playingBesides(mover);
  }

  private receive(event: Arrival, nowMs: number): void {
    const packet = openPacket(this.parts.match, event.bytes);
    if (packet?.type === 'notice' && !event.gossip)
      this.notices.acknowledge(event.from, packet.convicted);
    else this.inbox.receive(event, nowMs);
  }

  private keepTime(nowMs: number): void {
    const { referee, rounds } = this;
    const { schedule } = this.parts.match;
    const epoch = rounds.endingEpoch;
    if (epoch !== undefined) referee.endEpoch(epoch, false);
    this.interest?.dropGone();
    for (const segment of this.unjudged.splice(0))
      if (!this.judged.has(segment.envelope.header)) referee.snapshots.ask(segment);
    const behind = rounds.behind(nowMs);
    if (behind) this.backlogUntilMs = nowMs + schedule.epochMs;
    if (epoch !== undefined && nowMs >= this.backlogUntilMs) {
      referee.suspectHoles(Math.min(epoch, schedule.playEpochs) - 1);
      if (referee.match.open) referee.presence.markAbsent();
    }
    const missing = behind || this.inbox.fetchMissing(nowMs);
    const unacknowledged = !behind && this.sendNotices();
    const { suspected } = referee.standings;
    // Suspicions get as long to wear off as they would among peers.
    const suspecting = suspected.length > 0 && nowMs < schedule.endMs(schedule.lastEpoch + 1);
    if (!rounds.next(missing || unacknowledged || suspecting))
      this.outbox.note({ what: 'finished', suspected });
  }
}
