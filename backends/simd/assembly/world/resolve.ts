// `pushesFrom` and `fly` of backends/world/reference.ts.
import { add, FINE_BITS, mulQ15, roundShift, shr, sub } from '../fixed';
import { LANES } from '../piece';
import { attraction, capSpeed, IMMOVABLE, kick, rebound, shove } from '../push';
import { PX, VX, X, Y, Z } from '../ship';
import { findTouch, meets, normal, stride } from '../touch';
import { fourthOf, xOf, yOf, zOf } from '../vector';
import { addTo, bodies, columnBytes, columnOf, count, fourAt, MASS, massOf } from './memory';
import {
  motionOf,
  pairs,
  placeOf,
  pushes,
  RADIUS,
  scratch,
  setFour,
  space,
  wordAt,
} from './memory';
import { DRAG, GRAVITY, PULLS, RESTITUTION, WALLS, WELLS } from './space';

function addPush(i: i32, field: i32, vector: v128): void {
  addTo(columnOf(pushes, field + X), i, xOf(vector));
  addTo(columnOf(pushes, field + Y), i, yOf(vector));
  addTo(columnOf(pushes, field + Z), i, zOf(vector));
}

function meet(i: i32, motion: v128, other: v128, away: v128, crowd: i32): void {
  if (fourthOf(motion) == IMMOVABLE) return;
  rebound(motion, other, away, crowd, wordAt(space, RESTITUTION));
  addPush(i, PX, shove);
  addPush(i, VX, kick);
}

function collide(words: i32): void {
  memory.fill(scratch, 0, columnBytes);
  for (let at = 0; at < words; at++) {
    const i = wordAt(pairs, at);
    addTo(scratch, i, i32(massOf(i) != IMMOVABLE));
  }
  for (let at = 0; at < words; at += 2) {
    const i = wordAt(pairs, at);
    const j = wordAt(pairs, at + 1);
    const lower = motionOf(i);
    const higher = motionOf(j);
    if (!meets(placeOf(i), lower, placeOf(j), higher)) unreachable();
    findTouch(-1);
    const crowd = max(wordAt(scratch, i), wordAt(scratch, j));
    meet(i, lower, higher, normal, crowd);
    meet(j, higher, lower, i32x4.neg(normal), crowd);
  }
}

function pullTo(well: v128, pull: i32): void {
  for (let i = 0; i < count; i++)
    if (massOf(i) != IMMOVABLE) addPush(i, VX, attraction(placeOf(i), well, pull));
}

/** Four bodies at a time. A wall is negative for a body too large for the arena. */
function flyAlong(axis: i32): void {
  const positions = columnOf(bodies, PX + axis);
  const velocities = columnOf(bodies, VX + axis);
  const shoves = columnOf(pushes, PX + axis);
  const kicks = columnOf(pushes, VX + axis);
  const masses = columnOf(bodies, MASS);
  const radii = columnOf(bodies, RADIUS);
  const gravity = i32x4.splat(wordAt(space, GRAVITY + axis));
  const drag = i32x4.splat(wordAt(space, DRAG));
  const wall = i32x4.splat(wordAt(space, WALLS + axis));
  for (let i = 0; i < count; i += LANES) {
    const fixed = i32x4.eq(fourAt(masses, i), i32x4.splat(IMMOVABLE));
    const place = fourAt(positions, i);
    const motion = fourAt(velocities, i);
    const capped = v128.andnot(capSpeed(fourAt(kicks, i), motion), fixed);
    const kicked = add(motion, capped);
    const velocity = sub(add(kicked, gravity), shr(mulQ15(kicked, drag), 3));
    const high = sub(wall, fourAt(radii, i));
    const low = i32x4.neg(high);
    const free = add(add(place, fourAt(shoves, i)), roundShift(velocity, FINE_BITS));
    const position = v128.bitselect(high, i32x4.max_s(free, low), i32x4.gt_s(free, high));
    const atWall = v128.or(i32x4.eq(position, high), i32x4.eq(position, low));
    const bounced = v128.bitselect(i32x4.neg(shr(velocity, 1)), velocity, atWall);
    setFour(kicks, i, capped);
    setFour(positions, i, v128.bitselect(add(place, stride(motion)), position, fixed));
    setFour(velocities, i, v128.bitselect(motion, bounced, fixed));
  }
}

export function resolve(pairCount: i32): void {
  memory.fill(pushes, 0, 6 * columnBytes);
  collide(2 * pairCount);
  for (let well = 0; well < wordAt(space, WELLS); well++)
    pullTo(placeOf(well), wordAt(space, PULLS + well));
  for (let axis = X; axis <= Z; axis++) flyAlong(axis);
}
