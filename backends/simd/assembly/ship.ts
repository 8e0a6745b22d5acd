// games/race/physics/ship.ts. Four consecutive samples are named by the address of the first one's px.
import { shr } from './fixed';
import { SPACING, WORD_BYTES } from './piece';

export const PX = 0,
  VX = 3,
  QW = 6,
  QX = 7,
  QY = 8,
  QZ = 9,
  PITCH_SPIN = 10,
  YAW_SPIN = 11,
  CONTROLS = 12;

/** Add one to PX, VX or a limit's x to get that axis. */
export const X = 0,
  Y = 1,
  Z = 2;

export const MAIN = 0,
  UP = 1,
  DOWN = 2,
  LEFT = 3,
  RIGHT = 4;

const PLANE_BYTES = SPACING * WORD_BYTES;
const THROTTLE_BITS = 6;
/** The lowest bit of each throttle. */
const ONES = 0b000001_000001_000001_000001_000001;

/**
 * One field of four ships. An offset is part of the instruction only if it is written as a constant,
 * and the switch is gone once this is inlined.
 */
export function field(ships: usize, plane: i32): v128 {
  // prettier-ignore
  switch (plane) {
    case 0: return v128.load(ships, 0 * PLANE_BYTES);
    case 1: return v128.load(ships, 1 * PLANE_BYTES);
    case 2: return v128.load(ships, 2 * PLANE_BYTES);
    case 3: return v128.load(ships, 3 * PLANE_BYTES);
    case 4: return v128.load(ships, 4 * PLANE_BYTES);
    case 5: return v128.load(ships, 5 * PLANE_BYTES);
    case 6: return v128.load(ships, 6 * PLANE_BYTES);
    case 7: return v128.load(ships, 7 * PLANE_BYTES);
    case 8: return v128.load(ships, 8 * PLANE_BYTES);
    case 9: return v128.load(ships, 9 * PLANE_BYTES);
    case 10: return v128.load(ships, 10 * PLANE_BYTES);
    case 11: return v128.load(ships, 11 * PLANE_BYTES);
    default: return v128.load(ships, 12 * PLANE_BYTES);
  }
}

export function throttle(controls: v128, thruster: i32): v128 {
  return v128.and(shr(controls, thruster * THROTTLE_BITS), i32x4.splat((1 << THROTTLE_BITS) - 1));
}

/** A throttle is past 32 when its top bit is set and adding 31 to its other bits carries into it. */
export function forbiddenBits(controls: v128): v128 {
  const low = i32x4.splat(31 * ONES);
  const carries = v128.and(i32x4.add(v128.and(controls, low), low), i32x4.splat(32 * ONES));
  const forbidden = v128.or(carries, i32x4.splat(-1 << (5 * THROTTLE_BITS)));
  return v128.and(controls, forbidden);
}
