import { clamp } from '../physics/fixed.js';

/** The largest component whose square, taken three times, still fits in 31 bits. */
export const COMPONENT_CAP = 26_754;

/** The engine's direction is a unit vector only to within this factor. */
export const NOSE_ERROR = 1 + 1 / 1024;

/** At this shift, every 32-bit vector is within the sphere. */
const MOST_SHIFT = 19;

/** A bound on a vector's length, scaled down so that comparing squares cannot overflow. */
export interface Sphere {
  shift: number;
  limitSquared: number;
}

export function sphereOf(radius: number): Sphere {
  let shift = 0;
  while (radius / 2 ** shift > 8190 && shift < MOST_SHIFT) shift++;
  radius = Math.min(radius, 8190 * 2 ** shift);
  // Shifting moves each component by less than 1, so the length by less than 2.
  const limit = Math.ceil(radius / (1 << shift)) + (shift > 0 ? 2 : 0);
  return { shift, limitSquared: limit * limit };
}

/** Clamped before squaring, so a hostile vector saturates, at over three times any limit. */
export function lengthSquared(x: number, y: number, z: number, shift: number): number {
  const a = clamp(x >> shift, COMPONENT_CAP);
  const b = clamp(y >> shift, COMPONENT_CAP);
  const c = clamp(z >> shift, COMPONENT_CAP);
  return a * a + b * b + c * c;
}

/** A squared length against its sphere, for a person. `unit` is one of the vector's units in SI. */
export function compare(squared: number, sphere: Sphere, unit: number, symbol: string): string {
  const show = (value: number): string =>
    `${Number((Math.sqrt(value) * (1 << sphere.shift) * unit).toPrecision(4))} ${symbol}`;
  const saturated = squared >= COMPONENT_CAP * COMPONENT_CAP;
  return `${saturated ? 'at least ' : ''}${show(squared)}, and the rules allow ${show(sphere.limitSquared)}`;
}
