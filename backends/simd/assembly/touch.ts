// `touch` of games/race/physics/contact.ts. A body is two vectors: its place, with its radius in the fourth lane,
// and its motion, with its mass there. AssemblyScript cannot return a record without allocating it,
// so results are left in globals.
import { add, clamp, exceeds, FINE_BITS, mul, or3, shr, sub } from './fixed';
import { bitsOver, FINE_METRE, root, UNIT } from './scalar';
import { anyNegative, bitsOf, fourthOf, inner, shrink, xOf, yOf, zOf } from './vector';

const TOP_SPEED = 16 * FINE_METRE;
const OUT_OF_REACH = (1 << 29) + (1 << 22);
const LENGTH_BITS = 13;
const BISECTIONS = 12;

/** The result of the last `findTouch`. */
export let when = 0;
export let depth = 0;
/** The result of the last `takeBearing`. */
export let normal = i32x4.splat(0);
export let bearingSize = 0;
export let bearingShift = 0;

export function withinTopSpeed(motion: v128): v128 {
  return clamp(motion, i32x4.splat(TOP_SPEED));
}

export function stride(motion: v128): v128 {
  return shr(withinTopSpeed(motion), FINE_BITS);
}

export function takeBearing(towards: v128): void {
  bearingShift = bitsOver(bitsOf(i32x4.abs(towards)), 14);
  const scaled = shrink(towards, bearingShift);
  const size = root(inner(scaled, scaled));
  const long = i32x4.shl(scaled, 15);
  normal = i32x4(xOf(long) / size, yOf(long) / size, zOf(long) / size, 0);
  bearingSize = size;
}

function passes(apart: v128, closing: v128, reach: v128): bool {
  const end = add(apart, closing);
  return anyNegative(
    or3(
      exceeds(apart, i32x4.splat(OUT_OF_REACH)),
      i32x4.gt_s(i32x4.min_s(apart, end), reach),
      i32x4.lt_s(i32x4.max_s(apart, end), i32x4.neg(reach)),
    ),
  );
}

function at(start: v128, step: v128, moment: i32): v128 {
  return add(start, shrink(mul(step, i32x4.splat(moment)), 15));
}

function inside(apart: v128, reach: i32): bool {
  return inner(apart, apart) < reach * reach;
}

function shareOf(part: i32, whole: i32): i32 {
  if (part >= whole) return UNIT;
  const shift = max(0, bitsOver(whole, 16));
  return ((part >> shift) << 15) / (whole >> shift);
}

// The last two bodies for which `meets` was true, scaled down by `scale` bits. `within` is a moment
// at which they overlap.
let apart = i32x4.splat(0);
let closing = i32x4.splat(0);
let reach = 0;
let scale = 0;
let within = 0;

/** Whether they touch. Only `findTouch` works out when and where. */
export function meets(place: v128, motion: v128, otherPlace: v128, otherMotion: v128): bool {
  reach = fourthOf(place) + fourthOf(otherPlace);
  apart = sub(place, otherPlace);
  closing = sub(stride(motion), stride(otherMotion));
  if (passes(apart, closing, i32x4.splat(reach))) return false;

  const bits = reach | bitsOf(v128.or(i32x4.abs(apart), i32x4.abs(closing)));
  scale = max(0, bitsOver(bits, LENGTH_BITS));
  reach >>= scale;
  apart = shrink(apart, scale);
  closing = shrink(closing, scale);
  if (inside(apart, reach)) return true;
  const approach = -inner(apart, closing);
  if (approach <= 0) return false;
  within = shareOf(approach, inner(closing, closing));
  return inside(at(apart, closing, within), reach);
}

/** Finds when and where the two bodies touch. Call it straight after `meets` returns true. */
export function findTouch(side: i32): void {
  when = depth = 0;
  if (inside(apart, reach)) {
    const apartSquared = inner(apart, apart);
    depth = (reach - root(apartSquared)) << scale;
    takeBearing(apartSquared == 0 ? i32x4(side, 0, 0, 0) : apart);
    return;
  }
  for (let round = 0, after = within; round < BISECTIONS; round++) {
    const middle = (when + after) >> 1;
    const overlaps = inside(at(apart, closing, middle), reach);
    after = select(middle, after, overlaps);
    when = select(when, middle, overlaps);
  }
  takeBearing(at(apart, closing, when));
}
