// physics/ship.ts. Four consecutive samples are named by the address of the first one's px.
import { shr } from './fixed';
import { planeBytes } from './piece';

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

const THROTTLE_BITS = 6;
/** The lowest bit of each throttle. */
const ONES = 0b000001_000001_000001_000001_000001;

export function field(ships: usize, plane: i32): v128 {
  return v128.load(ships + plane * planeBytes);
}

export function throttle(controls: v128, thruster: i32): v128 {
  return v128.and(shr(controls, thruster * THROTTLE_BITS), i32x4.splat((1 << THROTTLE_BITS) - 1));
}

/** A throttle is past 32 when its top bit is set and adding 31 to its other bits carries into it. */
export function illegalControls(controls: v128): v128 {
  const low = i32x4.splat(31 * ONES);
  const carries = v128.and(i32x4.add(v128.and(controls, low), low), i32x4.splat(32 * ONES));
  const forbidden = v128.or(carries, i32x4.splat(-1 << (5 * THROTTLE_BITS)));
  return i32x4.ne(v128.and(controls, forbidden), i32x4.splat(0));
}
