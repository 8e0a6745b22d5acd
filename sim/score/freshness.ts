import type { Match } from '../../protocol/match.js';
import { WHOLE_STAY, type Stay } from '../scenario/stays.js';
import type { Fraction } from './fraction.js';
import { Histogram } from './histogram.js';

/** A tick is timely if it is held within this many epochs. Past that, its segment is `late`. */
export const TIMELY_EPOCHS = 2;

/** How long the ticks of honest peers take to reach honest peers. */
export interface Timeliness {
  holdsTick(holder: number, mover: number, tick: number, atMs: number): void;
  /** Takes each tick that has not come between `playing` peers as coming at `atMs`, the least it could take. */
  closeAt(atMs: number, playing: (peer: number) => boolean, confirmed: boolean): void;
  readonly updateDelays: Histogram;
  /** A share of every tick that was due, whether or not it was flown or came. */
  readonly timely: Fraction;
  /** Seconds over ticks. */
  readonly inputDelay: Fraction;
}

/** Runs of ticks that came together. By their length: how long after its last tick each came. */
class Arrivals {
  private readonly lags = new Map<number, Histogram>();

  add(ticks: number, lagMs: number): void {
    const lags = this.lags.get(ticks) ?? new Histogram();
    lags.add(lagMs);
    this.lags.set(ticks, lags);
  }

  delays({ schedule }: Match): Histogram {
    const delays = new Histogram();
    for (const [ticks, lags] of this.lags) {
      for (const [lagMs, count] of lags.counts) {
        for (let age = 0; age < ticks; age++) delays.add(lagMs + schedule.tickMs(age), count);
      }
    }
    return delays;
  }
}

/** Timeliness without sectors, where every peer receives every other. Holding a tick counts for all earlier ones. */
export class Freshness implements Timeliness {
  /** For each holder and mover, the newest tick held. */
  private readonly newest: Uint32Array;
  private readonly others = new Arrivals();
  /** A peer's own ticks, as a server confirms them. */
  private readonly own = new Arrivals();

  constructor(
    private readonly match: Match,
    private readonly honest: readonly number[],
    /** The honest peers whose ticks are timed. A peer with a faulty clock is left out. */
    private readonly movers: ReadonlySet<number> = new Set(honest),
    private readonly stays: readonly Stay[] = [],
  ) {
    this.newest = new Uint32Array(match.peers ** 2);
  }

  /** A tick that was already held, as after a crash, does not count again. */
  holdsTick(holder: number, mover: number, held: number, atMs: number): void {
    const pair = holder * this.match.peers + mover;
    const tick = Math.min(held, this.lastOwed(holder, mover));
    const ticks = tick - Math.max(this.newest[pair], this.lastUnowed(holder, mover));
    if (ticks <= 0 || !this.movers.has(mover)) return;
    this.newest[pair] = tick;
    (holder === mover ? this.own : this.others).add(ticks, atMs - this.match.schedule.tickMs(tick));
  }

  closeAt(atMs: number, playing: (peer: number) => boolean, confirmed: boolean): void {
    const peers = this.honest.filter(playing);
    for (const holder of peers) {
      const untilMs = Math.min(atMs, this.stayOf(holder).offlineMs);
      for (const mover of peers) {
        if (confirmed || holder !== mover)
          this.holdsTick(holder, mover, this.match.lastTickOf(mover), untilMs);
      }
    }
  }

  get updateDelays(): Histogram {
    return this.others.delays(this.match);
  }

  get timely(): Fraction {
    const { match, honest } = this;
    const deadlineMs = TIMELY_EPOCHS * match.schedule.epochMs;
    // An outage makes all of an epoch's ticks late together.
    const part = this.updateDelays.countUpTo(deadlineMs);
    const timely = { part, whole: 0, trials: match.schedule.playEpochs };
    for (const mover of this.movers) {
      for (const holder of honest.filter((peer) => peer !== mover))
        timely.whole += Math.max(0, this.lastOwed(holder, mover) - this.lastUnowed(holder, mover));
    }
    return timely;
  }

  get inputDelay(): Fraction {
    const delay = { part: 0, whole: 0 };
    for (const [ms, count] of this.own.delays(this.match).counts) {
      delay.part += (ms * count) / 1000;
      delay.whole += count;
    }
    return delay;
  }

  /** Ticks are owed from when both play. */
  private lastUnowed(holder: number, mover: number): number {
    const firstEpoch = Math.max(this.stayOf(holder).firstEpoch, this.stayOf(mover).firstEpoch);
    return this.match.schedule.endTick(firstEpoch - 1);
  }

  /** They are owed for each epoch that the mover finishes, if the holder stays until they would be late. */
  private lastOwed(holder: number, mover: number): number {
    const epoch = Math.min(
      this.stayOf(mover).lastEpoch,
      this.stayOf(holder).lastEpoch - TIMELY_EPOCHS,
    );
    return Math.min(this.match.lastTickOf(mover), this.match.schedule.endTick(epoch));
  }

  private stayOf(peer: number): Stay {
    return this.stays.at(peer) ?? WHOLE_STAY;
  }
}
