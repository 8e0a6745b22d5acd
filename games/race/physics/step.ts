import { clamp, FINE_BITS, mulQ15, roundShift } from './fixed.js';
import type { Limits } from './limits.js';
import { DOWN, LEFT, MAIN, RIGHT, throttle, UP, type Ship } from './ship.js';

const { imul } = Math;

export type Dynamics = Omit<Limits, 'tickRate' | 'tolerance' | 'scene'>;

/**
 * Advances `ship` by one tick under `ship.controls`, in place (semi-implicit Euler).
 * Returns a word made of intermediate values that appear in no sample: evidence of the work.
 */
export function step(ship: Ship, limits: Dynamics): number {
  // The engine pushes along the nose as it was before the turn.
  return move(ship, limits) ^ turn(ship, limits);
}

/** The sample that follows `from` under `controls`. */
export function stepped(from: Ship, controls: number, limits: Dynamics): Ship {
  const { px, py, pz, vx, vy, vz, qw, qx, qy, qz, pitchSpin, yawSpin } = from;
  // Spelled out, because V8 is several times slower to spread.
  const ship = { px, py, pz, vx, vy, vz, qw, qx, qy, qz, pitchSpin, yawSpin, controls };
  step(ship, limits);
  return ship;
}

/** One component of the velocity after a tick of gravity and drag alone. */
export function coast(velocity: number, gravity: number, drag: number): number {
  return (velocity + gravity - (mulQ15(velocity, drag) >> 3)) | 0;
}

/** One component of the position after a tick at `velocity`. A wall stops it. */
export function travel(position: number, velocity: number, wall: number): number {
  return clamp((position + roundShift(velocity, FINE_BITS)) | 0, wall);
}

export function atWall(position: number, wall: number): boolean {
  return position === wall || position === -wall;
}

export function bounce(position: number, velocity: number, wall: number): number {
  return atWall(position, wall) ? -(velocity >> 1) | 0 : velocity;
}

function move(ship: Ship, limits: Dynamics): number {
  const { qw, qx, qy, qz } = ship;
  // The first column of the quaternion's rotation matrix, in Q15.
  const noseX = (imul(qw, qw) + imul(qx, qx) - imul(qy, qy) - imul(qz, qz)) >> 15;
  const noseY = (imul(qx, qy) + imul(qw, qz)) >> 14;
  const noseZ = (imul(qx, qz) - imul(qw, qy)) >> 14;
  const thrust = imul(limits.engine, throttle(ship.controls, MAIN)) >> 5;

  const vx = (coast(ship.vx, limits.gravityX, limits.drag) + mulQ15(thrust, noseX)) | 0;
  const vy = (coast(ship.vy, limits.gravityY, limits.drag) + mulQ15(thrust, noseY)) | 0;
  const vz = (coast(ship.vz, limits.gravityZ, limits.drag) + mulQ15(thrust, noseZ)) | 0;
  ship.px = travel(ship.px, vx, limits.wallX);
  ship.py = travel(ship.py, vy, limits.wallY);
  ship.pz = travel(ship.pz, vz, limits.wallZ);
  ship.vx = bounce(ship.px, vx, limits.wallX);
  ship.vy = bounce(ship.py, vy, limits.wallY);
  ship.vz = bounce(ship.pz, vz, limits.wallZ);
  return noseX ^ (noseY << 8) ^ (noseZ << 16);
}

function turn(ship: Ship, { bow, topSpin }: Dynamics): number {
  const { qw, qx, qy, qz, controls } = ship;
  const pitchPush = imul(bow, throttle(controls, DOWN) - throttle(controls, UP)) >> 5;
  const yawPush = imul(bow, throttle(controls, LEFT) - throttle(controls, RIGHT)) >> 5;
  ship.pitchSpin = clamp((ship.pitchSpin + pitchPush) | 0, topSpin);
  ship.yawSpin = clamp((ship.yawSpin + yawPush) | 0, topSpin);

  // q · (1, 0, pitch, yaw), with the half angles in Q16.
  const pitch = roundShift(ship.pitchSpin, 8);
  const yaw = roundShift(ship.yawSpin, 8);
  const w = (qw - roundShift(imul(qy, pitch) + imul(qz, yaw), 16)) | 0;
  const x = (qx + roundShift(imul(qy, yaw) - imul(qz, pitch), 16)) | 0;
  const y = (qy + roundShift(imul(qw, pitch) - imul(qx, yaw), 16)) | 0;
  const z = (qz + roundShift(imul(qw, yaw) + imul(qx, pitch), 16)) | 0;

  // One Newton step towards unit length, q · (1 − (|q|² − 1) / 2). It errs short, never long.
  const norm = (imul(w, w) + imul(x, x) + imul(y, y) + imul(z, z)) | 0;
  const excess = (norm - (1 << 30)) >> 15;
  ship.qw = (w - roundShift(imul(w, excess), 16)) | 0;
  ship.qx = (x - roundShift(imul(x, excess), 16)) | 0;
  ship.qy = (y - roundShift(imul(y, excess), 16)) | 0;
  ship.qz = (z - roundShift(imul(z, excess), 16)) | 0;
  return norm;
}
