// Samples as users' code sees them: in SI units, and not in fixed point.
import { z } from 'zod';
import { FINE_METRE, METRE, UNIT } from '../race/physics/fixed.js';
import { RANGES } from '../race/physics/limits.js';
import { FIELDS, positionOf, velocityOf, type Ship } from '../race/physics/ship.js';
import { perAxis, type Vector } from '../race/physics/vector.js';

/** A mover at one tick. */
export interface State {
  /** In metres. */
  readonly position: Vector;
  /** In metres a second. */
  readonly velocity: Vector;
  /** A unit quaternion. */
  readonly orientation: readonly [x: number, y: number, z: number, w: number];
}

/** The fields of a sample that make up a State. */
export const STATE_FIELDS = FIELDS.slice(0, FIELDS.indexOf('qz') + 1);

/** How far from unit length a quaternion may be, and still be taken as it is. */
const UNIT_SLACK = 1 / 160;

/** Frozen, so that code which edits it in place fails, and does not quietly do nothing. */
export function stateOf(ship: Ship, tickRate: number): State {
  const { freeze } = Object;
  const [position, velocity] = [positionOf(ship), velocityOf(ship)];
  return freeze({
    position: freeze(perAxis((axis) => position[axis] / METRE)),
    velocity: freeze(perAxis((axis) => (velocity[axis] * tickRate) / FINE_METRE)),
    orientation: freeze([ship.qx / UNIT, ship.qy / UNIT, ship.qz / UNIT, ship.qw / UNIT] as const),
  });
}

/** `ship` with the given parts in place of its own. A part from `stateOf` comes back to the bit. */
export function withState(ship: Ship, parts: Partial<State>, tickRate: number): Ship {
  const fixed = (values: readonly number[], unit: number): number[] =>
    values.map((value) => Math.round(value * unit) | 0);
  const { position, velocity, orientation } = parts;
  const next = { ...ship };
  if (position) [next.px, next.py, next.pz] = fixed(position, METRE);
  if (velocity) [next.vx, next.vy, next.vz] = fixed(velocity, FINE_METRE / tickRate);
  if (orientation) [next.qx, next.qy, next.qz, next.qw] = fixed(orientation, UNIT);
  return next;
}

type Parts = { [Part in keyof State]: z.ZodType<State[Part]> };

/** What each part must be, for fixed point to hold it. */
export function stateParts(tickRate: number): Parts {
  const vector = (most: number, unit: string): z.ZodType<Vector> => {
    const advice = `this takes [x, y, z], each a number from -${most} to ${most} ${unit}`;
    const axis = z.number(advice).min(-most, advice).max(most, advice);
    return z.tuple([axis, axis, axis], advice);
  };
  const advice = 'this takes a quaternion of length 1, as [x, y, z, w]';
  const part = z.number(advice);
  return {
    // Short of the edge, where the kernels would take a mover to have bounced.
    position: vector(RANGES.bounds.max / 2 - 1, 'm'),
    velocity: vector(RANGES.maxMetresPerTick * tickRate, 'm/s'),
    orientation: z
      .tuple([part, part, part, part], advice)
      .refine((q) => Math.abs(Math.hypot(...q) ** 2 - 1) <= UNIT_SLACK, advice),
  };
}
