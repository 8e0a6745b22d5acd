import { NO_BYTES, type Bytes } from '../protocol/crypto.js';
import type { Segment } from '../protocol/envelope.js';
import { TicketChain } from '../protocol/tickets.js';
import type { Referee } from '../referee/referee.js';
import { Budget } from './budget.js';

/** What a peer's seats ask of it, epoch by epoch: which audits it calls, judges and abstains from. */
export class Duties {
  /** The movers whose audits the next envelope calls. */
  calls: number[] = [];
  /** Those on whom it abstains for want of their segment, and for want of budget. */
  lacking: number[] = [];
  shed: number[] = [];
  /** The audits that its coin would have called with `calls`, had there been budget. */
  private uncalled: number[] = [];
  private readonly tickets: TicketChain;
  private readonly budget: Budget;

  constructor(
    private readonly referee: Referee,
    secret: Bytes,
    /** See `Topology.fetchesAfterCall`. */
    private readonly fetchesAfterCall: boolean,
    samplesPerS?: number,
  ) {
    const { match } = referee;
    this.tickets = new TicketChain(match.crypto, secret, match.schedule.playEpochs);
    this.budget = new Budget(match, secret, samplesPerS);
  }

  /** The ticket that the envelope of `epoch` shows. */
  ticketIn(epoch: number): Bytes {
    return this.referee.match.schedule.inPlay(epoch - 1)
      ? this.tickets.ticket(epoch - 1)
      : NO_BYTES;
  }

  /** Decides what the envelope of `epoch` calls and abstains on. Gives the segments that it votes on. */
  plan(epoch: number): Segment[] {
    const { referee, budget } = this;
    const { schedule, election } = referee.match;
    const [called, judged] = [epoch - 1, epoch - schedule.commitLag];
    const earned = schedule.inPlay(called)
      ? election
          .calls(referee.self, called, this.ticketIn(epoch))
          .filter((mover) => this.canJudge(mover, called))
      : [];
    const segments = referee.duties(judged, schedule.auditsAll ? earned : []);
    const movers = segments.map(({ envelope }) => envelope.author);
    // `calls` and `uncalled` are still the last envelope's, and so about the epoch now judged.
    const kept = budget.afford(judged, movers, this.calls);
    const owed = [...movers, ...this.uncalled.filter((mover) => referee.auditable(mover, judged))];
    this.shed = [...new Set(owed)].filter((mover) => !kept.includes(mover));
    this.lacking = referee.lacking(judged, this.fetchesAfterCall ? this.calls : []);
    if (!schedule.auditsAll) {
      this.calls = budget.afford(called, earned);
      this.uncalled = earned.filter((mover) => !this.calls.includes(mover));
    }
    return segments.filter(({ envelope }) => kept.includes(envelope.author));
  }

  private canJudge(mover: number, epoch: number): boolean {
    const { referee } = this;
    return this.fetchesAfterCall
      ? referee.expectsSegment(mover, epoch)
      : !!referee.auditable(mover, epoch);
  }
}
