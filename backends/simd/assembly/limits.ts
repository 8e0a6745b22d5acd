// Where the limits are among a kernel's words.

/** In every kernel. */
export const WALL = 0;

/** In `reach` and `replay`. */
export const GRAVITY = 3,
  DRAG = 6,
  TOP_SPEED = 7;

/** In `replay`. */
export const ENGINE = 8,
  BOW = 9,
  TOP_SPIN = 10;
