// `pushesFrom` and `fly` of reference.ts, on columns.
import {
  IMMOVABLE,
  noPush,
  PUSH_FIELDS,
  type Body,
  type Push,
} from '../../../games/race/physics/body.js';
import { rebound, stride, touch, type Touch } from '../../../games/race/physics/contact.js';
import { capSpeed } from '../../../games/race/physics/push.js';
import { bounce, coast, travel } from '../../../games/race/physics/step.js';
import { attract } from '../../../games/race/physics/well.js';
import { blankBody, bodyAt, columnsOf } from '../columns.js';
import type { Bodies, Pairs, Pushes, Resolver, Space } from '../world.js';

const [own, other, push] = [blankBody(), blankBody(), noPush()];

function loadPush(pushes: Pushes, i: number): Push {
  push.px = pushes.px[i];
  push.py = pushes.py[i];
  push.pz = pushes.pz[i];
  push.vx = pushes.vx[i];
  push.vy = pushes.vy[i];
  push.vz = pushes.vz[i];
  return push;
}

function storePush(pushes: Pushes, i: number): void {
  pushes.px[i] = push.px;
  pushes.py[i] = push.py;
  pushes.pz[i] = push.pz;
  pushes.vx[i] = push.vx;
  pushes.vy[i] = push.vy;
  pushes.vz[i] = push.vz;
}

export class JsResolver implements Resolver {
  private readonly pushes: Pushes;
  private readonly crowds: Int32Array;

  constructor(private readonly space: Space) {
    this.pushes = columnsOf(PUSH_FIELDS, () => new Int32Array(space.bodies));
    this.crowds = new Int32Array(space.bodies);
  }

  resolve(bodies: Bodies, pairs: Pairs): Pushes {
    const { pushes } = this;
    for (const field of PUSH_FIELDS) pushes[field].fill(0);
    this.collide(bodies, pairs);
    this.pull(bodies);
    this.fly(bodies, 0, 'px', 'vx');
    this.fly(bodies, 1, 'py', 'vy');
    this.fly(bodies, 2, 'pz', 'vz');
    return pushes;
  }

  private collide(bodies: Bodies, pairs: Pairs): void {
    const crowds = this.crowds.fill(0);
    for (const i of pairs) if (bodies.mass[i] !== IMMOVABLE) crowds[i]++;
    for (let at = 0; at < pairs.length; at += 2) {
      const [i, j] = [pairs[at], pairs[at + 1]];
      const crowd = Math.max(crowds[i], crowds[j]);
      const contact = touch(bodyAt(bodies, i, own), bodyAt(bodies, j, other), -1)!;
      this.meet(i, own, other, contact, crowd);
      // The other sees the same touch, from the opposite side.
      contact.nx = -contact.nx | 0;
      contact.ny = -contact.ny | 0;
      contact.nz = -contact.nz | 0;
      this.meet(j, other, own, contact, crowd);
    }
  }

  private meet(i: number, body: Body, met: Body, contact: Touch, crowd: number): void {
    if (body.mass === IMMOVABLE) return;
    rebound(loadPush(this.pushes, i), body, met, contact, crowd, this.space.restitution);
    storePush(this.pushes, i);
  }

  private pull(bodies: Bodies): void {
    const { pushes, space } = this;
    const wells = space.pulls.map((_, well) => bodyAt(bodies, well));
    for (let i = 0; i < space.bodies; i++) {
      if (bodyAt(bodies, i, own).mass === IMMOVABLE) continue;
      loadPush(pushes, i);
      for (let w = 0; w < wells.length; w++) attract(push, own, wells[w], space.pulls[w]);
      capSpeed(push, own);
      storePush(pushes, i);
    }
  }

  private fly(bodies: Bodies, axis: number, p: keyof Push, v: keyof Push): void {
    const { gravity, drag, walls } = this.space;
    const { [p]: positions, [v]: velocities, radius, mass } = bodies;
    const { [p]: shoves, [v]: kicks } = this.pushes;
    for (let i = 0; i < this.space.bodies; i++) {
      if (mass[i] === IMMOVABLE) {
        positions[i] += stride(velocities[i]);
        continue;
      }
      const velocity = coast((velocities[i] + kicks[i]) | 0, gravity[axis], drag);
      const wall = walls[axis] - radius[i];
      positions[i] = travel((positions[i] + shoves[i]) | 0, velocity, wall);
      velocities[i] = bounce(positions[i], velocity, wall);
    }
  }
}
