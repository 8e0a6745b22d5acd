import { direction, length, ZERO, type Vector } from '../../games/race/physics/vector.js';
import { InputError, quoted } from '../../io/input-error.js';

/** What a track is held to, in SI units. With no limit, it is measured and not judged. */
export interface CheckLimits {
  /** The most that |acceleration − gravity| may be. */
  maxAccel?: number;
  maxSpeed?: number;
  /** The same, without the part along gravity. */
  maxGroundSpeed?: number;
  /** In the track's own axes. By default 9.81 m/s² down the z axis, and none for a track in 2D. */
  gravity?: Vector;
  /** How far a recorded position may be from the true one. By default 1 mm, or the track's rounding. */
  tolerance?: number;
}

export const EARTH = { z: [0, 0, -9.81], y: [0, -9.81, 0] } as const satisfies Record<
  string,
  Vector
>;

export function hasLimit({ maxAccel, maxSpeed, maxGroundSpeed }: CheckLimits): boolean {
  return (maxAccel ?? maxSpeed ?? maxGroundSpeed) !== undefined;
}

/** A track's gravity and its vertical. With no gravity z is up, unless the track is in 2D. */
export function verticalOf(
  { gravity: given }: CheckLimits,
  flat: boolean,
): { gravity: Vector; up: Vector } {
  const gravity = given ?? (flat ? ZERO : EARTH.z);
  if (length(gravity) > 0) return { gravity, up: direction(gravity) };
  return { gravity, up: flat ? ZERO : [0, 0, 1] };
}

/** Throws an InputError. NaN would pass every track. */
export function checkLimits(limits: CheckLimits): void {
  const { maxAccel, maxSpeed, maxGroundSpeed, gravity, tolerance } = limits;
  for (const [source, value] of Object.entries({ maxAccel, maxSpeed, maxGroundSpeed, tolerance })) {
    if (value !== undefined && !(Number.isFinite(value) && value >= 0))
      throw new InputError({ source }, `${quoted(value)} is not a number from 0 up`);
  }
  if (gravity && !(gravity.length === 3 && gravity.every(Number.isFinite)))
    throw new InputError({ source: 'gravity' }, `${quoted(gravity)} is not three numbers`);
}
