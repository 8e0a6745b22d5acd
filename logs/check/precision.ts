const DEFAULT_TOLERANCE = 0.001;
/** Rounding each of three axes to a step moves a point by at most this share of it. */
const ROUNDING_SHARE = Math.sqrt(3) / 2;
/** The steps, in metres, that positions are taken to be rounded to. Whole metres are too often exact. */
const GRID = { finest: 0.01, coarsest: 0.1 };
/** The last digits that a clock may be rounded to, in seconds. */
const QUANTA = [1e-2, 1e-3, 1e-4, 1e-5, 0];
/** A clock that is rounded to its own beat seems to skip at least this share of them. */
const ROUNDED_SKIPS = 0.05;
/** Above the error of a Unix time in a double. */
const STAMP_NOISE = 1e-6;

/**
 * How exact a track is, judging by its samples so far. Rounding reads as acceleration: at 10 m/s, a
 * 60 Hz clock that is written in whole milliseconds would seem to need 18 m/s².
 */
export class Precision {
  /** Of a position, in metres. */
  tolerance: number;
  /** How far a stamp may be from the true time. */
  clockError = 0;
  /** The same, for speed. Rounding changes that even while the clock still looks even. */
  speedClockError = 0;
  /** The steps that every position so far is a multiple of, the coarsest first. */
  grids: number[];
  onDecimetres = true;
  /** The shortest interval so far. */
  shortest = Infinity;
  private quantum = 0;
  private uneven = false;
  private intervals = 0;
  private skips = 0;

  /** `given` is the user's tolerance, which stands whatever the digits say. `unit` is the file's, in metres. */
  constructor(
    private readonly given?: number,
    unit = 1,
  ) {
    this.grids = unit > GRID.finest && unit <= GRID.coarsest ? [unit, GRID.finest] : [GRID.finest];
    this.tolerance = given ?? ROUNDING_SHARE * this.grids[0];
  }

  /** What `clockError` would be if the clock, as written so far, turned out to be rounded. */
  get mostClockError(): number {
    return QUANTA[this.quantum] / 2;
  }

  seePosition(x: number, y: number, z: number): void {
    if (this.grids.length > 0) this.seeRounding(x, y, z);
  }

  private seeRounding(x: number, y: number, z: number): void {
    const on = (step: number): boolean => [x, y, z].every((value) => isMultiple(value, step, 1e-7));
    this.onDecimetres &&= on(0.1);
    if (this.grids.every(on)) return;
    this.grids = this.grids.filter(on);
    const [grid] = this.grids;
    this.tolerance = this.given ?? (grid ? ROUNDING_SHARE * grid : DEFAULT_TOLERANCE);
  }

  seeInterval(seconds: number): void {
    this.intervals++;
    if (Math.abs(seconds - this.shortest) < STAMP_NOISE / 2) return;
    while (QUANTA[this.quantum] > 0 && !isMultiple(seconds, QUANTA[this.quantum], STAMP_NOISE))
      this.quantum++;
    const quantum = QUANTA[this.quantum];
    if (!this.uneven && this.shortest < Infinity) {
      // An even clock shows no rounding, and nor does one that only skips beats. At a beat of one
      // last digit the two look alike: 60 Hz in hundredths goes 2, 1, 2, and 100 Hz seldom skips.
      const [short, long] = [Math.min(seconds, this.shortest), Math.max(seconds, this.shortest)];
      const skips = isMultiple(long, short, (STAMP_NOISE * long) / short);
      this.uneven = long - short > STAMP_NOISE && (!skips || short < 1e-3 + STAMP_NOISE);
      if (long < 2.5 * quantum && long > 1.5 * short) this.skips++;
    }
    if (seconds < this.shortest) this.shortest = seconds;
    const rounded = this.uneven || this.skips >= ROUNDED_SKIPS * this.intervals;
    this.clockError = rounded ? quantum / 2 : 0;
    this.speedClockError = Math.max(this.clockError, Math.min(quantum, 1e-3) / 2);
  }
}

function isMultiple(value: number, step: number, noise: number): boolean {
  return Math.abs(value - Math.round(value / step) * step) < noise;
}
