import { STRIDES_MS } from '../../games/race/kernels/thrust.js';

const BINS = 512;
const STRIDES = STRIDES_MS.length;

/** Acceleration over time, for a plot. A bin keeps its peak, and bins widen as the track grows. */
export class Profile {
  private binSeconds = 0.025;
  private readonly peaks = new Float32Array(BINS * STRIDES).fill(-1);

  add(seconds: number, stride: number, accel: number): void {
    while (seconds >= BINS * this.binSeconds) this.widen();
    const at = Math.floor(seconds / this.binSeconds) * STRIDES + stride;
    if (accel > this.peaks[at]) this.peaks[at] = accel;
  }

  /** The bins that hold anything. */
  points(stride: number): { seconds: number; accel: number }[] {
    return Array.from({ length: BINS }, (_, bin) => ({
      seconds: (bin + 0.5) * this.binSeconds,
      accel: this.peaks[bin * STRIDES + stride],
    })).filter(({ accel }) => accel >= 0);
  }

  private widen(): void {
    const { peaks } = this;
    for (let at = 0; at < peaks.length / 2; at++) {
      const from = 2 * at - (at % STRIDES);
      peaks[at] = Math.max(peaks[from], peaks[from + STRIDES]);
    }
    peaks.fill(-1, peaks.length / 2);
    this.binSeconds *= 2;
  }
}
