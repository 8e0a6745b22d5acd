import { applyPush, noPush, type Body, type Push } from './body.js';
import { stride } from './contact.js';
import { METRE } from './fixed.js';
import { pushOn, type Neighbour, type Pushed } from './push.js';
import { passageAt, type Hull, type Passage } from './scene.js';
import type { Ship } from './ship.js';
import { attract } from './well.js';

/** What one ship meets in one tick, and the push that is due to it. */
export interface Around extends Pushed {
  hull: Hull;
  /** Every well, and whatever else is in sight, as the tick starts. */
  neighbours: readonly Neighbour[];
}

/** Exceeds the distance that two bodies can close in a tick, so every touched body is in sight. */
const LEAST_SIGHT = 40 * METRE;

export function bodyOf({ px, py, pz, vx, vy, vz }: Ship, { radius, mass }: Hull): Body {
  return { px, py, pz, vx, vy, vz, radius, mass };
}

/** The wells, and the bodies that the ship could reach in `sightTicks`. */
export function inSight(
  ship: Ship,
  hull: Hull,
  passages: readonly Passage[],
  tick: number,
  sightTicks: number,
): Passage[] {
  const pace = Math.max(
    Math.abs(stride(ship.vx)),
    Math.abs(stride(ship.vy)),
    Math.abs(stride(ship.vz)),
  );
  const sight = hull.radius + LEAST_SIGHT + pace * sightTicks;
  const seen: Passage[] = [];
  for (const passage of passages) {
    const [flown, reach] = [tick - passage.first, sight + passage.radius];
    const near =
      Math.abs((passage.px + Math.imul(stride(passage.vx), flown) - ship.px) | 0) <= reach &&
      Math.abs((passage.py + Math.imul(stride(passage.vy), flown) - ship.py) | 0) <= reach &&
      Math.abs((passage.pz + Math.imul(stride(passage.vz), flown) - ship.pz) | 0) <= reach;
    if (near || passage.pull !== 0) seen.push(passageAt(passage, tick));
  }
  return seen;
}

/** `engine` is the ship's own, and matters only where it meets cited ships. */
export function aroundOf(
  ship: Ship,
  hull: Hull,
  neighbours: readonly Neighbour[],
  engine?: number,
): Around {
  const { push, touched } = pushOn(bodyOf(ship, hull), neighbours, hull.restitution, { engine });
  return { push, touched, hull, neighbours };
}

/** What the wells alone give. */
export function pullOn(ship: Ship, { hull, neighbours }: Around): Push {
  const [pull, own] = [noPush(), bodyOf(ship, hull)];
  for (const other of neighbours) if (other.pull !== 0) attract(pull, own, other, other.pull);
  return pull;
}

/** The state from which a tick is flown. With no push, it is `ship` itself. */
export function pushed(ship: Ship, push?: Push): Ship {
  if (!push) return ship;
  const moved = { ...ship };
  applyPush(moved, push);
  return moved;
}
