// Where a stride's settings are among the words of `thrust`.

export const STRIDES = 3;
export const TICKS = 0,
  FALL = 1,
  DRAG = 4,
  SHIFT = 5,
  LIMIT_SQUARED = 6;

export function strideAt(peak: i32): i32 {
  return 3 + 7 * peak;
}
