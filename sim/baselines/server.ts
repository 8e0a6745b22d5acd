import { Inbox } from '../../peer/inbox.js';
import { Outbox, type Effect, type Event, type Machine } from '../../peer/machine.js';
import { PeerStore, recover, type Stored } from '../../peer/store.js';
import { UpdateReceiver } from '../../peer/update-receiver.js';
import type { Cadence } from '../../protocol/cadence.js';
import { encodePacket } from '../../protocol/codec.js';
import type { Bytes } from '../../protocol/crypto.js';
import type { Segment } from '../../protocol/envelope.js';
import type { Match } from '../../protocol/match.js';
import { openPacket } from '../../protocol/packet.js';
import { isViolation, type Vote } from '../../protocol/vote.js';
import { badSegment } from '../../referee/proof.js';
import { Referee } from '../../referee/referee.js';
import { Interest } from './interest.js';
import { Notices } from './notices.js';
import { RoundTimer } from './round-timer.js';

export interface ServerParts {
  match: Match;
  /** Whether the clients gossip, so that it need only listen. Otherwise all goes through it. */
  gossip: boolean;
  cadence?: Cadence;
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
  private readonly interest?: Interest;
  /** As a peer does, it takes an epoch to catch up after an outage before it calls anyone late. */
  private backlogUntilMs = -Infinity;

  constructor(private readonly parts: ServerParts) {
    const { match, gossip, cadence, Judge = Referee, stored } = parts;
    const { outbox } = this;
    this.store = new PeerStore(match, outbox);
    this.rounds = new RoundTimer(match.schedule, outbox);
    this.notices = new Notices(match.peers, outbox);
    this.interest = match.sectors && new Interest(match, (ship) => this.referee.isEjected(ship));
    this.referee = new Judge(match, match.peers, {
      accepted: (segment) => {
        outbox.check({ purpose: 'vote', segments: [segment] });
        updateReceiver?.compare(segment);
      },
      convicted: (peer, { proof }) => {
        this.store.convicted(peer, proof);
        outbox.note({ what: 'convicted', peer });
        this.notices.send(this.referee.standings.proven);
      },
      suspected: (peer, reason) => outbox.note({ what: 'suspected', peer, reason }),
      // Every segment is checked as it is accepted, and nobody votes, so neither has anything to add.
      check: () => undefined,
      upheld: () => undefined,
    });
    const updateReceiver: UpdateReceiver | undefined =
      cadence &&
      new UpdateReceiver(match, cadence, this.referee, outbox, ({ mover, signed }) =>
        this.relay(mover, encodePacket({ update: signed })),
      );
    this.inbox = new Inbox(
      this.referee,
      outbox,
      {
        lastEpoch: match.schedule.playEpochs - 1,
        holderOf: gossip ? undefined : (author) => author,
      },
      updateReceiver,
    );
    if (stored) recover(match, stored, this.referee);
    this.referee.archive.histories.forEach((history, ship) => {
      const last = history.get(history.next - 1);
      if (last) this.interest?.place(ship, last.epoch, match.game.positionOf(ship, last.fields));
    });
  }

  handle(event: Event, nowMs: number): Effect[] {
    if (event.type === 'packet') this.receive(event, nowMs);
    else if (event.type === 'checked') this.judge(event.request.segments[0], event.votes[0]);
    else this.keepTime(nowMs);
    // It passes on no gossip, so that the clients' mesh carries what the peers' would.
    return this.outbox.take().filter(({ type }) => type !== 'relay');
  }

  private judge(segment: Segment, vote: Vote): void {
    const { envelope } = segment;
    const { author: mover, epoch } = envelope;
    this.referee.suspectOmission(segment, this.interest?.audienceOf(mover));
    this.outbox.note({ what: 'voted', mover, epoch, vote });
    if (isViolation(vote)) {
      this.outbox.note({ what: 'upheld', mover, epoch });
      this.referee.convict(badSegment(envelope));
    }
    this.store.keepEnvelope(envelope);
    if (!this.referee.isEjected(mover)) this.relay(mover, envelope.packet);
    this.interest?.place(mover, epoch, this.parts.match.game.positionOf(mover, envelope.fields));
  }

  private relay(mover: number, bytes: Bytes): void {
    if (this.parts.gossip) return;
    for (const to of this.interest?.audienceOf(mover) ?? this.referee.playingBesides(mover))
      this.outbox.push({ type: 'send', to, bytes });
  }

  private receive(event: Extract<Event, { type: 'packet' }>, nowMs: number): void {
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
    this.interest?.dropEjected();
    const behind = rounds.behind(nowMs);
    if (behind) this.backlogUntilMs = nowMs + schedule.epochMs;
    if (epoch !== undefined && nowMs >= this.backlogUntilMs)
      referee.suspectHoles(Math.min(epoch, schedule.playEpochs) - 1);
    const missing = behind || this.inbox.fetchMissing(nowMs);
    const unacknowledged = !behind && this.notices.send(referee.standings.proven);
    const { suspected } = referee.standings;
    // Suspicions get as long to wear off as they would among peers.
    const suspecting = suspected.length > 0 && nowMs < schedule.endMs(schedule.lastEpoch + 1);
    if (!rounds.next(missing || unacknowledged || suspecting))
      this.outbox.note({ what: 'finished', suspected });
  }
}
