// `thrust` on samples that are all within the limit, which is nearly all of them.
import { mixed, noteMixed, notePeak } from './finding';
import { add, mulQ15, shr, sub } from './fixed';
import { indices, LANES, limit, samplesAt, setting, VECTOR_BYTES, WORD_BYTES } from './piece';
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
    case 0: return screenPlumb(peak, from, end, 0);
    case 1: return screenPlumb(peak, from, end, 1);
    case 2: return screenPlumb(peak, from, end, 2);
    case 3: return screenPlumb(peak, from, end, 3);
    case 4: return screenPlumb(peak, from, end, 4);
    case 5: return screenPlumb(peak, from, end, 5);
    case 6: return screenPlumb(peak, from, end, 6);
    case 7: return screenPlumb(peak, from, end, 7);
    default: return screenPlumb(peak, from, end, shift);
  }
}

function screenPlumb(peak: i32, from: i32, end: i32, shift: i32): bool {
  const inStep = setting(strideAt(peak) + TICKS) % LANES == 0;
  return inStep ? screenByHops(peak, from, end, shift) : screen(peak, from, end, shift, true);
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
  return keep(peak, highest, sum);
}

/** Hopping by a stride of whole vectors, each sample is read once and each difference used twice. */
function screenByHops(peak: i32, from: i32, end: i32, shift: i32): bool {
  const stride = strideAt(peak);
  const ticks = setting(stride + TICKS);
  const fallZ = limit(stride + FALL + Z);
  const stop = samplesAt(end);
  let highest = i32x4.splat(0);
  let sum = highest;
  // prettier-ignore
  for (let phase = from; phase < min(end, from + ticks); phase += LANES) {
    const first = samplesAt(phase - 2 * ticks), middle = samplesAt(phase - ticks);
    let lastX = field(middle, PX + X), lastY = field(middle, PX + Y), lastZ = field(middle, PX + Z);
    let wasX = sub(lastX, field(first, PX + X));
    let wasY = sub(lastY, field(first, PX + Y));
    let wasZ = sub(lastZ, field(first, PX + Z));
    let index = indices(phase);
    for (let ships = samplesAt(phase); ships < stop; ships += ticks * WORD_BYTES) {
      const x = field(ships, PX + X), y = field(ships, PX + Y), z = field(ships, PX + Z);
      const dx = sub(x, lastX), dy = sub(y, lastY), dz = sub(z, lastZ);
      const squared = saturatedSquare(
        shr(sub(dx, wasX), shift),
        shr(sub(dy, wasY), shift),
        shr(sub(sub(dz, wasZ), fallZ), shift),
      );
      lastX = x; lastY = y; lastZ = z;
      wasX = dx; wasY = dy; wasZ = dz;
      highest = i32x4.max_u(highest, squared);
      sum = add(sum, mixed(squared, index));
      index = add(index, i32x4.splat(ticks));
    }
  }
  return keep(peak, highest, sum);
}

function keep(peak: i32, highest: v128, sum: v128): bool {
  if (v128.any_true(i32x4.gt_u(highest, limit(strideAt(peak) + LIMIT_SQUARED)))) return false;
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
