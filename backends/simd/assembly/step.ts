// physics/step.ts.
import { add, clamp, FINE_BITS, mul, mulQ15, roundShift, shr, square, sub, xor3 } from './fixed';
import { BOW, DRAG, ENGINE, GRAVITY, TOP_SPIN, WALL } from './limits';
import { limit } from './piece';
import { CONTROLS, field, PITCH_SPIN, PX, QW, QX, QY, QZ, VX, X, Y, YAW_SPIN, Z } from './ship';
import { DOWN, LEFT, MAIN, RIGHT, throttle, UP } from './ship';

/** AssemblyScript cannot return a record without allocating it, so `step` leaves its ships here. */
const stepped = memory.data(CONTROLS * sizeof<v128>(), 16);

/** A field of the ships that the last `step` gave. */
export function due(plane: i32): v128 {
  return v128.load(stepped + plane * sizeof<v128>());
}

function setDue(plane: i32, value: v128): void {
  v128.store(stepped + plane * sizeof<v128>(), value);
}

/** Returns the evidence of the work. */
export function step(ships: usize, controls: v128): v128 {
  return v128.xor(move(ships, controls), turn(ships, controls));
}

export function coast(ships: usize, axis: i32): v128 {
  const velocity = field(ships, VX + axis);
  return sub(add(velocity, limit(GRAVITY + axis)), shr(mulQ15(velocity, limit(DRAG)), 3));
}

export function travel(ships: usize, velocity: v128, axis: i32): v128 {
  return clamp(add(field(ships, PX + axis), roundShift(velocity, FINE_BITS)), limit(WALL + axis));
}

export function atWall(position: v128, axis: i32): v128 {
  return i32x4.eq(i32x4.abs(position), limit(WALL + axis));
}

function moveAlong(axis: i32, ships: usize, push: v128): void {
  const velocity = add(coast(ships, axis), push);
  const position = travel(ships, velocity, axis);
  setDue(PX + axis, position);
  setDue(VX + axis, v128.bitselect(i32x4.neg(shr(velocity, 1)), velocity, atWall(position, axis)));
}

function move(ships: usize, controls: v128): v128 {
  const qw = field(ships, QW);
  const qx = field(ships, QX);
  const qy = field(ships, QY);
  const qz = field(ships, QZ);
  const noseX = shr(sub(add(square(qw), square(qx)), add(square(qy), square(qz))), 15);
  const noseY = shr(add(mul(qx, qy), mul(qw, qz)), 14);
  const noseZ = shr(sub(mul(qx, qz), mul(qw, qy)), 14);
  const thrust = shr(mul(limit(ENGINE), throttle(controls, MAIN)), 5);
  moveAlong(X, ships, mulQ15(thrust, noseX));
  moveAlong(Y, ships, mulQ15(thrust, noseY));
  moveAlong(Z, ships, mulQ15(thrust, noseZ));
  return xor3(noseX, i32x4.shl(noseY, 8), i32x4.shl(noseZ, 16));
}

/** Returns the half angle of the new spin, in Q16. */
function spinUp(plane: i32, ships: usize, netThrottle: v128): v128 {
  const spin = clamp(
    add(field(ships, plane), shr(mul(limit(BOW), netThrottle), 5)),
    limit(TOP_SPIN),
  );
  setDue(plane, spin);
  return roundShift(spin, 8);
}

function turn(ships: usize, controls: v128): v128 {
  const pitch = spinUp(PITCH_SPIN, ships, sub(throttle(controls, DOWN), throttle(controls, UP)));
  const yaw = spinUp(YAW_SPIN, ships, sub(throttle(controls, LEFT), throttle(controls, RIGHT)));
  const qw = field(ships, QW);
  const qx = field(ships, QX);
  const qy = field(ships, QY);
  const qz = field(ships, QZ);
  const w = sub(qw, roundShift(add(mul(qy, pitch), mul(qz, yaw)), 16));
  const x = add(qx, roundShift(sub(mul(qy, yaw), mul(qz, pitch)), 16));
  const y = add(qy, roundShift(sub(mul(qw, pitch), mul(qx, yaw)), 16));
  const z = add(qz, roundShift(add(mul(qw, yaw), mul(qx, pitch)), 16));

  const norm = add(add(square(w), square(x)), add(square(y), square(z)));
  const excess = shr(sub(norm, i32x4.splat(1 << 30)), 15);
  setDue(QW, sub(w, roundShift(mul(w, excess), 16)));
  setDue(QX, sub(x, roundShift(mul(x, excess), 16)));
  setDue(QY, sub(y, roundShift(mul(y, excess), 16)));
  setDue(QZ, sub(z, roundShift(mul(z, excess), 16)));
  return norm;
}
