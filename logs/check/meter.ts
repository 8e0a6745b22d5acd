import { STRIDES_MS } from '../../games/race/kernels/thrust.js';
import { ZERO, type Vector } from '../../games/race/physics/vector.js';
import type { Profile, Quantity } from './profile.js';
import type { Measurement } from './result.js';
import { Violations, type Violation } from './violations.js';

/** A little short, so that a clock which jitters about a stride is not taken at every other beat. */
export const STRIDES_S = Float64Array.from(STRIDES_MS, (ms) => (0.99 * ms) / 1000);
/** In place of a stride's index, for samples that are less than the shortest stride apart. */
export const CLOSE = -1;

const WORDS: Record<Quantity, { unit: string; claim: string }> = {
  thrust: { unit: 'm/s²', claim: 'a thrust of' },
  speed: { unit: 'm/s', claim: 'at' },
  'ground-speed': { unit: 'm/s', claim: 'over the ground at' },
};

/** Gathers what is measured of one track's acceleration or speed. */
export class Meter implements Measurement {
  readonly peaks = new Float64Array(STRIDES_MS.length).fill(-1);
  closePeak = -1;
  needs = 0;
  doubt: Measurement['doubt'];
  /** The error of position that would explain every measurement given to `explain`. */
  explainingError = 0;
  /** When the latest violation began. */
  openedS = NaN;
  private readonly found = new Violations();
  private readonly ignored: Float64Array;

  /** Distances leave out their part along `ignored`, which is a unit vector or zero. */
  constructor(
    private readonly quantity: Quantity,
    readonly limit: number | undefined,
    private readonly profile?: Profile,
    ignored: Vector = ZERO,
  ) {
    this.ignored = Float64Array.from(ignored);
  }

  get violations(): readonly Violation[] {
    return this.found.all;
  }

  lengthOf(x: number, y: number, z: number): number {
    const { ignored } = this;
    const along = x * ignored[0] + y * ignored[1] + z * ignored[2];
    x -= along * ignored[0];
    y -= along * ignored[1];
    z -= along * ignored[2];
    return Math.sqrt(x * x + y * y + z * z);
  }

  /** Takes a measurement on the samples from `startS` to `endS`. True if a violation begins, which the caller must `report`. */
  breaks(stride: number, value: number, needs: number, startS: number, endS: number): boolean {
    if (stride !== CLOSE) {
      if (value > this.peaks[stride]) this.peaks[stride] = value;
      this.profile?.add(this.quantity, endS, stride, value);
    } else {
      if (value > this.closePeak) this.closePeak = value;
      // These figures are mostly far below the truth, and would only blur the plot.
      if (needs > 0 && this.peaks[0] >= 0 && value > this.peaks[0])
        this.profile?.add(this.quantity, endS, 0, value);
    }
    if (needs > this.needs) this.needs = needs;
    return needs > (this.limit ?? Infinity) && !this.found.extend(stride, startS, endS);
  }

  /** `what` is the sentence's subject and verb. */
  report(stride: number, seconds: number, what: string, value: number): void {
    const { unit, claim } = WORDS[this.quantity];
    const detail = `${what} ${claim} ${brief(value)} ${unit}, and the limit is ${brief(this.limit!)} ${unit}`;
    this.found.open({ kernel: this.quantity, fromS: seconds, toS: seconds, detail, stride });
    this.openedS = seconds;
  }

  /** Records a figure that is likely but not proved. Above the limit, it leaves the track unjudged. */
  suspect(needs: number, detail: string): void {
    if (needs > (this.doubt?.needs ?? 0)) this.doubt = { needs, detail };
  }

  /** Turns the violations that have another explanation into a doubt. */
  withdraw(isExplained: (violation: Violation) => boolean, detail: string): void {
    if (!this.violations.some(isExplained)) return;
    this.found.all = this.found.all.filter((violation) => !isExplained(violation));
    this.suspect(this.needs, detail);
  }

  /** `metres` more of `tolerance` would take 1 off `needs`. */
  explain(needs: number, tolerance: number, metres: number): void {
    const excess = needs - (this.limit ?? Infinity);
    if (excess > 0)
      this.explainingError = Math.max(this.explainingError, tolerance + excess * metres);
  }
}

export function brief(value: number): number {
  return Number(value.toPrecision(4));
}

export function interval(seconds: number): string {
  return seconds < 1
    ? `${brief(Math.round(1000 * seconds) || 1000 * seconds)} ms`
    : `${Number(seconds.toFixed(2))} s`;
}
