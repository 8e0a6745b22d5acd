// games/race/kernels/replay.ts in SIMD. Even without its fast path, it is 2.2 times as fast as `js`
// (docs/performance.md has the measurement). Each step starts from a claimed sample, so the four lanes
// are independent.
import { mix, noteBad, notePeak } from './finding';
import { add, magnitude, mul, mulQ15, roundShift, shr, square, sub } from './fixed';
import { illegal } from './legal';
import { before, LANES, samplesAt } from './piece';
import { tryFastReplay } from './replay-fast';
import { flownFrom, hasScene } from './scene';
import { CONTROLS, field, forbiddenBits, PITCH_SPIN, PX, QW, QX, QY, QZ, VX } from './ship';
import { X, Y, YAW_SPIN, Z } from './ship';
import { atWall, coast, evidence, excessOf, normalised, pitchSpin } from './step';
import { thrustOf, travel, yawSpin } from './step';

const SCENE = 11;

export function judgeReplay(from: i32, end: i32): void {
  const fastEnd = from + ((end - from) & -LANES);
  const rest = fastEnd > from && !hasScene(SCENE) && tryFastReplay(from, fastEnd) ? fastEnd : from;
  for (let i = rest; i < end; i += LANES) {
    const live = before(end, i);
    const controls = field(samplesAt(i), CONTROLS);
    mix(v128.xor(move(i, controls, live), turn(i, controls, live)), i, live);
    const pastFull = i32x4.ne(forbiddenBits(controls), i32x4.splat(0));
    noteBad(v128.or(pastFull, illegal(samplesAt(i))), i, live);
  }
}

/** Compares a field of samples i to i + 3 with the value that the rules give. */
function expect(i: i32, plane: i32, due: v128, live: v128): void {
  const gap = v128.and(magnitude(sub(due, field(samplesAt(i), plane))), live);
  notePeak(min(plane / 3, 2), gap);
  noteBad(i32x4.ne(gap, i32x4.splat(0)), i, live);
}

function moveAlong(i: i32, axis: i32, thrust: v128, live: v128): void {
  const pushed = hasScene(SCENE);
  const velocity = add(coast(flownFrom(i, VX + axis, SCENE, pushed), axis), thrust);
  const position = travel(flownFrom(i, PX + axis, SCENE, pushed), velocity, axis);
  const bounced = v128.bitselect(i32x4.neg(shr(velocity, 1)), velocity, atWall(position, axis));
  expect(i, PX + axis, position, live);
  expect(i, VX + axis, bounced, live);
}

function move(i: i32, controls: v128, live: v128): v128 {
  const ships = samplesAt(i - 1);
  const qw = field(ships, QW);
  const qx = field(ships, QX);
  const qy = field(ships, QY);
  const qz = field(ships, QZ);
  const noseX = shr(sub(add(square(qw), square(qx)), add(square(qy), square(qz))), 15);
  const noseY = shr(add(mul(qx, qy), mul(qw, qz)), 14);
  const noseZ = shr(sub(mul(qx, qz), mul(qw, qy)), 14);
  const thrust = thrustOf(controls);
  moveAlong(i, X, mulQ15(thrust, noseX), live);
  moveAlong(i, Y, mulQ15(thrust, noseY), live);
  moveAlong(i, Z, mulQ15(thrust, noseZ), live);
  return evidence(noseX, noseY, noseZ);
}

/** Returns the half angle, in Q16. */
function expectSpin(i: i32, plane: i32, spin: v128, live: v128): v128 {
  expect(i, plane, spin, live);
  return roundShift(spin, 8);
}

function turn(i: i32, controls: v128, live: v128): v128 {
  const ships = samplesAt(i - 1);
  const pitch = expectSpin(i, PITCH_SPIN, pitchSpin(ships, controls), live);
  const yaw = expectSpin(i, YAW_SPIN, yawSpin(ships, controls), live);
  const qw = field(ships, QW);
  const qx = field(ships, QX);
  const qy = field(ships, QY);
  const qz = field(ships, QZ);
  const w = sub(qw, roundShift(add(mul(qy, pitch), mul(qz, yaw)), 16));
  const x = add(qx, roundShift(sub(mul(qy, yaw), mul(qz, pitch)), 16));
  const y = add(qy, roundShift(sub(mul(qw, pitch), mul(qx, yaw)), 16));
  const z = add(qz, roundShift(add(mul(qw, yaw), mul(qx, pitch)), 16));

  const norm = add(add(square(w), square(x)), add(square(y), square(z)));
  const excess = excessOf(norm);
  expect(i, QW, normalised(w, excess), live);
  expect(i, QX, normalised(x, excess), live);
  expect(i, QY, normalised(y, excess), live);
  expect(i, QZ, normalised(z, excess), live);
  return norm;
}
