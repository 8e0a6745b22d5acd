// games/race/kernels/inputs.ts. Each tick needs the one before, so a thread takes a whole segment,
// and a vector's lanes are the three axes, or the quaternion as w, x, y, z.
import { add, clamp, exceeds, FINE_BITS, mul, mulQ15, roundShift, shr, sub } from './fixed';
import { BOW, DRAG, ENGINE, GRAVITY, TOP_SPEED, TOP_SPIN, WALL } from './limits';
import { findPush, kicks, shoves } from './neighbours';
import { limit, setting, settingsFrom, WORD_BYTES } from './piece';
import { DOWN, forbiddenBits, LEFT, MAIN, RIGHT, throttle, UP } from './ship';
import { cappedSquare } from './sphere';
import { excessOf, normalised } from './step';
import { anyNegative, bitsOf, fourthOf, parity, sumOf, xOf, yOf, zOf } from './vector';

/** A record's words, as backends/replays.ts writes them. */
const FIRST_TICK = 11,
  TICKS = 12,
  CHECKPOINT_TICKS = 13,
  TARGETS = 14,
  START = 15,
  END = 29,
  END_CONTROLS = 43,
  CHECKPOINTS = 44,
  VICINITY = 45,
  BOX_LOW = 50,
  BOX_HIGH = 53,
  CONTROLS = 56;
/** From START or END. */
const VELOCITY = 3,
  ORIENTATION = 6,
  SPIN = 10,
  SCORE = 12,
  SCORE_TICK = 13;

const TARGET_RADIUS = 8 << 16;
const COARSE_BITS = 10;
const DIGEST_BITS = 16;

let position = i32x4.splat(0);
let velocity = i32x4.splat(0);
let orientation = i32x4.splat(0);
/** Pitch and yaw, in the first two lanes. */
let spin = i32x4.splat(0);

function sumOfFour(a: v128): i32 {
  return sumOf(a) + fourthOf(a);
}

function scramble(value: i32): i32 {
  const spread = value * 0x2c1b3c6d;
  return spread ^ (spread >>> 15);
}

function legalState(): bool {
  const norm = sumOfFour(cappedSquare(shr(orientation, 1), 20_000));
  const beyond = v128.or(
    exceeds(position, settingsFrom(WALL)),
    exceeds(velocity, limit(TOP_SPEED)),
  );
  return !anyNegative(beyond) && abs(norm - (1 << 28)) <= 1 << 21;
}

function reaches(target: v128): bool {
  const way = sub(target, position);
  if (anyNegative(exceeds(way, i32x4.splat(TARGET_RADIUS)))) return false;
  const x = <i64>xOf(way);
  const y = <i64>yOf(way);
  const z = <i64>zOf(way);
  return x * x + y * y + z * z <= <i64>TARGET_RADIUS * TARGET_RADIUS;
}

function move(controls: v128): i32 {
  const w = xOf(orientation);
  const x = yOf(orientation);
  const y = zOf(orientation);
  const z = fourthOf(orientation);
  const nose = i32x4(
    (w * w + x * x - y * y - z * z) >> 15,
    (x * y + w * z) >> 14,
    (x * z - w * y) >> 14,
    0,
  );
  const thrust = shr(mul(limit(ENGINE), throttle(controls, MAIN)), 5);
  const coasted = sub(add(velocity, settingsFrom(GRAVITY)), shr(mulQ15(velocity, limit(DRAG)), 3));
  const flying = add(coasted, mulQ15(thrust, nose));
  const walls = settingsFrom(WALL);
  position = clamp(add(position, roundShift(flying, FINE_BITS)), walls);
  const atWall = i32x4.eq(i32x4.abs(position), walls);
  velocity = v128.bitselect(i32x4.neg(shr(flying, 1)), flying, atWall);
  return xOf(nose) ^ (yOf(nose) << 8) ^ (zOf(nose) << 16);
}

function turn(controls: v128): i32 {
  const down = sub(throttle(controls, DOWN), throttle(controls, UP));
  const left = sub(throttle(controls, LEFT), throttle(controls, RIGHT));
  const push = shr(mul(limit(BOW), i32x4.shuffle(down, left, 0, 4, 0, 4)), 5);
  spin = clamp(add(spin, push), limit(TOP_SPIN));

  const angles = roundShift(spin, 8);
  const pitch = xOf(angles);
  const yaw = yOf(angles);
  const q = orientation;
  const change = add(
    mul(i32x4.shuffle(q, q, 2, 3, 0, 1), i32x4(pitch, -pitch, pitch, pitch)),
    mul(i32x4.shuffle(q, q, 3, 2, 1, 0), i32x4(yaw, yaw, -yaw, yaw)),
  );
  const turned = add(q, mul(roundShift(change, 16), i32x4(-1, 1, 1, 1)));
  const norm = sumOfFour(mul(turned, turned));
  orientation = normalised(turned, excessOf(i32x4.splat(norm)));
  return norm;
}

function digestOfThree(digest: i32, a: v128): i32 {
  return scramble(scramble(scramble(digest + xOf(a)) + yOf(a)) + zOf(a));
}

function passes(checkpoint: i32): bool {
  let digest = digestOfThree(digestOfThree(digestOfThree(0, position), velocity), orientation);
  digest = scramble(scramble(scramble(digest + fourthOf(orientation)) + xOf(spin)) + yOf(spin));
  const apart = v128.xor(shr(position, COARSE_BITS), settingsFrom(checkpoint));
  return bitsOf(apart) == 0 && digest >>> (32 - DIGEST_BITS) == setting(checkpoint + 3);
}

function endsAsClaimed(): bool {
  const moved = v128.or(
    v128.xor(position, settingsFrom(END)),
    v128.xor(velocity, settingsFrom(END + VELOCITY)),
  );
  const turned = v128.any_true(v128.xor(orientation, settingsFrom(END + ORIENTATION)));
  const spun = xOf(spin) != setting(END + SPIN) || yOf(spin) != setting(END + SPIN + 1);
  return bitsOf(moved) == 0 && !turned && !spun;
}

function leftBox(): bool {
  const below = i32x4.lt_s(position, settingsFrom(BOX_LOW));
  return anyNegative(v128.or(below, i32x4.gt_s(position, settingsFrom(BOX_HIGH))));
}

/** Judges the record that is open, and writes its report at the word `at`. */
export function judgeRecord(at: i32, stamp: i32): void {
  const ticks = setting(TICKS);
  const every = setting(CHECKPOINT_TICKS);
  const checkpoints = CONTROLS + ticks;
  const course = checkpoints + 4 * setting(CHECKPOINTS);
  const targets = setting(TARGETS);
  position = settingsFrom(START);
  velocity = settingsFrom(START + VELOCITY);
  orientation = settingsFrom(START + ORIENTATION);
  spin = settingsFrom(START + SPIN);
  const legalStart = legalState();
  let reached = 0;
  let scoreTick = setting(START + SCORE_TICK);
  let firstBad = -1;
  let checksum = 0;
  let strayed = false;
  for (let i = 1; i <= ticks && firstBad < 0; i++) {
    const tick = setting(FIRST_TICK) + i - 1;
    if (targets > 0 && reaches(settingsFrom(course + 3 * (reached % targets)))) {
      reached++;
      scoreTick = tick;
    }
    if (setting(VICINITY) >= 0) {
      strayed = leftBox();
      if (strayed) break;
      findPush(position, velocity, tick, VICINITY, course + 3 * targets);
      position = add(position, shoves);
      velocity = add(velocity, kicks);
    }
    const controls = limit(CONTROLS + i - 1);
    const evidence = move(controls) ^ turn(controls);
    checksum += scramble((evidence ^ parity(position)) + i);

    let good = legalStart && !v128.any_true(forbiddenBits(controls));
    if (i == ticks) {
      const score = setting(START + SCORE) + reached;
      good = good && endsAsClaimed() && xOf(controls) == setting(END_CONTROLS);
      good = good && score == setting(END + SCORE) && scoreTick == setting(END + SCORE_TICK);
    } else if (i % every == 0) good = good && passes(checkpoints + 4 * (i / every - 1));
    if (!good) firstBad = i;
  }
  const report: usize = at * WORD_BYTES;
  v128.store(report, i32x4(firstBad, i32(strayed), 0, 0));
  store<i32>(report + 4 * WORD_BYTES, checksum);
  store<i32>(report + 5 * WORD_BYTES, stamp);
}
