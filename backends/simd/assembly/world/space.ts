// Where a Space's settings are, in words.

export const GRAVITY = 0,
  DRAG = 3,
  WALLS = 4,
  RESTITUTION = 7,
  MUTUAL = 8,
  WELLS = 9,
  PULLS = 10;
