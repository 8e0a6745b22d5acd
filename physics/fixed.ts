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
