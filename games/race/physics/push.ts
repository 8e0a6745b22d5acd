import { noPush, SPEED_CAP, type Body, type Push } from './body.js';
import { rebound, touch, type Touch } from './contact.js';
import { clamp } from './fixed.js';
import { attract } from './well.js';

/** Another body, as one ship meets it. */
export interface Neighbour extends Body {
  /** How many contacts it has in this tick, where that is known, and otherwise 1. */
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

/** One tick's push from a body's neighbours. With `solid` off, wells pull and nothing is hit. */
export function pushOn(
  own: Body,
  neighbours: readonly Neighbour[],
  restitution: number,
  solid = true,
): Pushed {
  const push = noPush();
  const touched: Neighbour[] = [];
  const touches: Touch[] = [];
  for (const other of neighbours) {
    if (other.pull !== 0) attract(push, own, other, other.pull);
    const contact = solid && touch(own, other, other.side);
    if (!contact) continue;
    touched.push(other);
    touches.push(contact);
  }
  touched.forEach((other, i) => {
    rebound(push, own, other, touches[i], Math.max(touched.length, other.crowd), restitution);
  });
  capSpeed(push, own);
  return { push, touched };
}

/** Makes the push brake whatever would be too fast, so that nobody can be flung into an illegal state. */
export function capSpeed(push: Push, own: Body): void {
  push.vx = (clamp((own.vx + push.vx) | 0, SPEED_CAP) - own.vx) | 0;
  push.vy = (clamp((own.vy + push.vy) | 0, SPEED_CAP) - own.vy) | 0;
  push.vz = (clamp((own.vz + push.vz) | 0, SPEED_CAP) - own.vz) | 0;
}
