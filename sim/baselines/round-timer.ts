import { GRACE } from '../../protocol/schedule.js';
import type { Outbox } from '../../peer/machine.js';
import { LINGER_ROUNDS } from '../../peer/peer.js';
import type { Schedule } from '../../protocol/schedule.js';

/** A server's or client's timer. It fires twice an epoch, and for as long, as a peer's would. */
export class RoundTimer {
  private round: number;

  constructor(
    private readonly schedule: Schedule,
    private readonly outbox: Outbox,
    firstEpoch = 0,
  ) {
    this.round = firstEpoch / GRACE;
  }

  /** The epoch that ends with this round, if one does. */
  get endingEpoch(): number | undefined {
    const epoch = this.round * GRACE - 1;
    return Number.isInteger(epoch) && epoch >= 0 ? epoch : undefined;
  }

  /** Whether the node is so far behind that its next round is due already. */
  behind(nowMs: number): boolean {
    return nowMs >= this.timeOf(this.round + 1);
  }

  /** Sets the timer, unless the flight is over and nothing is `unsettled`. False if it is done. */
  next(unsettled: boolean): boolean {
    const { playEpochs, lastEpoch } = this.schedule;
    const lastRound = unsettled
      ? (lastEpoch + 2) / GRACE + LINGER_ROUNDS
      : (playEpochs + 1) / GRACE;
    const goesOn = this.round++ < lastRound;
    this.outbox.push(
      goesOn ? { type: 'timer', atMs: this.timeOf(this.round), alarm: 'round' } : { type: 'done' },
    );
    return goesOn;
  }

  private timeOf(round: number): number {
    return round * GRACE * this.schedule.epochMs;
  }
}
