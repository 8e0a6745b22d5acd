// Every quantity is a 32-bit integer, and every operation wraps as it does in WebAssembly and WGSL.
// Floats would not do: a GPU may fuse or reorder them, and two honest referees would disagree.

/** One metre of position: Q16. */
export const METRE = 1 << 16;
/** Velocity (per tick) and acceleration (per tick²) carry this many bits more than position. */
export const FINE_BITS = 8;
/** One metre per tick, or per tick²: Q24. */
export const FINE_METRE = METRE << FINE_BITS;
/** One, in a quaternion or a direction: Q15. */
export const UNIT = 1 << 15;
/** A spin of one radian per tick. Spin is kept as the half angle, in Q24. */
export const RADIAN = 1 << 23;
/** A drag that would take all of the velocity in one tick: Q18. */
export const FULL_DRAG = 1 << 18;

/** floor(a·b / 2¹⁵) with no 64-bit product. Exact for any `a` and |b| < 2¹⁶. */
export function mulQ15(a: number, b: number): number {
  return (Math.imul(a >> 15, b) + (Math.imul(a & 0x7fff, b) >> 15)) | 0;
}

/** x / 2^bits, to the nearest integer. */
export function roundShift(x: number, bits: number): number {
  return (x + (1 << (bits - 1))) >> bits;
}

/** `x`, held within ±bound. */
export function clamp(x: number, bound: number): number {
  return x > bound ? bound : x < -bound ? -bound | 0 : x;
}

export function exceeds(x: number, bound: number): boolean {
  return x > bound || x < -bound;
}

// The rest round towards zero, so that they give exactly opposite results on opposite inputs. That is
// what lets two bodies each work out their own half of a contact.

/** x / 2^bits. Negative `bits` scale up. */
export function shrink(x: number, bits: number): number {
  if (bits < 0) return x << -bits;
  return x < 0 ? -(-x >> bits) | 0 : x >> bits;
}

/** a·b / 2¹⁵, for |a| < 2³¹ and |b| < 2¹⁶. */
export function scaleQ15(a: number, b: number): number {
  const product = mulQ15(Math.abs(a), Math.abs(b));
  return a < 0 === b < 0 ? product : -product | 0;
}

/** floor(√x), for x from 0 to 2³¹. A double's root is exact enough, and IEEE 754 fixes its rounding. */
export function root(x: number): number {
  return Math.floor(Math.sqrt(x));
}

/** How many bits a positive x has above its lowest `bits`. Negative if it is shorter than that. */
export function bitsOver(x: number, bits: number): number {
  return 32 - Math.clz32(x) - bits;
}
