// games/race/physics/fixed.ts, four samples at a time. A test gives a mask: all ones in each lane where it holds.

export const FINE_BITS = 8;

export function add(a: v128, b: v128): v128 {
  return i32x4.add(a, b);
}

export function sub(a: v128, b: v128): v128 {
  return i32x4.sub(a, b);
}

export function mul(a: v128, b: v128): v128 {
  return i32x4.mul(a, b);
}

export function shr(x: v128, bits: i32): v128 {
  return i32x4.shr_s(x, bits);
}

export function or3(a: v128, b: v128, c: v128): v128 {
  return v128.or(v128.or(a, b), c);
}

export function xor3(a: v128, b: v128, c: v128): v128 {
  return v128.xor(v128.xor(a, b), c);
}

export function square(x: v128): v128 {
  return mul(x, x);
}

export function mulQ15(a: v128, b: v128): v128 {
  return add(mul(shr(a, 15), b), shr(mul(v128.and(a, i32x4.splat(0x7fff)), b), 15));
}

export function roundShift(x: v128, bits: i32): v128 {
  return shr(add(x, i32x4.splat(1 << (bits - 1))), bits);
}

export function clamp(x: v128, bound: v128): v128 {
  return i32x4.max_s(i32x4.min_s(x, bound), i32x4.neg(bound));
}

/** |x|, but 2³¹ − 1 for −2³¹. */
export function magnitude(x: v128): v128 {
  return i32x4.min_u(i32x4.abs(x), i32x4.splat(i32.MAX_VALUE));
}

/** Unsigned, because |−2³¹| is negative. */
export function exceeds(x: v128, bound: v128): v128 {
  return i32x4.gt_u(i32x4.abs(x), bound);
}

/** The larger of a magnitude so far, and that of `x`. Unsigned, as above. */
export function widest(soFar: v128, x: v128): v128 {
  return i32x4.max_u(soFar, i32x4.abs(x));
}
