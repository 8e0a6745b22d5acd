/** The ticks that have an update: `perSecond` of them a second, spread as evenly as ticks allow. */
export class Cadence {
  /** `perSecond` is a whole number from 1 to `tickRate`. */
  constructor(
    private readonly tickRate: number,
    readonly perSecond: number,
  ) {}

  includes(tick: number): boolean {
    return this.countUpTo(tick) > this.countUpTo(tick - 1);
  }

  after(tick: number): number {
    return this.nth(this.countUpTo(tick) + 1);
  }

  /** Those among the `count` ticks from `first` on. */
  among(first: number, count: number): number[] {
    const ticks: number[] = [];
    for (let tick = this.after(first - 1); tick < first + count; tick = this.after(tick))
      ticks.push(tick);
    return ticks;
  }

  /** The last tick with an update that is due by `nowMs`, or 0. */
  latestAt(nowMs: number): number {
    return this.nth(this.countUpTo(Math.floor((nowMs * this.tickRate) / 1000)));
  }

  private countUpTo(tick: number): number {
    return Math.floor((tick * this.perSecond) / this.tickRate);
  }

  private nth(n: number): number {
    return Math.ceil((n * this.tickRate) / this.perSecond);
  }
}
