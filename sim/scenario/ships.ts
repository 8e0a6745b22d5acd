import { shipLimits, trackLimits, type Limits } from '../../physics/limits.js';
import type { Scenario } from './schema.js';

type Spread = number | [number, number];

/** One ship's limits. `draw` says where in each `[min, max]` it falls. Throws a RangesError. */
export function limitsIn({ game, physics, ships, tracks }: Scenario, draw: () => number): Limits {
  const world = { ...physics, tickRate: game.tick_rate };
  if (tracks) return trackLimits(world, tracks.max_accel, tracks.tolerance);
  const pick = (spread: Spread): number => {
    const share = draw();
    return typeof spread === 'number' ? spread : spread[0] + share * (spread[1] - spread[0]);
  };
  return shipLimits(world, {
    radius: pick(ships.radius),
    density: pick(ships.density),
    engineThrust: ships.engine_thrust === undefined ? undefined : pick(ships.engine_thrust),
    bowThrust: ships.bow_thrust === undefined ? undefined : pick(ships.bow_thrust),
  });
}
