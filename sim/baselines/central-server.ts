import { GRACE, Inbox } from '../../peer/inbox.js';
import { Outbox, type Effect, type Event, type Machine } from '../../peer/machine.js';
import { LINGER_ROUNDS } from '../../peer/peer.js';
import { isViolation, type Vote } from '../../protocol/ballot.js';
import type { Bytes } from '../../protocol/crypto.js';
import type { Match } from '../../protocol/match.js';
import { encodePacket } from '../../protocol/codec.js';
import type { Segment } from '../../protocol/segment.js';
import { badSegment } from '../../referee/proof.js';
import { voteFrom } from '../../referee/recompute.js';
import { Referee } from '../../referee/referee.js';

/** One trusted node that checks every segment with the peers' kernels, and relays those that pass. */
export class Server implements Machine {
  private readonly outbox = new Outbox();
  private readonly referee: Referee;
  private readonly inbox: Inbox;
  /** Its timer fires twice an epoch, as a peer's does. */
  private round = 0;
  private lingered = 0;

  constructor(private readonly match: Match) {
    const { outbox } = this;
    this.referee = new Referee(match, match.peers, {
      accepted: (segment) =>
        outbox.check({ purpose: 'vote', kernels: match.kernels, segments: [segment] }),
      convicted: (peer) => {
        outbox.note({ what: 'convicted', peer });
        this.rule();
      },
      suspected: (peer, reason) => outbox.note({ what: 'suspected', peer, reason }),
      // Every segment is checked as it is accepted, and nobody votes, so neither has anything to add.
      check: () => undefined,
      upheld: () => undefined,
    });
    this.inbox = new Inbox(
      match,
      match.peers,
      this.referee,
      outbox,
      match.schedule.flightEpochs - 1,
    );
  }

  handle(event: Event, nowMs: number): Effect[] {
    if (event.type === 'packet') this.inbox.receive(event, nowMs);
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
    if (!this.referee.isEjected(mover)) this.broadcast(envelope.packet, mover);
  }

  private keepTime(nowMs: number): void {
    const { epochMs, flightEpochs, lastEpoch } = this.match.schedule;
    const { referee } = this;
    const missing = this.inbox.fetchMissing(nowMs);
    const epoch = this.round * GRACE - 1;
    if (Number.isInteger(epoch)) {
      referee.endEpoch(epoch, false);
      if (nowMs < (epoch + 1 + GRACE) * epochMs)
        referee.suspectHoles(Math.min(epoch, flightEpochs) - 1);
      // Again each epoch, for any client that missed it.
      this.rule();
    }
    // It waits for late segments, and for suspicions to wear off, as long as the peers would.
    const settled = epoch >= flightEpochs && !missing && referee.standings.suspected.length === 0;
    if (settled || (epoch > lastEpoch && (!missing || this.lingered++ >= LINGER_ROUNDS))) {
      this.outbox.note({ what: 'finished', suspected: referee.standings.suspected });
      return this.outbox.push({ type: 'done' });
    }
    this.outbox.push({ type: 'timer', atMs: ++this.round * GRACE * epochMs, alarm: 'round' });
  }

  private rule(): void {
    const convicted = this.referee.standings.proven;
    if (convicted.length > 0) this.broadcast(encodePacket({ notice: { convicted } }));
  }

  /** A notice goes to every client. A segment goes to neither its mover nor the ejected. */
  private broadcast(bytes: Bytes, mover?: number): void {
    for (let to = 0; to < this.match.peers; to++) {
      if (mover === undefined || (to !== mover && !this.referee.isEjected(to)))
        this.outbox.push({ type: 'send', to, bytes });
    }
  }
}
