// games/race/kernels/contact.ts, one sample at a time.
import { mix, noteBad, notePeak } from './finding';
import { magnitude, sub } from './fixed';
import { findPush, kicks, shoves, touched, whereabouts } from './neighbours';
import { samplesAt, setting } from './piece';
import { hasScene, inPlane } from './scene';
import { field, PX, VX, X, Y, Z } from './ship';
import { largestOf, parity, xOf } from './vector';

const MOVER = 0,
  SCENE = 5;
const PUSH_PLANES = 6;

function sampled(i: i32, plane: i32): v128 {
  const ship = samplesAt(i);
  return i32x4(
    xOf(field(ship, plane + X)),
    xOf(field(ship, plane + Y)),
    xOf(field(ship, plane + Z)),
    0,
  );
}

/** The largest error in a component of what is declared. */
function errorIn(i: i32, plane: i32, due: v128): i32 {
  const x = setting(inPlane(SCENE, plane + X, i));
  const y = setting(inPlane(SCENE, plane + Y, i));
  const z = setting(inPlane(SCENE, plane + Z, i));
  return largestOf(magnitude(sub(due, i32x4(x, y, z, 0))));
}

function judgeSample(i: i32): void {
  findPush(sampled(i - 1, PX), sampled(i - 1, VX), i, MOVER, inPlane(SCENE, PUSH_PLANES, 0));
  const position = errorIn(i, PX, shoves);
  const velocity = errorIn(i, VX, kicks);
  const live = i32x4(-1, 0, 0, 0);
  notePeak(0, i32x4.splat(position));
  notePeak(1, i32x4.splat(velocity));
  notePeak(2, i32x4.splat(touched));
  mix(i32x4.splat(whereabouts + parity(v128.xor(shoves, kicks))), i, live);
  if ((position | velocity) != 0) noteBad(live, i, live);
}

export function judgeContact(from: i32, end: i32): void {
  if (!hasScene(SCENE)) return;
  for (let i = from; i < end; i++) judgeSample(i);
}
