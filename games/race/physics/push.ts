import { noPush, SPEED_CAP, type Body, type Push } from './body.js';
import { bearing, rebound, touch, widest, type Touch } from './contact.js';
import { clamp, scaleQ15, shrink } from './fixed.js';
import { attract } from './well.js';

/** The `crowd` of a ship that is known only from its own signed header, and so may be a lie. */
export const CITED = 0;

/** Another body, as one ship meets it. */
export interface Neighbour extends Body {
  /** How many contacts it has in this tick, where that is known, and otherwise 1; or CITED. */
  crowd: number;
  /** For `touch`: the ship's side of this pair. */
  side: number;
  /** Zero unless it is a well. */
  pull: number;
  /** Which body it is. No kernel reads this. */
  id?: number;
}

export interface Pushed {
  push: Push;
  /** The neighbours that it touched. */
  touched: Neighbour[];
}

/**
 * One tick's push from a body's neighbours. Cited ships give at most what `engine` does, between
 * them. With `solid` off, wells pull and nothing is hit.
 */
export function pushOn(
  own: Body,
  neighbours: readonly Neighbour[],
  restitution: number,
  { engine = 0, solid = true } = {},
): Pushed {
  const push = noPush();
  const touched: Neighbour[] = [];
  const touches: Touch[] = [];
  let cited = 0;
  for (const other of neighbours) {
    if (other.pull !== 0) attract(push, own, other, other.pull);
    const contact = solid && touch(own, other, other.side);
    if (!contact) continue;
    touched.push(other);
    touches.push(contact);
    if (other.crowd === CITED) cited++;
  }
  // The two crowds are kept apart, or a cited ship could soften an asteroid.
  const fromCited = noPush();
  touched.forEach((other, i) => {
    const crowd = Math.max(touched.length - cited, other.crowd);
    if (other.crowd === CITED) rebound(fromCited, own, other, touches[i], cited, restitution);
    else rebound(push, own, other, touches[i], crowd, restitution);
  });
  addKick(push, fromCited, citedKickCap(engine));
  capSpeed(push, own);
  return { push, touched };
}

/** A little under a tick of full thrust, since lengths and directions are rounded. */
export function citedKickCap(engine: number): number {
  return Math.max(0, engine - (engine >> 10) - 1);
}

/** Adds the velocity of `kick`, cut to the length `most`. No engine moves a ship but by its velocity. */
function addKick(push: Push, { vx, vy, vz }: Push, most: number): void {
  if (widest(vx, vy, vz) === 0) return;
  const { nx, ny, nz, size, shift } = bearing(vx, vy, vz);
  const cut = shrink(size, -shift) >= most;
  push.vx = (push.vx + (cut ? scaleQ15(most, nx) : vx)) | 0;
  push.vy = (push.vy + (cut ? scaleQ15(most, ny) : vy)) | 0;
  push.vz = (push.vz + (cut ? scaleQ15(most, nz) : vz)) | 0;
}

/** Makes the push brake whatever would be too fast, so that nobody can be flung into an illegal state. */
export function capSpeed(push: Push, own: Body): void {
  push.vx = (clamp((own.vx + push.vx) | 0, SPEED_CAP) - own.vx) | 0;
  push.vy = (clamp((own.vy + push.vy) | 0, SPEED_CAP) - own.vy) | 0;
  push.vz = (clamp((own.vz + push.vz) | 0, SPEED_CAP) - own.vz) | 0;
}
