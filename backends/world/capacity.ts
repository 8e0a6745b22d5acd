// What a world can hold.
import { MAX_MASS, MAX_RADIUS } from '../../games/race/physics/body.js';
import { CapabilityError } from '../backend.js';
import type { Bodies, Space } from './world.js';

export const MAX_BODIES = 1 << 22;
/** In one tick. */
export const MAX_PAIRS = 1 << 24;

export function tooManyPairs(most: number): CapabilityError {
  return new CapabilityError(`a tick has more than ${most} contacts; use fewer or smaller bodies`);
}

export function checkSpace({ bodies, pulls }: Space): void {
  if (!Number.isInteger(bodies) || bodies < pulls.length || bodies > MAX_BODIES) {
    throw new RangeError(
      `a world holds its ${pulls.length} wells and at most ${MAX_BODIES} bodies in all, not ${bodies}`,
    );
  }
}

export function checkRange(first: number, count: number, { bodies }: Space): void {
  if (!(first >= 0 && count >= 0 && first + count <= bodies))
    throw new RangeError(`a world of ${bodies} bodies does not have ${count} from ${first} on`);
}

export function checkBodies(first: number, { radius, mass }: Bodies, space: Space): void {
  checkRange(first, radius.length, space);
  for (let i = 0; i < radius.length; i++) {
    if (radius[i] >>> 0 > MAX_RADIUS || mass[i] >>> 0 > MAX_MASS) {
      throw new RangeError(
        `body ${first + i} has a radius of ${radius[i]} and a mass of ${mass[i]}; use 0 to ${MAX_RADIUS} and 0 to ${MAX_MASS}`,
      );
    }
  }
}
