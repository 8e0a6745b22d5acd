import { TOP_SPEED } from '../../games/race/physics/body.js';
import {
  shipLimits,
  trackLimits,
  type Limits,
  type ShipDesign,
} from '../../games/race/physics/limits.js';
import type { RaceScenario } from './schema.js';
import { hasSurroundings } from './surroundings.js';

type Spread = number | [number, number];

/** One ship. `draw` says where in each `[min, max]` it falls. */
export function designIn({ ships }: RaceScenario, draw: () => number): ShipDesign {
  const pick = (spread: Spread): number => {
    const share = draw();
    return typeof spread === 'number' ? spread : spread[0] + share * (spread[1] - spread[0]);
  };
  return {
    radius: pick(ships.radius),
    density: pick(ships.density),
    engineThrust: ships.engine_thrust === undefined ? undefined : pick(ships.engine_thrust),
    bowThrust: ships.bow_thrust === undefined ? undefined : pick(ships.bow_thrust),
  };
}

/** Throws a RangesError. */
export function limitsIn({ game, physics, tracks }: RaceScenario, design: ShipDesign): Limits {
  const world = { ...physics, tickRate: game.tick_rate };
  if (tracks) return trackLimits(world, tracks.max_accel, tracks.tolerance);
  const limits = shipLimits(world, design);
  // Where a ship can be flung, its own engine no longer bounds its speed.
  if (hasSurroundings(physics)) limits.topSpeed = TOP_SPEED;
  return limits;
}
