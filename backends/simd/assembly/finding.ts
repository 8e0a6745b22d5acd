// The finding on the piece so far, kept per lane and reduced once at the end.
import { add, mul } from './fixed';
import { indices, inPiece, LANES, stamp, WORD_BYTES } from './piece';

export const REPORT_BYTES = 6 * WORD_BYTES;
const VECTOR_BYTES = LANES * WORD_BYTES;

/** Compared unsigned, so that CLEAN (−1) comes after every index. */
const firstBad = memory.data(VECTOR_BYTES, VECTOR_BYTES);
const peaks = memory.data(3 * VECTOR_BYTES, VECTOR_BYTES);
const checksum = memory.data(VECTOR_BYTES, VECTOR_BYTES);

export function clearFinding(): void {
  v128.store(firstBad, i32x4.splat(-1));
  for (let p = 0; p < 3; p++) v128.store(peaks + p * VECTOR_BYTES, i32x4.splat(0));
  v128.store(checksum, i32x4.splat(0));
}

export function noteBad(bad: v128, i: i32): void {
  if (!v128.any_true(bad)) return;
  const index = v128.or(indices(i), v128.not(v128.and(bad, inPiece(i))));
  v128.store(firstBad, i32x4.min_u(v128.load(firstBad), index));
}

export function notePeak(peak: i32, value: v128, live: v128): void {
  const address = peaks + peak * VECTOR_BYTES;
  v128.store(address, i32x4.max_s(v128.load(address), v128.and(value, live)));
}

export function mix(value: v128, i: i32, live: v128): void {
  const spread = mul(add(value, indices(i)), i32x4.splat(0x2c1b3c6d));
  const term = v128.xor(spread, i32x4.shr_u(spread, 15));
  v128.store(checksum, add(v128.load(checksum), v128.and(term, live)));
}

function lane(vector: usize, index: i32): u32 {
  return load<u32>(vector + index * WORD_BYTES);
}

export function writeReport(report: usize): void {
  const earliest = min(
    min(lane(firstBad, 0), lane(firstBad, 1)),
    min(lane(firstBad, 2), lane(firstBad, 3)),
  );
  store<u32>(report, earliest);
  for (let p = 0; p < 3; p++) {
    const peak = peaks + p * VECTOR_BYTES;
    const highest = max(max(lane(peak, 0), lane(peak, 1)), max(lane(peak, 2), lane(peak, 3)));
    store<u32>(report + (1 + p) * WORD_BYTES, highest);
  }
  const sum = lane(checksum, 0) + lane(checksum, 1) + lane(checksum, 2) + lane(checksum, 3);
  store<u32>(report + 4 * WORD_BYTES, sum);
  store<i32>(report + 5 * WORD_BYTES, stamp);
}
