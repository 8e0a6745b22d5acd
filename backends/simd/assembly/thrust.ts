// kernels/thrust.ts, one stride at a time.
import { mix, noteBad, notePeak } from './finding';
import { add, mulQ15, sub } from './fixed';
import { outsideWalls } from './legal';
import { from, inPiece, LANES, limit, samplesAt, setting, to } from './piece';
import { field, PX, X, Y, Z } from './ship';
import { lengthSquared } from './sphere';
import { atWall } from './step';

const STRIDES = 3;
const FIRST_STRIDE = 3;
const STRIDE_WORDS = 7;
const TICKS = 0,
  FALL = 1,
  DRAG = 4,
  SHIFT = 5,
  LIMIT_SQUARED = 6;

function residual(axis: i32, i: i32, ticks: i32, stride: i32): v128 {
  const first = field(samplesAt(i - 2 * ticks), PX + axis);
  const middle = field(samplesAt(i - ticks), PX + axis);
  const last = field(samplesAt(i), PX + axis);
  const difference = sub(add(last, first), add(middle, middle));
  const coasted = sub(difference, limit(stride + FALL + axis));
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

function judgeStride(peak: i32): void {
  const stride = FIRST_STRIDE + peak * STRIDE_WORDS;
  const ticks = setting(stride + TICKS);
  const shift = setting(stride + SHIFT);
  const limitSquared = limit(stride + LIMIT_SQUARED);
  for (let i = max(from, 2 * ticks); i < to; i += LANES) {
    const live = inPiece(i);
    const x = residual(X, i, ticks, stride);
    const y = residual(Y, i, ticks, stride);
    const z = residual(Z, i, ticks, stride);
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
      noteBad(i32x4.gt_s(squared, limitSquared), i);
    }
    notePeak(peak, squared, live);
    mix(squared, i, live);
  }
}

export function judgeThrust(): void {
  for (let i = from; i < to; i += LANES) noteBad(outsideWalls(samplesAt(i)), i);
  for (let peak = 0; peak < STRIDES; peak++) judgeStride(peak);
}
