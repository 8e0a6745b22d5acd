import { STRIDES_MS } from '../../games/race/kernels/thrust.js';
import type { Measurement } from './result.js';

/** A little short, so that a clock which jitters about a stride is not taken at every other beat. */
export const STRIDES_S = Float64Array.from(STRIDES_MS, (ms) => (0.99 * ms) / 1000);
/** In place of a stride's index, for samples that are less than the shortest stride apart. */
export const CLOSE = -1;

const WORDS = {
  thrust: { unit: 'm/s²', claim: 'a thrust of' },
  speed: { unit: 'm/s', claim: 'at' },
};

/** Gathers what is measured of one track's acceleration or speed. */
export class Meter implements Measurement {
  readonly peaks = new Float64Array(STRIDES_MS.length).fill(-1);
  closePeak = -1;
  needs = 0;
  violation: Measurement['violation'];
  doubt: Measurement['doubt'];
  /** The error of position that would explain every measurement given to `explain`. */
  explainingError = 0;

  constructor(
    private readonly kernel: keyof typeof WORDS,
    readonly limit: number | undefined,
  ) {}

  /** Whether this is the first violation. */
  breaks(stride: number, value: number, needs: number): boolean {
    if (stride === CLOSE) {
      if (value > this.closePeak) this.closePeak = value;
    } else if (value > this.peaks[stride]) this.peaks[stride] = value;
    if (needs <= this.needs) return false;
    this.needs = needs;
    return this.limit !== undefined && needs > this.limit && !this.violation;
  }

  /** Records a figure that is likely but not proved. Above the limit, it leaves the track unjudged. */
  suspect(needs: number, detail: string): void {
    if (needs > (this.doubt?.needs ?? 0)) this.doubt = { needs, detail };
  }

  /** `metres` more of `tolerance` would take 1 off `needs`. */
  explain(needs: number, tolerance: number, metres: number): void {
    const excess = needs - (this.limit ?? Infinity);
    if (excess > 0)
      this.explainingError = Math.max(this.explainingError, tolerance + excess * metres);
  }

  /** Records the violation. `what` is the sentence's subject and verb. */
  report(seconds: number, what: string, value: number): void {
    const { unit, claim } = WORDS[this.kernel];
    const detail = `${what} ${claim} ${brief(value)} ${unit}, and the limit is ${brief(this.limit!)} ${unit}`;
    this.violation = { kernel: this.kernel, seconds, detail };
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
