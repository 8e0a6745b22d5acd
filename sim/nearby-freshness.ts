import { positionOf } from '../physics/ship.js';
import type { Vector } from '../physics/vector.js';
import type { Match } from '../protocol/match.js';
import { TIMELY_EPOCHS, type Timeliness } from './freshness.js';
import type { Fraction } from './metrics.js';
import { Histogram } from './stats/histogram.js';

/** So many honest peers stand for all, since to follow every pair would cost more than the match. */
const HOLDERS = 64;

/**
 * With sectors, a ship's ticks of an epoch are owed to those within sight of it as that epoch began.
 * That is read from the signed places, and not from what any steward has said.
 */
export class NearbyFreshness implements Timeliness {
  /** For each holder, by `key`: each tick of the epoch that came, and when, one after the other. */
  private readonly came = new Map<number, Map<number, number[]>>();
  /** By epoch: where each ship that signed it ended it. */
  private readonly places: Map<number, Vector>[] = [];
  private readonly own = { part: 0, whole: 0, newest: new Map<number, number>() };
  private closed?: { atMs: number; playing(peer: number): boolean };
  private tallied?: { delays: Histogram; owed: number };

  constructor(
    private readonly match: Match,
    honest: readonly number[],
    private readonly movers: ReadonlySet<number>,
  ) {
    // Nothing about a ship follows from its place on the roster.
    for (const holder of honest.slice(0, HOLDERS)) this.came.set(holder, new Map());
  }

  placed(mover: number, epoch: number, position: Vector): void {
    (this.places[epoch] ??= new Map()).set(mover, position);
  }

  holdsTick(holder: number, mover: number, tick: number, atMs: number): void {
    if (holder === mover) return this.confirmed(mover, tick, atMs);
    const came = this.came.get(holder);
    if (!came) return;
    const key = this.key(mover, this.match.schedule.epochOf(tick));
    if (!came.get(key)?.push(tick, atMs)) came.set(key, [tick, atMs]);
  }

  closeAt(atMs: number, playing: (peer: number) => boolean, confirmed: boolean): void {
    this.closed = { atMs, playing };
    for (const mover of this.movers)
      if (confirmed && playing(mover)) this.confirmed(mover, this.match.ticksDue(mover), atMs);
  }

  get updateDelays(): Histogram {
    return this.tally().delays;
  }

  get timely(): Fraction {
    const { epochMs, flightEpochs } = this.match.schedule;
    const { delays, owed } = this.tally();
    return { part: delays.countUpTo(TIMELY_EPOCHS * epochMs), whole: owed, trials: flightEpochs };
  }

  get inputDelay(): Fraction {
    return { part: this.own.part, whole: this.own.whole };
  }

  private confirmed(mover: number, tick: number, atMs: number): void {
    const { own } = this;
    const newest = own.newest.get(mover) ?? 0;
    if (tick <= newest || !this.movers.has(mover)) return;
    own.newest.set(mover, tick);
    own.whole += tick - newest;
    own.part +=
      ((tick - newest) * (atMs - this.match.schedule.tickMs((newest + 1 + tick) / 2))) / 1000;
  }

  private tally(): { delays: Histogram; owed: number } {
    if (this.tallied) return this.tallied;
    const { match } = this;
    const { sight } = match.sectors!;
    const tallied = { delays: new Histogram(), owed: 0 };
    const places = match.members.map((_, ship) => positionOf(match.spawn(ship)));
    for (let epoch = 0; epoch < match.schedule.flightEpochs; epoch++) {
      for (const holder of this.came.keys()) {
        const [x, y, z] = places[holder];
        for (const mover of this.movers) {
          const at = places[mover];
          const away = Math.max(Math.abs(at[0] - x), Math.abs(at[1] - y), Math.abs(at[2] - z));
          if (away > sight || mover === holder) continue;
          tallied.owed += match.samplesDue(mover, epoch);
          this.time(holder, mover, epoch, tallied.delays);
        }
      }
      for (const [ship, place] of this.places[epoch] ?? []) places[ship] = place;
    }
    return (this.tallied = tallied);
  }

  /** A later tick stands for an earlier, up to the end of the next epoch. */
  private time(holder: number, mover: number, epoch: number, delays: Histogram): void {
    const { match, closed } = this;
    const came = this.came.get(holder)!;
    const [own, next] = [came.get(this.key(mover, epoch)), came.get(this.key(mover, epoch + 1))];
    const neverMs = closed?.playing(holder) && closed.playing(mover) ? closed.atMs : Infinity;
    if (!own && !next && neverMs === Infinity) return;
    const first = match.schedule.firstTick(epoch);
    for (let tick = first; tick < first + match.samplesDue(mover, epoch); tick++) {
      const at = own?.findIndex((held, i) => i % 2 === 0 && held >= tick) ?? -1;
      const atMs = Math.min(at < 0 ? neverMs : own![at + 1], next?.[1] ?? neverMs);
      if (atMs < Infinity) delays.add(atMs - match.schedule.tickMs(tick));
    }
  }

  private key(mover: number, epoch: number): number {
    return epoch * this.match.peers + mover;
  }
}
