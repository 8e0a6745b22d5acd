// States that no legal flight reaches. Refusing them makes the kernels' wrapping
// differences safe: between legal values, a difference that wraps is still far from zero.
import { clamp, exceeds } from '../physics/fixed.js';
import type { Limits } from '../physics/limits.js';
import type { Ship } from '../physics/ship.js';

export type Walls = Pick<Limits, 'wallX' | 'wallY' | 'wallZ'>;

export function outsideWalls(x: number, y: number, z: number, walls: Walls): boolean {
  return exceeds(x, walls.wallX) || exceeds(y, walls.wallY) || exceeds(z, walls.wallZ);
}

/** |q|² / 4 for a quaternion in Q15. Clamped before squaring. */
export function quarterNorm(w: number, x: number, y: number, z: number): number {
  const square = (component: number): number => {
    const half = clamp(component >> 1, 20_000);
    return half * half;
  };
  return square(w) + square(x) + square(y) + square(z);
}

/** What is impossible about the sample, if anything. */
export function illegality(
  ship: Ship,
  limits: Walls & Pick<Limits, 'topSpeed'>,
): string | undefined {
  const { topSpeed } = limits;
  if (outsideWalls(ship.px, ship.py, ship.pz, limits)) return 'the ship is outside the walls';
  if (exceeds(ship.vx, topSpeed) || exceeds(ship.vy, topSpeed) || exceeds(ship.vz, topSpeed)) {
    return 'the ship is faster than any flight in this arena can be';
  }
  // Within 1/128 of unit length: the fastest spin at the lowest tick rate strays by 1/200.
  if (exceeds(quarterNorm(ship.qw, ship.qx, ship.qy, ship.qz) - (1 << 28), 1 << 21)) {
    return 'the orientation is not a unit quaternion';
  }
  return undefined;
}
