// The finding on the piece so far, kept per lane and reduced once at the end.
import { add, mul } from './fixed';
import { indices, WORD_BYTES } from './piece';

export const REPORT_WORDS = 6;

/** Compared unsigned, so that CLEAN (−1) comes after every index. */
let firstBad = i32x4.splat(0);
let firstPeak = i32x4.splat(0);
let secondPeak = i32x4.splat(0);
let thirdPeak = i32x4.splat(0);
let checksum = i32x4.splat(0);

export function clearFinding(): void {
  firstBad = i32x4.splat(-1);
  firstPeak = secondPeak = thirdPeak = checksum = i32x4.splat(0);
}

export function noteBad(bad: v128, i: i32, live: v128): void {
  if (!v128.any_true(bad)) return;
  firstBad = i32x4.min_u(firstBad, v128.or(indices(i), v128.not(v128.and(bad, live))));
}

export function notePeak(peak: i32, value: v128): void {
  if (peak == 0) firstPeak = i32x4.max_s(firstPeak, value);
  else if (peak == 1) secondPeak = i32x4.max_s(secondPeak, value);
  else thirdPeak = i32x4.max_s(thirdPeak, value);
}

/** What an intermediate `value` of the samples at `index` adds to the checksum. */
export function mixed(value: v128, index: v128): v128 {
  const spread = mul(add(value, index), i32x4.splat(0x2c1b3c6d));
  return v128.xor(spread, i32x4.shr_u(spread, 15));
}

export function noteMixed(terms: v128): void {
  checksum = add(checksum, terms);
}

export function mix(value: v128, i: i32, live: v128): void {
  noteMixed(v128.and(mixed(value, indices(i)), live));
}

function swapHalves(x: v128): v128 {
  return i32x4.shuffle(x, x, 2, 3, 0, 1);
}

function highest(x: v128): u32 {
  const pair = i32x4.max_u(x, swapHalves(x));
  return max<u32>(i32x4.extract_lane(pair, 0), i32x4.extract_lane(pair, 1));
}

export function writeReport(at: i32, stamp: i32): void {
  const report: usize = at * WORD_BYTES;
  const sums = add(checksum, swapHalves(checksum));
  store<u32>(report, ~highest(v128.not(firstBad)));
  store<u32>(report + 1 * WORD_BYTES, highest(firstPeak));
  store<u32>(report + 2 * WORD_BYTES, highest(secondPeak));
  store<u32>(report + 3 * WORD_BYTES, highest(thirdPeak));
  store<u32>(report + 4 * WORD_BYTES, i32x4.extract_lane(sums, 0) + i32x4.extract_lane(sums, 1));
  store<i32>(report + 5 * WORD_BYTES, stamp);
}
