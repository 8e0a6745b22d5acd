// Where the limits are among a kernel's words.

// In every kernel.
const WALLS = 0;

// In `reach` and `replay`.
const GRAVITY = 3;
const DRAG = 6;
const TOP_SPEED = 7;

// In `replay`.
const ENGINE = 8;
const BOW = 9;
const TOP_SPIN = 10;
