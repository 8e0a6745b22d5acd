// games/race/kernels/sphere.ts.
import { add, shr, square } from './fixed';
import { dot, highPairs, lowPairs } from './halves';

const COMPONENT_CAP = 26_754;

/** The square of `x` clamped to ±cap. Unsigned, because |−2³¹| is negative. */
export function cappedSquare(x: v128, cap: i32): v128 {
  return square(i32x4.min_u(i32x4.abs(x), i32x4.splat(cap)));
}

export function lengthSquared(x: v128, y: v128, z: v128, shift: i32): v128 {
  return add(
    add(cappedSquare(shr(x, shift), COMPONENT_CAP), cappedSquare(shr(y, shift), COMPONENT_CAP)),
    cappedSquare(shr(z, shift), COMPONENT_CAP),
  );
}

/**
 * Equals `lengthSquared` of the shifted components where that is within a limit. Where that is over
 * the limit, so is this, read as an unsigned number.
 */
export function saturatedSquare(x: v128, y: v128, z: v128): v128 {
  const xz = i16x8.narrow_i32x4_s(x, z);
  const y0 = i16x8.narrow_i32x4_s(y, i32x4.splat(0));
  const xy = lowPairs(xz, y0);
  const z0 = highPairs(xz, y0);
  return add(dot(xy, xy), dot(z0, z0));
}
