// A module's player as recordings and the viewer take it: a ship that faces the way it goes.
import type { Point } from '../../games/module/contract.js';
import { inUnits } from '../../games/module/encoding.js';
import { isRace, type AnyMatch } from '../../games/open.js';
import { clamp, FINE_BITS, UNIT } from '../../games/race/physics/fixed.js';
import { trackLimits, type Limits } from '../../games/race/physics/limits.js';
import { shipAt, type Ship } from '../../games/race/physics/ship.js';
import { ZERO } from '../../games/race/physics/vector.js';

const FASTEST = 2 ** 31 - 1;

export function firstShipOf(match: AnyMatch, peer: number): Ship {
  return isRace(match) ? match.game.spawn(peer) : shipAt(match.game.positionOf(peer)!);
}

/** A batch of samples must have limits. These say only the tick rate. */
export function positionLimits({ rules: { tickRate } }: AnyMatch): Limits {
  return trackLimits({ gravity: ZERO, tickRate }, 1, 0.001);
}

export function shipAfter(from: Ship, position: Point): Ship {
  const [px, py, pz] = inUnits(position);
  const steps = [px - from.px, py - from.py, pz - from.pz];
  const [vx, vy, vz] = steps.map((step) => clamp(step * 2 ** FINE_BITS, FASTEST));
  const ship = { ...from, px, py, pz, vx, vy, vz };
  if (vx === 0 && vy === 0) return ship;
  const half = Math.atan2(steps[1], steps[0]) / 2;
  return { ...ship, qw: Math.round(UNIT * Math.cos(half)), qz: Math.round(UNIT * Math.sin(half)) };
}
