import { shuffled } from '../../protocol/crypto.js';
import type { Position } from '../../protocol/game.js';
import type { Match } from '../../protocol/match.js';
import { randomFor } from '../scenario/random.js';
import { WHOLE_STAY, type Stay } from '../scenario/stays.js';
import type { Fraction } from './fraction.js';
import { TIMELY_EPOCHS, type Timeliness } from './freshness.js';
import { Histogram } from './histogram.js';

/** The size of the sample of honest peers, since following every pair would cost more than the match. */
const HOLDERS = 64;

/**
 * With sectors, a ship's ticks of an epoch are owed to those within sight of it as that epoch began.
 * That is read from the signed places, and not from what any steward has said.
 */
export class NearbyFreshness implements Timeliness {
  /** For each holder, by `key`: each tick of the epoch that came, and when, one after the other. */
  private readonly arrivals = new Map<number, Map<number, number[]>>();
  /** By epoch: where each ship that signed it ended it. */
  private readonly places: Map<number, Position>[] = [];
  private readonly own = { part: 0, whole: 0, newest: new Map<number, number>() };
  /** By tick: when any peer was first told of it, or of a later one, of any ship. */
  private readonly firstMs: number[] = [];
  private closed?: { atMs: number; playing(peer: number): boolean };
  private tallied?: { delays: Histogram; owed: number };

  constructor(
    private readonly match: Match,
    honest: readonly number[],
    private readonly movers: ReadonlySet<number>,
    private readonly stays: readonly Stay[] = [],
  ) {
    // Sampled at random, since regions and tracks are dealt in the roster's order.
    const lots = shuffled(honest.length, randomFor(0, `holders/${match.id.join()}`));
    for (const lot of lots.slice(0, HOLDERS)) this.arrivals.set(honest[lot], new Map());
  }

  placed(mover: number, epoch: number, position: Position): void {
    (this.places[epoch] ??= new Map()).set(mover, position);
  }

  holdsTick(holder: number, mover: number, tick: number, atMs: number): void {
    if (this.movers.has(mover)) while (this.firstMs.length <= tick) this.firstMs.push(atMs);
    if (holder === mover) return this.confirmed(mover, tick, atMs);
    const arrivals = this.arrivals.get(holder);
    if (!arrivals) return;
    const key = this.key(mover, this.match.schedule.epochOf(tick));
    if (!arrivals.get(key)?.push(tick, atMs)) arrivals.set(key, [tick, atMs]);
  }

  closeAt(atMs: number, playing: (peer: number) => boolean, confirmed: boolean): void {
    this.closed = { atMs, playing };
    for (const mover of this.movers)
      if (confirmed && playing(mover)) this.confirmed(mover, this.match.lastTickOf(mover), atMs);
  }

  get updateDelays(): Histogram {
    return this.tally().delays;
  }

  get timely(): Fraction {
    const { epochMs, playEpochs } = this.match.schedule;
    const { delays, owed } = this.tally();
    return { part: delays.countUpTo(TIMELY_EPOCHS * epochMs), whole: owed, trials: playEpochs };
  }

  get inputDelay(): Fraction {
    return { part: this.own.part, whole: this.own.whole };
  }

  private confirmed(mover: number, shown: number, atMs: number): void {
    const { own, match } = this;
    const newest = own.newest.get(mover) ?? match.startTickOf(mover);
    const tick = Math.min(
      shown,
      match.schedule.endTick(this.stayOf(mover).lastEpoch - TIMELY_EPOCHS),
    );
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
    const places = match.everyone.map((ship) => match.game.positionOf(ship)!);
    for (let epoch = 0; epoch < match.schedule.playEpochs; epoch++) {
      for (const holder of this.arrivals.keys()) {
        // A peer whose track has ended is in no sector any more.
        if (match.ticksDueIn(holder, epoch) === 0) continue;
        // One that leaves is owed only what would be late before it goes.
        if (epoch > this.stayOf(holder).lastEpoch - TIMELY_EPOCHS) continue;
        const [x, y, z] = places[holder];
        for (const mover of this.movers) {
          const at = places[mover];
          const away = Math.max(Math.abs(at[0] - x), Math.abs(at[1] - y), Math.abs(at[2] - z));
          if (away > sight || mover === holder || epoch > this.stayOf(mover).lastEpoch) continue;
          tallied.owed += match.ticksDueIn(mover, epoch);
          this.time(holder, mover, epoch, tallied.delays);
        }
      }
      for (const [ship, place] of this.places[epoch] ?? []) places[ship] = place;
    }
    return (this.tallied = tallied);
  }

  /** Holding a tick counts for earlier ones, up to the end of the next epoch. */
  private time(holder: number, mover: number, epoch: number, delays: Histogram): void {
    const { match, closed } = this;
    const arrivals = this.arrivals.get(holder)!;
    const [own, next] = [
      arrivals.get(this.key(mover, epoch)),
      arrivals.get(this.key(mover, epoch + 1)),
    ];
    const owedByServer = closed?.playing(holder) && closed.playing(mover);
    if (!own && !next && !owedByServer) return;
    const first = match.schedule.firstTick(epoch);
    for (let tick = first; tick < first + match.ticksDueIn(mover, epoch); tick++) {
      const at = own?.findIndex((held, i) => i % 2 === 0 && held >= tick) ?? -1;
      let atMs = Math.min(at < 0 ? Infinity : own![at + 1], next?.[1] ?? Infinity);
      if (atMs === Infinity && owedByServer) atMs = this.outageEndMs(tick);
      if (atMs < Infinity) delays.add(atMs - match.schedule.tickMs(tick));
    }
  }

  /** The least that a tick could take for want of a server. Infinity if the server was there for it. */
  private outageEndMs(tick: number): number {
    const { schedule } = this.match;
    const atMs = this.firstMs.at(tick) ?? this.closed!.atMs;
    return atMs - schedule.tickMs(tick) > TIMELY_EPOCHS * schedule.epochMs ? atMs : Infinity;
  }

  private stayOf(peer: number): Stay {
    return this.stays.at(peer) ?? WHOLE_STAY;
  }

  private key(mover: number, epoch: number): number {
    return epoch * this.match.peers + mover;
  }
}
