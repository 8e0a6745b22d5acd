import { draws, TAG, words, type Bytes } from '../protocol/crypto.js';
import type { Match } from '../protocol/match.js';

/**
 * How much a referee will judge for its seats, of one epoch's segments. Nothing is saved up or
 * borrowed between epochs, for a mover could then tell when a referee had run dry.
 */
export class Budget {
  private left: number;

  constructor(
    private readonly match: Match,
    private readonly secret: Bytes,
    private readonly epoch: number,
    samplesPerS: number,
  ) {
    const { schedule, rules } = match;
    this.left = (samplesPerS * schedule.ticksIn(epoch, rules.ticks)) / rules.tickRate;
  }

  /** Takes those of `movers` whose segments still fit, chosen by lot. */
  afford(movers: readonly number[]): Set<number> {
    if (this.left === Infinity) return new Set(movers);
    const queue = movers
      .map((mover) => ({ mover, lot: this.lot(mover) }))
      .sort((a, b) => a.lot - b.lot);
    const kept = new Set<number>();
    for (const { mover } of queue) {
      const samples = this.match.ticksDueIn(mover, this.epoch);
      if (samples > this.left) continue;
      this.left -= samples;
      kept.add(mover);
    }
    return kept;
  }

  /** A draw in [0, 1) from this peer's secret, so no mover can predict or steer it. */
  private lot(mover: number): number {
    const { crypto, id } = this.match;
    return draws(crypto, TAG.shedding, id, words(this.epoch, mover), this.secret)();
  }
}
