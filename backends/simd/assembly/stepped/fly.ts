// `Replay.advance` of games/race/kernels/inputs.ts, for four segments at once.
import { mixed } from '../finding';
import {
  add,
  clamp,
  FINE_BITS,
  mul,
  mulQ15,
  or3,
  roundShift,
  shr,
  square,
  sub,
  widest,
  xor3,
} from '../fixed';
import { BOW, DRAG, ENGINE, GRAVITY, TOP_SPIN, WALL } from '../limits';
import { VECTOR_BYTES, WORD_BYTES } from '../piece';
import { evidence, excessOf, normalised } from '../step';
import {
  CHANGES,
  CHANGES_BYTES,
  CHECKSUM,
  COURSE,
  DYNAMICS,
  FIRST_TICK,
  JUDGED,
  MOST_THROTTLE,
  OPEN,
  ORIENTATION,
  POSITION,
  PUSH,
  RECORD,
  SCORE,
  SCORE_TICK,
  settingOf,
  SIGHT,
  SPIN,
  spread,
  TARGET,
  TARGETS,
  THROTTLES,
  THRUSTERS,
  vectorAt,
  VELOCITY,
  wordAt,
} from './memory';

const TARGET_RADIUS = 8 << 16;
const X = 0,
  Y = VECTOR_BYTES,
  Z = 2 * VECTOR_BYTES;

export function dynamic(scratch: usize, index: i32): v128 {
  return vectorAt(scratch, DYNAMICS + index * VECTOR_BYTES);
}

/** Looks up the target that the lane's score makes the next. */
export function aim(lane: usize): void {
  const setting = settingOf(wordAt(lane, RECORD));
  const targets = wordAt(setting, TARGETS);
  const next = targets > 0 ? <u32>wordAt(lane, SCORE) % targets : 0;
  spread(lane + TARGET, setting + (wordAt(setting, COURSE) + 3 * next) * WORD_BYTES);
  store<i32>(lane + SIGHT, targets > 0 ? TARGET_RADIUS + 1 : 0);
}

function wayOn(scratch: usize, axis: i32): v128 {
  return sub(vectorAt(scratch, TARGET + axis), vectorAt(scratch, POSITION + axis));
}

function squaredWayOn(lane: usize, axis: i32): i64 {
  const way = <i64>(wordAt(lane, TARGET + axis) - wordAt(lane, POSITION + axis));
  return way * way;
}

function score(scratch: usize, i: i32): void {
  const farthest = widest(
    widest(i32x4.abs(wayOn(scratch, X)), wayOn(scratch, Y)),
    wayOn(scratch, Z),
  );
  const inSight = v128.and(i32x4.lt_u(farthest, vectorAt(scratch, SIGHT)), vectorAt(scratch, OPEN));
  for (let near = i32x4.bitmask(inSight); near != 0; near &= near - 1) {
    const lane = scratch + ctz(near) * WORD_BYTES;
    const squared = squaredWayOn(lane, X) + squaredWayOn(lane, Y) + squaredWayOn(lane, Z);
    if (squared > <i64>TARGET_RADIUS * TARGET_RADIUS) continue;
    store<i32>(lane + SCORE, wordAt(lane, SCORE) + 1);
    store<i32>(lane + SCORE_TICK, wordAt(wordAt(lane, RECORD), FIRST_TICK) + i - 1);
    aim(lane);
  }
}

/** As if there were no wall. Returns the new position. */
function move(scratch: usize, axis: i32, kick: v128, drags: bool): v128 {
  const at = scratch + axis;
  const before = vectorAt(at, VELOCITY);
  let velocity = add(add(before, dynamic(at, GRAVITY)), kick);
  if (drags) velocity = sub(velocity, shr(mulQ15(before, dynamic(scratch, DRAG)), 3));
  const position = add(vectorAt(at, POSITION), roundShift(velocity, FINE_BITS));
  v128.store(at + POSITION, position);
  v128.store(at + VELOCITY, velocity);
  return position;
}

function atWall(at: usize, position: v128): v128 {
  return i32x4.ge_u(i32x4.abs(position), dynamic(at, WALL));
}

/** Returns the positions, folded for the checksum. */
function bounce(scratch: usize): v128 {
  let folded = i32x4.splat(0);
  for (let at = scratch; at < scratch + VELOCITY; at += VECTOR_BYTES) {
    const position = clamp(vectorAt(at, POSITION), dynamic(at, WALL));
    const velocity = vectorAt(at, VELOCITY);
    v128.store(at + POSITION, position);
    v128.store(
      at + VELOCITY,
      v128.bitselect(i32x4.neg(shr(velocity, 1)), velocity, atWall(at, position)),
    );
    folded = v128.xor(folded, position);
  }
  return folded;
}

/** Returns the half angle. */
function spinUp(scratch: usize, axis: i32, throttle: v128): v128 {
  const push = shr(mul(dynamic(scratch, BOW), throttle), 5);
  const spin = clamp(add(vectorAt(scratch, SPIN + axis), push), dynamic(scratch, TOP_SPIN));
  v128.store(scratch + SPIN + axis, spin);
  return roundShift(spin, 8);
}

/** Tick 0 is the start. */
export function changeThrottles(scratch: usize, i: i32): void {
  const at = scratch + i * THRUSTERS;
  const first = v128.load64_lane(at, v128.load64_zero(at, CHANGES), 1, CHANGES + CHANGES_BYTES);
  const third = v128.load64_zero(at, CHANGES + 2 * CHANGES_BYTES);
  const last = v128.load64_lane(at, third, 1, CHANGES + 3 * CHANGES_BYTES);
  const four = i32x4.shuffle(first, last, 0, 2, 4, 6);
  const fifth = i32x4.shuffle(first, last, 1, 3, 5, 7);
  v128.store(scratch + THROTTLES, i8x16.add(vectorAt(scratch, THROTTLES), four));
  v128.store(scratch + THROTTLES + Y, i8x16.add(vectorAt(scratch, THROTTLES + Y), fifth));
}

function byteOf(bytes: v128, index: i32): v128 {
  return v128.and(shr(bytes, 8 * index), i32x4.splat(63));
}

/** Flies tick `i`, counted from 1. With `pushed`, it first adds PUSH. */
export function flyTick(scratch: usize, i: i32, drags: bool, pushed: bool): void {
  score(scratch, i);
  for (let at = scratch; pushed && at < scratch + ORIENTATION; at += VECTOR_BYTES)
    v128.store(at, add(v128.load(at), vectorAt(at, PUSH)));

  changeThrottles(scratch, i);
  const four = vectorAt(scratch, THROTTLES);
  const fifth = v128.and(vectorAt(scratch, THROTTLES + Y), i32x4.splat(255));
  const main = byteOf(four, 0);
  const up = byteOf(four, 1);
  const down = byteOf(four, 2);
  const left = byteOf(four, 3);
  const most = i32x4.max_s(i32x4.max_s(i32x4.max_s(main, up), i32x4.max_s(down, left)), fifth);
  const open = vectorAt(scratch, OPEN);
  v128.store(scratch + OPEN, v128.andnot(open, i32x4.gt_s(most, vectorAt(scratch, MOST_THROTTLE))));
  v128.store(scratch + JUDGED, sub(vectorAt(scratch, JUDGED), open));
  const thrust = shr(mul(dynamic(scratch, ENGINE), main), 5);
  const pitch = spinUp(scratch, X, sub(down, up));
  const yaw = spinUp(scratch, Y, sub(left, byteOf(fifth, 0)));

  const qw = vectorAt(scratch, ORIENTATION);
  const qx = vectorAt(scratch, ORIENTATION + VECTOR_BYTES);
  const qy = vectorAt(scratch, ORIENTATION + 2 * VECTOR_BYTES);
  const qz = vectorAt(scratch, ORIENTATION + 3 * VECTOR_BYTES);
  const w = sub(qw, roundShift(add(mul(qy, pitch), mul(qz, yaw)), 16));
  const x = add(qx, roundShift(sub(mul(qy, yaw), mul(qz, pitch)), 16));
  const y = add(qy, roundShift(sub(mul(qw, pitch), mul(qx, yaw)), 16));
  const z = add(qz, roundShift(add(mul(qw, yaw), mul(qx, pitch)), 16));
  const norm = add(add(square(w), square(x)), add(square(y), square(z)));
  const excess = excessOf(norm);
  v128.store(scratch + ORIENTATION, normalised(w, excess));
  v128.store(scratch + ORIENTATION + VECTOR_BYTES, normalised(x, excess));
  v128.store(scratch + ORIENTATION + 2 * VECTOR_BYTES, normalised(y, excess));
  v128.store(scratch + ORIENTATION + 3 * VECTOR_BYTES, normalised(z, excess));

  // A difference of squares takes one product, and wraps to the same bits.
  const noseX = shr(add(mul(add(qw, qy), sub(qw, qy)), mul(add(qx, qz), sub(qx, qz))), 15);
  const noseY = shr(add(mul(qx, qy), mul(qw, qz)), 14);
  const noseZ = shr(sub(mul(qx, qz), mul(qw, qy)), 14);
  const worked = v128.xor(evidence(noseX, noseY, noseZ), norm);
  const px = move(scratch, X, mulQ15(thrust, noseX), drags);
  const py = move(scratch, Y, mulQ15(thrust, noseY), drags);
  const pz = move(scratch, Z, mulQ15(thrust, noseZ), drags);
  const walled = or3(atWall(scratch + X, px), atWall(scratch + Y, py), atWall(scratch + Z, pz));
  const folded = v128.any_true(v128.and(walled, open)) ? bounce(scratch) : xor3(px, py, pz);
  const sum = mixed(v128.xor(worked, folded), i32x4.splat(i));
  v128.store(scratch + CHECKSUM, add(vectorAt(scratch, CHECKSUM), v128.and(sum, open)));
}
