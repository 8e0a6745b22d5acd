// `pushOn` of games/race/physics/push.ts, among the passages that are in the kernel's words.
import { add, mul, sub } from './fixed';
import { setting, settingsFrom } from './piece';
import { attraction, capSpeed, cutTo, kick, rebound, shove } from './push';
import { findTouch, meets, normal, stride } from './touch';
import { parity, withFourth } from './vector';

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
const CITED = 0;

/** The words that describe the mover, from the first. */
const PASSAGES = 0,
  HULL_RADIUS = 1,
  HULL_MASS = 2,
  RESTITUTION = 3,
  CITED_KICK_CAP = 4;

/** The result of the last `findPush`: for a position, and for a velocity. */
export let shoves = i32x4.splat(0);
export let kicks = i32x4.splat(0);
export let touched = 0;
/** A sum over where each neighbour was. */
export let whereabouts = 0;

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

/** `mover` and `passages` are indices among the kernel's words. */
export function findPush(position: v128, velocity: v128, i: i32, mover: i32, passages: i32): void {
  const place = withFourth(position, setting(mover + HULL_RADIUS));
  const motion = withFourth(velocity, setting(mover + HULL_MASS));
  const end = passages + setting(mover + PASSAGES) * PASSAGE_WORDS;
  let citedKicks = i32x4.splat(0);
  let cited = 0;
  shoves = kicks = citedKicks;
  touched = whereabouts = 0;
  for (let passage = passages; passage < end; passage += PASSAGE_WORDS) {
    if (!present(passage, i)) continue;
    const other = placeOf(passage, i);
    const pull = setting(passage + PULL);
    if (pull != 0) kicks = add(kicks, attraction(place, other, pull));
    whereabouts += parity(sub(place, other));
    if (!meets(place, motion, other, motionOf(passage))) continue;
    touched++;
    if (setting(passage + CROWD) == CITED) cited++;
  }
  // Each rebound depends on the number of contacts, and there is no memory to list them in.
  for (let passage = passages; touched > 0 && passage < end; passage += PASSAGE_WORDS) {
    const other = motionOf(passage);
    if (!present(passage, i) || !meets(place, motion, placeOf(passage, i), other)) continue;
    findTouch(setting(passage + SIDE));
    const crowd = setting(passage + CROWD);
    const among = crowd == CITED ? cited : max(touched - cited, crowd);
    rebound(motion, other, normal, among, setting(mover + RESTITUTION));
    if (crowd == CITED) citedKicks = add(citedKicks, kick);
    else {
      shoves = add(shoves, shove);
      kicks = add(kicks, kick);
    }
  }
  kicks = capSpeed(add(kicks, cutTo(citedKicks, setting(mover + CITED_KICK_CAP))), motion);
}
