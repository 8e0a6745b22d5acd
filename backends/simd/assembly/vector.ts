// A 3D vector in the lanes x, y and z. These functions ignore the fourth lane.
import { mul, mulQ15, shr, sub } from './fixed';

export function xOf(a: v128): i32 {
  return i32x4.extract_lane(a, 0);
}

export function yOf(a: v128): i32 {
  return i32x4.extract_lane(a, 1);
}

export function zOf(a: v128): i32 {
  return i32x4.extract_lane(a, 2);
}

export function fourthOf(a: v128): i32 {
  return i32x4.extract_lane(a, 3);
}

export function withFourth(a: v128, value: i32): v128 {
  return i32x4.replace_lane(a, 3, value);
}

export function sumOf(a: v128): i32 {
  return xOf(a) + yOf(a) + zOf(a);
}

export function inner(a: v128, b: v128): i32 {
  return sumOf(mul(a, b));
}

export function bitsOf(a: v128): i32 {
  return xOf(a) | yOf(a) | zOf(a);
}

export function parity(a: v128): i32 {
  return xOf(a) ^ yOf(a) ^ zOf(a);
}

export function largestOf(a: v128): i32 {
  return max(xOf(a), max(yOf(a), zOf(a)));
}

/** Whether a mask is set in any lane. */
export function anyNegative(a: v128): bool {
  return (i32x4.bitmask(a) & 7) != 0;
}

function signedAs(size: v128, sign: v128): v128 {
  const negative = shr(sign, 31);
  return sub(v128.xor(size, negative), negative);
}

/** `shrink` of games/race/physics/fixed.ts. */
export function shrink(a: v128, bits: i32): v128 {
  return bits < 0 ? i32x4.shl(a, -bits) : signedAs(shr(i32x4.abs(a), bits), a);
}

/** `scaleQ15` of games/race/physics/fixed.ts. */
export function scaleQ15(a: v128, b: v128): v128 {
  return signedAs(mulQ15(i32x4.abs(a), i32x4.abs(b)), v128.xor(a, b));
}
