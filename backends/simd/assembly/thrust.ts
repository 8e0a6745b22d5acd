// games/race/kernels/thrust.ts in SIMD, one stride at a time. Even without its fast path, it is 2.4
// times as fast as `js` (docs/performance.md has the measurement).
import { mix, noteBad, notePeak } from './finding';
import { add, mulQ15, sub } from './fixed';
import { nearWalls, outsideWalls } from './legal';
import { before, LANES, limit, samplesAt, setting, settingsFrom } from './piece';
import { hasScene, inPlane } from './scene';
import { field, PX, X, Y, Z } from './ship';
import { lengthSquared } from './sphere';
import { atWall } from './step';
import { DRAG, FALL, LIMIT_SQUARED, SCENE, SHIFT, strideAt, STRIDES, TICKS } from './stride';
import { tryFastStride } from './thrust-fast';

function residual(axis: i32, i: i32, ticks: i32, peak: i32): v128 {
  const stride = strideAt(peak);
  const first = field(samplesAt(i - 2 * ticks), PX + axis);
  const middle = field(samplesAt(i - ticks), PX + axis);
  const last = field(samplesAt(i), PX + axis);
  const difference = sub(add(last, first), add(middle, middle));
  let coasted = sub(difference, limit(stride + FALL + axis));
  if (hasScene(SCENE)) coasted = sub(coasted, settingsFrom(inPlane(SCENE, 3 * peak + axis, i)));
  if (setting(stride + DRAG) == 0) return coasted;
  return add(coasted, mulQ15(sub(last, first), limit(stride + DRAG)));
}

function bounced(axis: i32, i: i32, ticks: i32): v128 {
  let touched = i32x4.splat(0);
  for (let k = i - 2 * ticks; k <= i; k++) {
    touched = v128.or(touched, atWall(field(samplesAt(k), PX + axis), axis));
  }
  return touched;
}

function judgeStride(peak: i32, from: i32, end: i32): void {
  const stride = strideAt(peak);
  const ticks = setting(stride + TICKS);
  const shift = setting(stride + SHIFT);
  const limitSquared = limit(stride + LIMIT_SQUARED);
  for (let i = from; i < end; i += LANES) {
    const live = before(end, i);
    const x = residual(X, i, ticks, peak);
    const y = residual(Y, i, ticks, peak);
    const z = residual(Z, i, ticks, peak);
    let squared = lengthSquared(x, y, z, shift);
    const over = v128.and(i32x4.gt_s(squared, limitSquared), live);
    if (v128.any_true(over)) {
      const excused = lengthSquared(
        v128.andnot(x, bounced(X, i, ticks)),
        v128.andnot(y, bounced(Y, i, ticks)),
        v128.andnot(z, bounced(Z, i, ticks)),
        shift,
      );
      squared = v128.bitselect(excused, squared, over);
      noteBad(i32x4.gt_s(squared, limitSquared), i, live);
    }
    notePeak(peak, v128.and(squared, live));
    mix(squared, i, live);
  }
}

export function judgeThrust(from: i32, end: i32): void {
  if (nearWalls(from, end)) {
    for (let i = from; i < end; i += LANES) noteBad(outsideWalls(samplesAt(i)), i, before(end, i));
  }
  for (let peak = 0; peak < STRIDES; peak++) {
    const start = max(from, 2 * setting(strideAt(peak) + TICKS));
    const fastEnd = hasScene(SCENE) ? start : start + ((end - start) & -LANES);
    const rest = fastEnd > start && tryFastStride(peak, start, fastEnd) ? fastEnd : start;
    if (rest < end) judgeStride(peak, rest, end);
  }
}
