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

export function overlap(a: Box, b: Box): boolean {
  return a.every(([low, high], axis) => low <= b[axis][1] && b[axis][0] <= high);
}
