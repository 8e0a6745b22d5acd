// kernels/sphere.ts.
import { add, shr, square } from './fixed';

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
