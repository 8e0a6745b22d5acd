import { Inbox } from '../../peer/inbox.js';
import { Outbox, type Effect, type Event, type Machine } from '../../peer/machine.js';
import { isViolation, type Vote } from '../../protocol/ballot.js';
import type { Match } from '../../protocol/match.js';
import { encodePacket } from '../../protocol/codec.js';
import { openPacket } from '../../protocol/packet.js';
import type { Segment } from '../../protocol/segment.js';
import { badSegment } from '../../referee/proof.js';
import { voteFrom } from '../../referee/recompute.js';
import { Referee } from '../../referee/referee.js';
import { Rounds } from './rounds.js';

/** One trusted node that checks every segment with the peers' kernels, and relays those that pass. */
export class Server implements Machine {
  private readonly outbox = new Outbox();
  private readonly referee: Referee;
  private readonly inbox: Inbox;
  private readonly rounds: Rounds;
  /** How many convictions each client has said that it knows of. */
  private readonly acknowledged: number[];

  constructor(private readonly match: Match) {
    const { outbox } = this;
    this.rounds = new Rounds(match.schedule, outbox);
    this.acknowledged = match.members.map(() => 0);
    this.referee = new Referee(match, match.peers, {
      accepted: (segment) =>
        outbox.check({
          purpose: 'vote',
          kernels: match.lineup.at(segment.envelope.epoch),
          segments: [segment],
        }),
      convicted: (peer) => {
        outbox.note({ what: 'convicted', peer });
        this.notify();
      },
      suspected: (peer, reason) => outbox.note({ what: 'suspected', peer, reason }),
      // Every segment is checked as it is accepted, and nobody votes, so neither has anything to add.
      check: () => undefined,
      upheld: () => undefined,
    });
    this.inbox = new Inbox(match, match.peers, this.referee, outbox, {
      lastEpoch: match.schedule.flightEpochs - 1,
      holderOf: (author) => author,
    });
  }

  handle(event: Event, nowMs: number): Effect[] {
    if (event.type === 'packet') this.receive(event, nowMs);
    else if (event.type === 'checked')
      this.judge(event.request.segments[0], voteFrom(event.request.segments[0], event.findings[0]));
    else this.keepTime(nowMs);
    return this.outbox.take();
  }

  private judge({ envelope }: Segment, vote: Vote): void {
    const { author: mover, epoch } = envelope;
    this.outbox.note({ what: 'voted', mover, epoch, vote });
    if (isViolation(vote)) {
      this.outbox.note({ what: 'upheld', mover, epoch });
      this.referee.convict(badSegment(envelope));
    }
    if (this.referee.isEjected(mover)) return;
    for (let to = 0; to < this.match.peers; to++) {
      if (to !== mover && !this.referee.isEjected(to))
        this.outbox.push({ type: 'send', to, bytes: envelope.packet });
    }
  }

  private receive(event: Extract<Event, { type: 'packet' }>, nowMs: number): void {
    const packet = openPacket(this.match, event.bytes);
    if (packet?.type !== 'notice') return void this.inbox.receive(event, nowMs);
    this.acknowledged[event.from] = Math.max(
      this.acknowledged[event.from],
      packet.convicted.length,
    );
  }

  private keepTime(nowMs: number): void {
    const { referee, rounds } = this;
    const { schedule } = this.match;
    const epoch = rounds.endingEpoch;
    if (epoch !== undefined) {
      referee.endEpoch(epoch, false);
      if (!rounds.behind(nowMs)) referee.suspectHoles(Math.min(epoch, schedule.flightEpochs) - 1);
    }
    const [missing, unheard] = [this.inbox.fetchMissing(nowMs), this.notify()];
    const { suspected } = referee.standings;
    // Suspicions get as long to wear off as they would among peers.
    const wearing = suspected.length > 0 && nowMs < schedule.endMs(schedule.lastEpoch + 1);
    if (!rounds.next(missing || unheard || wearing))
      this.outbox.note({ what: 'finished', suspected });
  }

  /** Tells each client that has yet to acknowledge every conviction. False if there is none. */
  private notify(): boolean {
    const convicted = this.referee.standings.proven;
    const bytes = encodePacket({ notice: { convicted } });
    const behind = [...this.acknowledged.keys()].filter(
      (client) => this.acknowledged[client] < convicted.length,
    );
    for (const to of behind) this.outbox.push({ type: 'send', to, bytes });
    return behind.length > 0;
  }
}
