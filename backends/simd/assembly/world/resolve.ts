// `pushesFrom` and `fly` of backends/world/reference.ts. A body's record sums its shoves and its kicks,
// and counts its contacts in the fourth lane of the shoves.
import { add, FINE_BITS, mulQ15, roundShift, shr, sub } from '../fixed';
import { VECTOR_BYTES, WORD_BYTES } from '../piece';
import { attraction, capSpeed, IMMOVABLE, kick, rebound, shove } from '../push';
import { PX, VX } from '../ship';
import { findTouch, meets, normal, stride } from '../touch';
import { fourthOf } from '../vector';
import { bodies, count, gather, massOf, motionOf, pairs, placeOf, pushes } from './memory';
import { RECORD_BYTES, records, scatter, setWord, space, wordAt } from './memory';
import { DRAG, GRAVITY, PULLS, RESTITUTION, WALLS, WELLS } from './space';

const CROWD = 3;

function sumsOf(i: i32): usize {
  return records + i * RECORD_BYTES;
}

function meet(i: i32, j: i32, away: v128): void {
  if (massOf(i) == IMMOVABLE) return;
  const sums = sumsOf(i);
  const crowd = max(wordAt(sums, CROWD), wordAt(sumsOf(j), CROWD));
  rebound(motionOf(i), motionOf(j), away, crowd, wordAt(space, RESTITUTION));
  v128.store(sums, add(v128.load(sums), shove));
  v128.store(sums, add(v128.load(sums, VECTOR_BYTES), kick), VECTOR_BYTES);
}

function collide(words: i32): void {
  for (let at = 0; at < words; at++) {
    const i = wordAt(pairs, at);
    setWord(sumsOf(i), CROWD, wordAt(sumsOf(i), CROWD) + i32(massOf(i) != IMMOVABLE));
  }
  for (let at = 0; at < words; at += 2) {
    const i = wordAt(pairs, at);
    const j = wordAt(pairs, at + 1);
    if (!meets(placeOf(i), motionOf(i), placeOf(j), motionOf(j))) unreachable();
    findTouch(-1);
    meet(i, j, normal);
    meet(j, i, i32x4.neg(normal));
  }
}

/** `place` and `motion` have had their push. A wall is negative for a body too large for the arena. */
function fly(i: i32, place: v128, motion: v128): void {
  const dragged = shr(mulQ15(motion, i32x4.splat(wordAt(space, DRAG))), 3);
  const velocity = sub(add(motion, v128.load(space, GRAVITY * WORD_BYTES)), dragged);
  const high = sub(v128.load(space, WALLS * WORD_BYTES), i32x4.splat(fourthOf(placeOf(i))));
  const low = i32x4.neg(high);
  const free = add(place, roundShift(velocity, FINE_BITS));
  const position = v128.bitselect(high, i32x4.max_s(free, low), i32x4.gt_s(free, high));
  const atWall = v128.or(i32x4.eq(position, high), i32x4.eq(position, low));
  scatter(bodies, PX, i, position);
  scatter(bodies, VX, i, v128.bitselect(i32x4.neg(shr(velocity, 1)), velocity, atWall));
}

export function resolve(pairCount: i32): void {
  for (let i = 0; i < count; i++) gather(i);
  memory.fill(records, 0, count * RECORD_BYTES);
  collide(2 * pairCount);
  const wells = wordAt(space, WELLS);
  for (let i = 0; i < count; i++) {
    const place = placeOf(i);
    const motion = motionOf(i);
    const shoves = v128.load(sumsOf(i));
    let kicks = v128.load(sumsOf(i), VECTOR_BYTES);
    if (fourthOf(motion) == IMMOVABLE) scatter(bodies, PX, i, add(place, stride(motion)));
    else {
      for (let well = 0; well < wells; well++)
        kicks = add(kicks, attraction(place, placeOf(well), wordAt(space, PULLS + well)));
      kicks = capSpeed(kicks, motion);
      fly(i, add(place, shoves), add(motion, kicks));
    }
    scatter(pushes, PX, i, shoves);
    scatter(pushes, VX, i, kicks);
  }
}
