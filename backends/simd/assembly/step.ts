// The parts of games/race/physics/step.ts. AssemblyScript cannot return a record without allocating it, so the
// kernels put them together.
import { add, clamp, FINE_BITS, mul, mulQ15, roundShift, shr, sub, xor3 } from './fixed';
import { BOW, DRAG, ENGINE, GRAVITY, TOP_SPIN, WALL } from './limits';
import { limit } from './piece';
import { DOWN, field, LEFT, MAIN, PITCH_SPIN, RIGHT, throttle, UP, YAW_SPIN } from './ship';

export function coast(velocity: v128, axis: i32): v128 {
  return sub(add(velocity, limit(GRAVITY + axis)), shr(mulQ15(velocity, limit(DRAG)), 3));
}

export function travel(position: v128, velocity: v128, axis: i32): v128 {
  return clamp(add(position, roundShift(velocity, FINE_BITS)), limit(WALL + axis));
}

export function atWall(position: v128, axis: i32): v128 {
  return i32x4.eq(i32x4.abs(position), limit(WALL + axis));
}

export function thrustOf(controls: v128): v128 {
  return shr(mul(limit(ENGINE), throttle(controls, MAIN)), 5);
}

export function evidence(noseX: v128, noseY: v128, noseZ: v128): v128 {
  return xor3(noseX, i32x4.shl(noseY, 8), i32x4.shl(noseZ, 16));
}

function spunUp(spin: v128, netThrottle: v128): v128 {
  return clamp(add(spin, shr(mul(limit(BOW), netThrottle), 5)), limit(TOP_SPIN));
}

export function pitchSpin(ships: usize, controls: v128): v128 {
  return spunUp(field(ships, PITCH_SPIN), sub(throttle(controls, DOWN), throttle(controls, UP)));
}

export function yawSpin(ships: usize, controls: v128): v128 {
  return spunUp(field(ships, YAW_SPIN), sub(throttle(controls, LEFT), throttle(controls, RIGHT)));
}

export function excessOf(norm: v128): v128 {
  return shr(sub(norm, i32x4.splat(1 << 30)), 15);
}

export function normalised(component: v128, excess: v128): v128 {
  return sub(component, roundShift(mul(component, excess), 16));
}
