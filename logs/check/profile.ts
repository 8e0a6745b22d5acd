import { STRIDES_MS } from '../../games/race/kernels/thrust.js';

/** What a limit can be set on. Each is also the `kernel` of its violations. */
export const QUANTITIES = ['thrust', 'speed', 'ground-speed'] as const;
export type Quantity = (typeof QUANTITIES)[number];

const BINS = 512;
const STRIDES = STRIDES_MS.length;
/** A series for each quantity and stride, and then one that marks excuses. */
const EXCUSES = QUANTITIES.length * STRIDES;
const SERIES = EXCUSES + 1;

export interface Point {
  seconds: number;
  value: number;
}

/** A track over time, for a plot. A bin keeps its peak, and bins widen as the track grows. */
export class Profile {
  private binSeconds = 0.025;
  private readonly peaks = new Float32Array(BINS * SERIES).fill(-1);

  add(quantity: Quantity, seconds: number, stride: number, value: number): void {
    this.raise(QUANTITIES.indexOf(quantity) * STRIDES + stride, seconds, value);
  }

  excuse(seconds: number): void {
    this.raise(EXCUSES, seconds, 1);
  }

  points(quantity: Quantity, stride: number): Point[] {
    return this.filled(QUANTITIES.indexOf(quantity) * STRIDES + stride);
  }

  /** In seconds. Those that share a bin are one. */
  get excuses(): number[] {
    return this.filled(EXCUSES).map(({ seconds }) => seconds);
  }

  private raise(series: number, seconds: number, value: number): void {
    while (seconds >= BINS * this.binSeconds) this.widen();
    const at = Math.floor(seconds / this.binSeconds) * SERIES + series;
    if (value > this.peaks[at]) this.peaks[at] = value;
  }

  private filled(series: number): Point[] {
    return Array.from({ length: BINS }, (_, bin) => ({
      seconds: (bin + 0.5) * this.binSeconds,
      value: this.peaks[bin * SERIES + series],
    })).filter(({ value }) => value >= 0);
  }

  private widen(): void {
    const { peaks } = this;
    for (let at = 0; at < peaks.length / 2; at++) {
      const from = 2 * at - (at % SERIES);
      peaks[at] = Math.max(peaks[from], peaks[from + SERIES]);
    }
    peaks.fill(-1, peaks.length / 2);
    this.binSeconds *= 2;
  }
}
