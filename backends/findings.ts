import { CLEAN, type Finding } from '../games/race/kernels/kernel.js';

/** Adds the finding on another part of the same batch. Parts can come in any order. */
export function merge(into: Finding, { firstBad, peaks, checksum }: Finding): void {
  if (firstBad !== CLEAN && (into.firstBad === CLEAN || firstBad < into.firstBad)) {
    into.firstBad = firstBad;
  }
  for (let p = 0; p < peaks.length; p++) into.peaks[p] = Math.max(into.peaks[p], peaks[p]);
  into.checksum = (into.checksum + checksum) | 0;
}
