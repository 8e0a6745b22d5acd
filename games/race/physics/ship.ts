import type { Push } from './body.js';
import { UNIT } from './fixed.js';
import type { Vector } from './vector.js';

/** A sample's fields, in the order in which they travel. Units are in fixed.ts. */
// prettier-ignore
export const FIELDS = [
  'px', 'py', 'pz',
  'vx', 'vy', 'vz',
  'qw', 'qx', 'qy', 'qz',
  'pitchSpin', 'yawSpin',
  'controls',
] as const;

export type Field = (typeof FIELDS)[number];

/**
 * One sample: a ship's state at a tick, and the controls that led to it. The nose is the body's +x.
 * No thruster can roll a sphere, so spin has only two components.
 */
export interface Ship extends Record<Field, number> {
  /** What wells and contacts did to it on the way, where there are any. */
  push?: Push;
}

/** Each from 0 to FULL_THROTTLE. The four bow thrusters are named for where they push the nose. */
export interface Throttles {
  main: number;
  up: number;
  down: number;
  left: number;
  right: number;
}

export const THROTTLE_BITS = 6;
export const FULL_THROTTLE = 32;
export const MAIN = 0,
  UP = 1,
  DOWN = 2,
  LEFT = 3,
  RIGHT = 4;

export function packControls({
  main = 0,
  up = 0,
  down = 0,
  left = 0,
  right = 0,
}: Partial<Throttles>): number {
  const bow = (up << (UP * THROTTLE_BITS)) | (down << (DOWN * THROTTLE_BITS));
  return main | bow | (left << (LEFT * THROTTLE_BITS)) | (right << (RIGHT * THROTTLE_BITS));
}

export function throttle(controls: number, thruster: number): number {
  return (controls >> (thruster * THROTTLE_BITS)) & ((1 << THROTTLE_BITS) - 1);
}

export function legalControls(controls: number): boolean {
  for (let thruster = MAIN; thruster <= RIGHT; thruster++) {
    if (throttle(controls, thruster) > FULL_THROTTLE) return false;
  }
  return controls >>> (5 * THROTTLE_BITS) === 0;
}

/** At rest with its nose up (a quarter turn about −y), so that its engine opposes gravity. */
export function shipAt([px, py, pz]: Vector): Ship {
  const half = Math.floor(UNIT * Math.SQRT1_2);
  // prettier-ignore
  return {
    px, py, pz,
    vx: 0, vy: 0, vz: 0,
    qw: half, qx: 0, qy: -half, qz: 0,
    pitchSpin: 0, yawSpin: 0,
    controls: 0,
  };
}

/** Every field is zero. */
export function blankShip(): Ship {
  const ship = shipAt([0, 0, 0]);
  ship.qw = ship.qy = 0;
  return ship;
}

/** With `push` in place of its own. Spelled out, because V8 is several times slower to spread. */
export function copyOf(ship: Ship, push?: Push): Ship {
  const { px, py, pz, vx, vy, vz, qw, qx, qy, qz, pitchSpin, yawSpin, controls } = ship;
  const copy: Ship = { px, py, pz, vx, vy, vz, qw, qx, qy, qz, pitchSpin, yawSpin, controls };
  if (push) copy.push = push;
  return copy;
}

export function positionOf(ship: Pick<Ship, 'px' | 'py' | 'pz'>): Vector {
  return [ship.px, ship.py, ship.pz];
}

export function velocityOf(ship: Ship): Vector {
  return [ship.vx, ship.vy, ship.vz];
}

export function sameShip(a: Ship, b: Ship): boolean {
  return FIELDS.every((field) => a[field] === b[field]);
}

/** A world vector as the ship sees it: x ahead, y to the left, z up. */
export function toBody(ship: Ship, { 0: a, 1: b, 2: c }: Vector): Vector {
  const w = ship.qw / UNIT,
    x = ship.qx / UNIT,
    y = ship.qy / UNIT,
    z = ship.qz / UNIT;
  return [
    (w * w + x * x - y * y - z * z) * a + 2 * (x * y + w * z) * b + 2 * (x * z - w * y) * c,
    2 * (x * y - w * z) * a + (w * w - x * x + y * y - z * z) * b + 2 * (y * z + w * x) * c,
    2 * (x * z + w * y) * a + 2 * (y * z - w * x) * b + (w * w - x * x - y * y + z * z) * c,
  ];
}
