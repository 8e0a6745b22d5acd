import { FINE_METRE } from './fixed.js';

// prettier-ignore
export const BODY_FIELDS = [
  'px', 'py', 'pz',
  'vx', 'vy', 'vz',
  'radius', 'mass',
] as const;

/**
 * A sphere at the start of a tick, in a ship's units. Mass is a whole number up to MAX_MASS, in any
 * unit. A mass of IMMOVABLE is a body on rails: it keeps its velocity, whatever it meets.
 */
export type Body = Record<(typeof BODY_FIELDS)[number], number>;

export const IMMOVABLE = 0;
export const MAX_MASS = 4095;
export const MAX_RADIUS = 1 << 28;

/** Per axis. A push leaves no body faster than this. */
export const SPEED_CAP = 13 * FINE_METRE;
/** Per axis: that, and a tick of the greatest thrust and gravity. Contacts cannot overflow within it. */
export const TOP_SPEED = 16 * FINE_METRE;

/** What wells and contacts add to a body's position and velocity, before it flies a tick. */
export const PUSH_FIELDS = ['px', 'py', 'pz', 'vx', 'vy', 'vz'] as const;
export type Push = Record<(typeof PUSH_FIELDS)[number], number>;

export function noPush(): Push {
  return { px: 0, py: 0, pz: 0, vx: 0, vy: 0, vz: 0 };
}

export function samePush(a: Push = noPush(), b: Push = noPush()): boolean {
  return PUSH_FIELDS.every((field) => a[field] === b[field]);
}

/** In place. */
export function applyPush(body: Push, push: Push): void {
  body.px = (body.px + push.px) | 0;
  body.py = (body.py + push.py) | 0;
  body.pz = (body.pz + push.pz) | 0;
  body.vx = (body.vx + push.vx) | 0;
  body.vy = (body.vy + push.vy) | 0;
  body.vz = (body.vz + push.vz) | 0;
}
