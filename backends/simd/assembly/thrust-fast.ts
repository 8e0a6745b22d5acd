// The fast path of `thrust`, for samples that are all within the limit, which is nearly all of them.
// With it, `simd` runs `thrust` 1.7 times as fast (docs/performance.md has the measurement).
import { mixed, noteMixed, notePeak } from './finding';
import { add, shr, sub } from './fixed';
import { indices, LANES, limit, samplesAt, setting, VECTOR_BYTES } from './piece';
import { field, PX, X, Y, Z } from './ship';
import { saturatedSquare } from './sphere';
import { DRAG, FALL, LIMIT_SQUARED, SHIFT, strideAt, TICKS } from './stride';

/**
 * Judges `from` up to `end`, a whole number of vectors, where gravity is along z and there is no
 * drag. If it returns false, it has noted nothing.
 */
export function tryFastStride(peak: i32, from: i32, end: i32): bool {
  const stride = strideAt(peak);
  const sideways = setting(stride + FALL + X) | setting(stride + FALL + Y) | setting(stride + DRAG);
  if (sideways != 0) return false;
  const shift = setting(stride + SHIFT);
  const ticks = setting(stride + TICKS);
  const fallZ = limit(stride + FALL + Z);
  let highest = i32x4.splat(0);
  let sum = highest;
  let index = indices(from);
  let first = samplesAt(from - 2 * ticks);
  let middle = samplesAt(from - ticks);
  const stop = samplesAt(end);
  for (let last = samplesAt(from); last < stop; last += VECTOR_BYTES) {
    const squared = saturatedSquare(
      shr(secondDifference(first, middle, last, X), shift),
      shr(secondDifference(first, middle, last, Y), shift),
      shr(sub(secondDifference(first, middle, last, Z), fallZ), shift),
    );
    highest = i32x4.max_u(highest, squared);
    sum = add(sum, mixed(squared, index));
    index = add(index, i32x4.splat(LANES));
    first += VECTOR_BYTES;
    middle += VECTOR_BYTES;
  }
  if (v128.any_true(i32x4.gt_u(highest, limit(stride + LIMIT_SQUARED)))) return false;
  notePeak(peak, highest);
  noteMixed(sum);
  return true;
}

function secondDifference(first: usize, middle: usize, last: usize, axis: i32): v128 {
  const b = field(middle, PX + axis);
  return add(sub(field(last, PX + axis), b), sub(field(first, PX + axis), b));
}
