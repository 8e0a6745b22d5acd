// `thrust` on samples that are all within the limit, which is nearly all of them.
import { mixed, noteMixed, notePeak } from './finding';
import { add, mulQ15, shr, sub } from './fixed';
import { indices, LANES, limit, samplesAt, setting, VECTOR_BYTES } from './piece';
import { field, PX, X, Y, Z } from './ship';
import { saturatedSquare } from './sphere';
import { DRAG, FALL, LIMIT_SQUARED, SHIFT, strideAt, TICKS } from './stride';

/** Judges `from` up to `end`, a whole number of vectors. If it returns false, it has noted nothing. */
export function screenStride(peak: i32, from: i32, end: i32): bool {
  const stride = strideAt(peak);
  const shift = setting(stride + SHIFT);
  const sideways = setting(stride + FALL + X) | setting(stride + FALL + Y) | setting(stride + DRAG);
  if (sideways != 0) return screen(peak, from, end, shift, false);
  // V8 sets a variable shift up afresh at every use, so each common one gets a loop of its own.
  // prettier-ignore
  switch (shift) {
    case 0: return screen(peak, from, end, 0, true);
    case 1: return screen(peak, from, end, 1, true);
    case 2: return screen(peak, from, end, 2, true);
    case 3: return screen(peak, from, end, 3, true);
    case 4: return screen(peak, from, end, 4, true);
    case 5: return screen(peak, from, end, 5, true);
    case 6: return screen(peak, from, end, 6, true);
    case 7: return screen(peak, from, end, 7, true);
    default: return screen(peak, from, end, shift, true);
  }
}

/** With `plumb`, gravity is along z and there is no drag. */
function screen(peak: i32, from: i32, end: i32, shift: i32, plumb: bool): bool {
  const stride = strideAt(peak);
  const ticks = setting(stride + TICKS);
  const fallX = limit(stride + FALL + X);
  const fallY = limit(stride + FALL + Y);
  const fallZ = limit(stride + FALL + Z);
  const drag = limit(stride + DRAG);
  let highest = i32x4.splat(0);
  let sum = highest;
  let index = indices(from);
  let first = samplesAt(from - 2 * ticks);
  let middle = samplesAt(from - ticks);
  const stop = samplesAt(end);
  for (let last = samplesAt(from); last < stop; last += VECTOR_BYTES) {
    const x = residual(first, middle, last, X, drag, plumb);
    const y = residual(first, middle, last, Y, drag, plumb);
    const z = residual(first, middle, last, Z, drag, plumb);
    const squared = saturatedSquare(
      shr(plumb ? x : sub(x, fallX), shift),
      shr(plumb ? y : sub(y, fallY), shift),
      shr(sub(z, fallZ), shift),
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

function residual(
  first: usize,
  middle: usize,
  last: usize,
  axis: i32,
  drag: v128,
  plumb: bool,
): v128 {
  const a = field(first, PX + axis);
  const b = field(middle, PX + axis);
  const c = field(last, PX + axis);
  const bend = add(sub(c, b), sub(a, b));
  return plumb ? bend : add(bend, mulQ15(sub(c, a), drag));
}
