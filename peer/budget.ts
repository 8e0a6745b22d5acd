import { draws, TAG, words, type Bytes } from '../protocol/crypto.js';
import type { Match } from '../protocol/match.js';

/**
 * How much a referee will judge for its seats. Each epoch's segments get an allowance of their own.
 * Nothing is saved up or borrowed, for a mover could then tell when a referee had run dry.
 */
export class Budget {
  constructor(
    private readonly match: Match,
    private readonly secret: Bytes,
    private readonly samplesPerS = Infinity,
  ) {}

  /** Those of `movers` whose segments of `epoch` fit, in the same order. The `promised` come first. */
  afford(epoch: number, movers: number[], promised: readonly number[] = []): number[] {
    if (this.samplesPerS === Infinity) return movers;
    const { match } = this;
    const { ticks, epochTicks, tickRate } = match.rules;
    let left = (this.samplesPerS * Math.min(epochTicks, ticks - epoch * epochTicks)) / tickRate;
    const queue = movers
      .map((mover) => ({ mover, rank: this.lot(epoch, mover) - Number(promised.includes(mover)) }))
      .sort((a, b) => a.rank - b.rank);
    const kept = new Set<number>();
    for (const { mover } of queue) {
      const samples = match.ticksDueIn(mover, epoch);
      if (samples > left) continue;
      left -= samples;
      kept.add(mover);
    }
    return movers.filter((mover) => kept.has(mover));
  }

  /** A draw in [0, 1) from this peer's secret, so no mover can predict or steer it. */
  private lot(epoch: number, mover: number): number {
    const { crypto, id } = this.match;
    return draws(crypto, TAG.shedding, id, words(epoch, mover), this.secret)();
  }
}
