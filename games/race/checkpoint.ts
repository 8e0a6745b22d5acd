// A stepped segment's checkpoints. They only say when, and how far, a flight left its controls:
// a replay never starts again from one, so nothing is gained between two of them.
import type { Ship } from './physics/ship.js';
import { perAxis, type Vector } from './physics/vector.js';

/** A checkpoint's position drops this many bits, which leaves steps of 1.6 cm. */
export const COARSE_BITS = 10;
export const DIGEST_BITS = 16;

export interface Checkpoint {
  /** Without its lowest COARSE_BITS. */
  coarse: Vector;
  /** Of the whole state. */
  digest: number;
}

/** There is one this many ticks after a segment's start, and so on until its end, which has none. */
export function checkpointTicks(tickRate: number): number {
  return Math.floor(tickRate / 4);
}

export function checkpointOf(ship: Ship): Checkpoint {
  const { px, py, pz, vx, vy, vz, qw, qx, qy, qz, pitchSpin, yawSpin } = ship;
  let digest = 0;
  for (const value of [px, py, pz, vx, vy, vz, qw, qx, qy, qz, pitchSpin, yawSpin]) {
    digest = Math.imul(digest + value, 0x2c1b3c6d);
    digest ^= digest >>> 15;
  }
  return {
    coarse: [px >> COARSE_BITS, py >> COARSE_BITS, pz >> COARSE_BITS],
    digest: digest >>> (32 - DIGEST_BITS),
  };
}

export function sameCheckpoint(a: Checkpoint, b: Checkpoint): boolean {
  return a.digest === b.digest && a.coarse.every((value, axis) => value === b.coarse[axis]);
}

/** To within half a step on each axis. */
export function positionAt({ coarse }: Checkpoint): Vector {
  return perAxis((axis) => (coarse[axis] + 0.5) * (1 << COARSE_BITS));
}
