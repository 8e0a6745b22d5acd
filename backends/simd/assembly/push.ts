// `rebound` of games/race/physics/contact.ts, games/race/physics/well.ts and `capSpeed`, on bodies as touch.ts has them.
import { add, clamp, FINE_BITS, mul, sub } from './fixed';
import { bitsOver, FINE_METRE, METRE, timesQ15 } from './scalar';
import {
  bearingShift,
  bearingSize,
  depth,
  normal,
  takeBearing,
  when,
  withinTopSpeed,
} from './touch';
import { bitsOf, fourthOf, scaleQ15, shrink, sumOf, xOf } from './vector';

export const IMMOVABLE = 0;
const SPEED_CAP = 13 * FINE_METRE;
const MOST_SEPARATION = 4 * METRE;
const MAX_CROWD = 1 << 16;

/** What the last rebound adds to a position, and to a velocity. */
export let shove = i32x4.splat(0);
export let kick = i32x4.splat(0);

/** For the last touch. `away` is its normal, from the other's centre to one's own. */
export function rebound(motion: v128, other: v128, away: v128, crowd: i32, restitution: i32): void {
  const fixed = fourthOf(other) == IMMOVABLE;
  const share = fixed ? 1 : fourthOf(other);
  const total = fixed ? 1 : fourthOf(motion) + share;
  const among = min(crowd, MAX_CROWD);
  const closing = max(0, sumOf(scaleQ15(sub(withinTopSpeed(other), withinTopSpeed(motion)), away)));
  const impulse = (closing + timesQ15(closing, restitution)) / (total * among);
  const parting = timesQ15(min(depth >> 1, MOST_SEPARATION), (share << 15) / total) / among;
  kick = mul(scaleQ15(i32x4.splat(impulse), away), i32x4.splat(share));
  const early = shrink(scaleQ15(kick, i32x4.splat(when)), FINE_BITS);
  shove = sub(scaleQ15(i32x4.splat(parting), away), early);
}

/** What a well adds to a velocity. */
export function attraction(place: v128, well: v128, pull: i32): v128 {
  const towards = clamp(sub(well, place), i32x4.splat(i32.MAX_VALUE));
  if (bitsOf(towards) == 0) return i32x4.splat(0);
  takeBearing(towards);
  const radiusShift = bitsOver(fourthOf(well), 14);
  const ratio = (fourthOf(shrink(well, radiusShift)) << 14) / bearingSize;
  const further = bearingShift - radiusShift;
  const squared = timesQ15(timesQ15(pull << 4, ratio), ratio);
  const strength = further < -1 ? pull : min(pull, squared >> min(31, 2 * further + 2));
  return scaleQ15(i32x4.splat(strength), normal);
}

/** `kicks`, no longer than `most`. */
export function cutTo(kicks: v128, most: i32): v128 {
  if (bitsOf(kicks) == 0) return kicks;
  takeBearing(kicks);
  const length = xOf(shrink(i32x4.splat(bearingSize), -bearingShift));
  return length >= most ? scaleQ15(i32x4.splat(most), normal) : kicks;
}

export function capSpeed(kicks: v128, motion: v128): v128 {
  return sub(clamp(add(motion, kicks), i32x4.splat(SPEED_CAP)), motion);
}
