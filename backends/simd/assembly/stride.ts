// Where a stride's settings are among the words of `thrust`.

export const STRIDES = 3;
export const TICKS = 0,
  FALL = 1,
  DRAG = 4,
  SHIFT = 5,
  LIMIT_SQUARED = 6;

/** After the strides: each one's share of the declared pushes, as a plane for each axis. */
export const SCENE = 3 + 7 * STRIDES;

export function strideAt(peak: i32): i32 {
  return 3 + 7 * peak;
}
