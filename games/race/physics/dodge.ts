import type { Around } from './around.js';
import { IMMOVABLE } from './body.js';
import { FINE_BITS, METRE } from './fixed.js';
import { positionOf, type Ship } from './ship.js';
import { add, direction, dot, length, scale, subtract, type Vector } from './vector.js';

/** How far ahead a pilot looks. */
export const SIGHT_S = 2.5;
/** The distance that a pilot keeps from an obstacle. */
const MARGIN = 5 * METRE;

/**
 * The velocity nearest to `wanted` that passes the wells and asteroids in sight. It avoids the nearest
 * last, so that this one takes priority. Other ships are ignored.
 */
export function dodging(wanted: Vector, ship: Ship, around: Around, tickRate: number): Vector {
  const obstacles = around.neighbours
    .filter(({ mass }) => mass === IMMOVABLE)
    .map(({ px, py, pz, vx, vy, vz, radius }) => {
      const offset = subtract([px, py, pz], positionOf(ship));
      const reach = radius + around.hull.radius + MARGIN;
      return { offset, reach, velocity: [vx, vy, vz] as Vector, gap: length(offset) - reach };
    })
    .sort((a, b) => b.gap - a.gap);

  for (const { offset, reach, velocity, gap } of obstacles) {
    const relative = subtract(wanted, velocity);
    const [towards, speed] = [direction(offset), length(relative)];
    const closing = dot(relative, towards);
    if (closing <= 0 || gap * (1 << FINE_BITS) > closing * SIGHT_S * tickRate) continue;
    // The cone of headings that would hit it has this half angle.
    const sine = Math.min(1, reach / (gap + reach));
    const aside = subtract(relative, scale(towards, closing));
    if (length(aside) >= sine * speed) continue;
    const grazing = add(scale(towards, Math.sqrt(1 - sine * sine)), scale(direction(aside), sine));
    wanted = add(velocity, scale(grazing, speed));
  }
  return wanted;
}
