import seedrandom from 'seedrandom';
import { columnsOf } from '../backends/world/columns.js';
import type { Bodies, Space } from '../backends/world/world.js';
import { BODY_FIELDS } from '../games/race/physics/body.js';
import { FINE_METRE, METRE, UNIT } from '../games/race/physics/fixed.js';

export const CROWDS = [200, 1500, 100_000, 1_000_000];

/** Each body has a cube of this side to itself, on average, however many there are. */
const SPACING = 6 * METRE;
const RADII = { least: 0.5 * METRE, most: 1.5 * METRE };
/** Per axis: 20 m/s at 40 ticks a second. */
const FASTEST = FINE_METRE / 2;

export interface Crowd {
  space: Space;
  bodies: Bodies;
}

/** A gas of elastic spheres in a cube. Their numbers say nothing of where they are. */
export function crowdOf(count: number): Crowd {
  const random = seedrandom('crowd');
  const between = (least: number, most: number): number =>
    Math.round(least + random.quick() * (most - least));
  const wall = Math.round((SPACING * Math.cbrt(count)) / 2);
  const bodies = columnsOf(BODY_FIELDS, () => new Int32Array(count));
  for (let i = 0; i < count; i++) {
    const radius = (bodies.radius[i] = between(RADII.least, RADII.most));
    bodies.mass[i] = Math.round((radius / RADII.least) ** 3);
    for (const p of [bodies.px, bodies.py, bodies.pz]) p[i] = between(radius - wall, wall - radius);
    for (const v of [bodies.vx, bodies.vy, bodies.vz]) v[i] = between(-FASTEST, FASTEST);
  }
  const space: Space = {
    bodies: count,
    gravity: [0, 0, 0],
    drag: 0,
    walls: [wall, wall, wall],
    restitution: UNIT,
    mutual: true,
    pulls: [],
  };
  return { space, bodies };
}
