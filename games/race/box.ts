import { PUSH_FIELDS, type Push } from './physics/body.js';
import { stride } from './physics/contact.js';

/** The least and greatest position on each axis. */
export type Box = [low: number, high: number][];

/** The bounding box of the paths of spheres that fly straight for `ticks`. */
export function boxOf(states: readonly Push[], ticks: number, radius: number): Box {
  return [0, 1, 2].map((axis) => {
    let [low, high] = [Infinity, -Infinity];
    for (const state of states) {
      const from = state[PUSH_FIELDS[axis]];
      const to = from + ticks * stride(state[PUSH_FIELDS[3 + axis]]);
      [low, high] = [Math.min(low, from, to), Math.max(high, from, to)];
    }
    return [low - radius, high + radius];
  });
}

export function holds([x, y, z]: Box, { px, py, pz }: Push): boolean {
  return px >= x[0] && px <= x[1] && py >= y[0] && py <= y[1] && pz >= z[0] && pz <= z[1];
}

/** Whether `box` overlaps the bounding box of one such sphere's path. */
export function crosses([x, y, z]: Box, body: Push, ticks: number, radius: number): boolean {
  return (
    crossesOn(x, body.px, ticks * stride(body.vx), radius) &&
    crossesOn(y, body.py, ticks * stride(body.vy), radius) &&
    crossesOn(z, body.pz, ticks * stride(body.vz), radius)
  );
}

function crossesOn(sides: Box[number], from: number, way: number, radius: number): boolean {
  return (
    from + Math.min(0, way) - radius <= sides[1] && sides[0] <= from + Math.max(0, way) + radius
  );
}
