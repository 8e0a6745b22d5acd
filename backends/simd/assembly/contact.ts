// games/race/kernels/contact.ts, one sample at a time.
import { mix, noteBad, notePeak } from './finding';
import { add, magnitude, mul, sub } from './fixed';
import { samplesAt, setting, settingsFrom } from './piece';
import { attraction, capSpeed, kick, rebound, shove } from './push';
import { hasScene, inPlane } from './scene';
import { field, PX, VX, X, Y, Z } from './ship';
import { findTouch, meets, normal, stride } from './touch';
import { largestOf, withFourth, xOf, yOf, zOf } from './vector';

const HULL_RADIUS = 0,
  HULL_MASS = 1,
  RESTITUTION = 2,
  PASSAGES = 3,
  SCENE = 4;
const PUSH_PLANES = 6;

/** PASSAGE_FIELDS of games/race/physics/scene.ts. */
const FIRST = 0,
  LAST = 1,
  POSITION = 2,
  VELOCITY = 5,
  RADIUS = 8,
  MASS = 9,
  CROWD = 10,
  SIDE = 11,
  PULL = 12,
  PASSAGE_WORDS = 13;

function present(passage: i32, i: i32): bool {
  return setting(passage + FIRST) <= i && i <= setting(passage + LAST);
}

function motionOf(passage: i32): v128 {
  return withFourth(settingsFrom(passage + VELOCITY), setting(passage + MASS));
}

function placeOf(passage: i32, i: i32): v128 {
  const way = mul(stride(motionOf(passage)), i32x4.splat(i - setting(passage + FIRST)));
  return withFourth(add(settingsFrom(passage + POSITION), way), setting(passage + RADIUS));
}

function sampled(i: i32, plane: i32, fourth: i32): v128 {
  const ship = samplesAt(i);
  return i32x4(
    xOf(field(ship, plane + X)),
    xOf(field(ship, plane + Y)),
    xOf(field(ship, plane + Z)),
    fourth,
  );
}

/** The largest error in a component of what is declared. */
function errorIn(i: i32, plane: i32, due: v128): i32 {
  const x = setting(inPlane(SCENE, plane + X, i));
  const y = setting(inPlane(SCENE, plane + Y, i));
  const z = setting(inPlane(SCENE, plane + Z, i));
  return largestOf(magnitude(sub(due, i32x4(x, y, z, 0))));
}

function parity(a: v128): i32 {
  return xOf(a) ^ yOf(a) ^ zOf(a);
}

function judgeSample(i: i32, passages: i32, end: i32): void {
  const place = sampled(i - 1, PX, setting(HULL_RADIUS));
  const motion = sampled(i - 1, VX, setting(HULL_MASS));
  let shoves = i32x4.splat(0);
  let kicks = shoves;
  let evidence = 0;
  let touched = 0;
  for (let passage = passages; passage < end; passage += PASSAGE_WORDS) {
    if (!present(passage, i)) continue;
    const other = placeOf(passage, i);
    const pull = setting(passage + PULL);
    if (pull != 0) kicks = add(kicks, attraction(place, other, pull));
    if (meets(place, motion, other, motionOf(passage))) touched++;
    evidence += parity(sub(place, other));
  }
  // Each rebound depends on the number of contacts, and there is no memory to list them in.
  for (let passage = passages; touched > 0 && passage < end; passage += PASSAGE_WORDS) {
    const other = motionOf(passage);
    if (!present(passage, i) || !meets(place, motion, placeOf(passage, i), other)) continue;
    findTouch(setting(passage + SIDE));
    rebound(motion, other, normal, max(touched, setting(passage + CROWD)), setting(RESTITUTION));
    shoves = add(shoves, shove);
    kicks = add(kicks, kick);
  }
  kicks = capSpeed(kicks, motion);

  const position = errorIn(i, PX, shoves);
  const velocity = errorIn(i, VX, kicks);
  const live = i32x4(-1, 0, 0, 0);
  notePeak(0, i32x4.splat(position));
  notePeak(1, i32x4.splat(velocity));
  notePeak(2, i32x4.splat(touched));
  mix(i32x4.splat(evidence + parity(v128.xor(shoves, kicks))), i, live);
  if ((position | velocity) != 0) noteBad(live, i, live);
}

export function judgeContact(from: i32, end: i32): void {
  if (!hasScene(SCENE)) return;
  const passages = inPlane(SCENE, PUSH_PLANES, 0);
  for (let i = from; i < end; i++)
    judgeSample(i, passages, passages + setting(PASSAGES) * PASSAGE_WORDS);
}
