// The reference for one tick of the world. It tries every pair.
import {
  applyPush,
  IMMOVABLE,
  noPush,
  type Body,
  type Push,
} from '../../games/race/physics/body.js';
import { rebound, stride, touch } from '../../games/race/physics/contact.js';
import { capSpeed } from '../../games/race/physics/push.js';
import { bounce, coast, travel } from '../../games/race/physics/step.js';
import { attract } from '../../games/race/physics/well.js';
import type { Space } from './world.js';

export type Pair = [lower: number, higher: number];

export function canTouch(a: Body, b: Body, { mutual }: Space): boolean {
  return a.mass === IMMOVABLE ? b.mass !== IMMOVABLE : mutual || b.mass === IMMOVABLE;
}

export function allPairs(bodies: readonly Body[], space: Space): Pair[] {
  const pairs: Pair[] = [];
  for (let i = 0; i < bodies.length; i++) {
    for (let j = i + 1; j < bodies.length; j++)
      if (canTouch(bodies[i], bodies[j], space) && touch(bodies[i], bodies[j], -1))
        pairs.push([i, j]);
  }
  return pairs;
}

/** The lower body of a pair has the side -1. An immovable body is in no crowd. */
export function pushesFrom(bodies: readonly Body[], pairs: readonly Pair[], space: Space): Push[] {
  const pushes = bodies.map(noPush);
  const crowds = bodies.map(() => 0);
  for (const i of pairs.flat()) if (bodies[i].mass !== IMMOVABLE) crowds[i]++;
  const meet = (i: number, j: number): void => {
    const [own, other] = [bodies[i], bodies[j]];
    if (own.mass === IMMOVABLE) return;
    const crowd = Math.max(crowds[i], crowds[j]);
    rebound(pushes[i], own, other, touch(own, other, i < j ? -1 : 1)!, crowd, space.restitution);
  };
  for (const [i, j] of pairs) {
    meet(i, j);
    meet(j, i);
  }
  bodies.forEach((body, i) => {
    if (body.mass === IMMOVABLE) return;
    space.pulls.forEach((pull, well) => attract(pushes[i], body, bodies[well], pull));
    capSpeed(pushes[i], body);
  });
  return pushes;
}

/** In place. A movable body flies as a ship does with its engine off. */
export function fly(body: Body, push: Push, { gravity, drag, walls }: Space): void {
  applyPush(body, push);
  (['x', 'y', 'z'] as const).forEach((name, axis) => {
    const [p, v] = [`p${name}`, `v${name}`] as const;
    if (body.mass === IMMOVABLE) return void (body[p] = (body[p] + stride(body[v])) | 0);
    const [velocity, wall] = [coast(body[v], gravity[axis], drag), walls[axis] - body.radius];
    body[p] = travel(body[p], velocity, wall);
    body[v] = bounce(body[p], velocity, wall);
  });
}

/** Advances the bodies by one tick, in place. */
export function tick(bodies: readonly Body[], space: Space): { pairs: Pair[]; pushes: Push[] } {
  const pairs = allPairs(bodies, space);
  const pushes = pushesFrom(bodies, pairs, space);
  bodies.forEach((body, i) => fly(body, pushes[i], space));
  return { pairs, pushes };
}
