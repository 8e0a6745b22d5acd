import { METRE } from './fixed.js';
import { add, direction, perAxis, scale, type Vector } from './vector.js';

/** Uniform in [0, 1). */
export type Random = () => number;

/** A ship has passed a target when its centre comes this near, in position units. */
export const TARGET_RADIUS = 8 * METRE;
const LEG = { min: 40 * METRE, max: 80 * METRE };
const GRID_RADIUS = 30 * METRE;

/** Exact: a double holds any sum of squares that is near the limit. */
export function reaches(
  { px, py, pz }: Record<'px' | 'py' | 'pz', number>,
  target: Vector,
): boolean {
  const x = (target[0] - px) | 0;
  const y = (target[1] - py) | 0;
  const z = (target[2] - pz) | 0;
  return x * x + y * y + z * z <= TARGET_RADIUS * TARGET_RADIUS;
}

/** Where spawns and targets may lie: the middle of the space within `walls`. */
export function courseRoom(walls: Vector): Vector {
  return perAxis((axis) => Math.floor(0.8 * walls[axis]));
}

export function anywhere(room: Vector, random: Random): Vector {
  return perAxis((axis) => Math.round((2 * random() - 1) * room[axis]) | 0);
}

/** A place on the starting grid of a shared course. */
export function near(start: Vector, room: Vector, random: Random): Vector {
  return inRoom(room, add(start, anywhere([GRID_RADIUS, GRID_RADIUS, GRID_RADIUS], random)));
}

/** Targets along a random walk from `start`. */
export function layCourse(start: Vector, targets: number, room: Vector, random: Random): Vector[] {
  let last = start;
  return Array.from({ length: targets }, () => {
    const heading = direction(perAxis(() => random() - 0.5));
    last = inRoom(room, add(last, scale(heading, LEG.min + random() * (LEG.max - LEG.min))));
    return last;
  });
}

export function inRoom(room: Vector, point: Vector): Vector {
  return perAxis(
    (axis) => Math.round(Math.max(-room[axis], Math.min(room[axis], point[axis]))) | 0,
  );
}
