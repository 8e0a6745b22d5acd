// The part of a match that wells, asteroids and collisions add.
import type { Header } from '../../protocol/generated/wire.js';
import { within } from '../../protocol/limits.js';
import type { Schedule } from '../../protocol/schedule.js';
import { boxOf, overlap } from './box.js';
import { readPose } from './claim.js';
import type * as wire from './generated/race.js';
import { RACE_LIMITS } from './limits.js';
import { aroundOf, inSight } from './physics/around.js';
import { MAX_MASS, MAX_RADIUS, TOP_SPEED, type Push } from './physics/body.js';
import type { Random } from './physics/course.js';
import { exceeds, UNIT } from './physics/fixed.js';
import type { Hull, Passage } from './physics/scene.js';
import type { Ship } from './physics/ship.js';
import { Sky } from './physics/sky.js';
import type { Vector } from './physics/vector.js';
import { MAX_PULL, MAX_WELLS } from './physics/well.js';

/** Beyond the walls of the largest arena. */
const EDGE = 1 << 30;

/** Whether a ship could be where a header leaves it. Any other is never met, and may not be cited. */
export function citablePose(header: Header): boolean {
  const pose = readPose(header);
  if (!pose || [pose.px, pose.py, pose.pz].some((place) => exceeds(place, EDGE))) return false;
  return ![pose.vx, pose.vy, pose.vz].some((speed) => exceeds(speed, TOP_SPEED));
}

export class Surroundings {
  readonly sky: Sky;
  private readonly hulls = new Map<number, Hull>();
  private readonly restitution: number;
  /** Whether ships hit each other. */
  readonly collisions: boolean;
  /** A segment cites those of this many epochs before it. */
  readonly lag: number;

  /** Throws a ProtocolError. */
  constructor(
    rules: wire.Surroundings,
    private readonly entrant: (member: number) => wire.Entrant,
    private readonly schedule: Schedule,
    { tickRate, room, random }: { tickRate: number; room: Vector; random: Random },
  ) {
    const { wells, fields } = validated(rules);
    ({ collisions: this.collisions, lag: this.lag, restitution: this.restitution } = rules);
    this.sky = new Sky(wells, fields, tickRate, room, random);
  }

  /** Throws a ProtocolError. */
  hullOf(mover: number): Hull {
    if (!this.hulls.has(mover)) {
      const { radius = 0, mass = 0 } = this.entrant(mover).hull ?? {};
      within("ship's radius", radius, 1, MAX_RADIUS);
      within("ship's mass", mass, 1, MAX_MASS);
      this.hulls.set(mover, { radius, mass, restitution: this.restitution });
    }
    return this.hulls.get(mover)!;
  }

  /** Ships are numbered after the sky's bodies. */
  idOf(mover: number): number {
    return this.sky.bodies + mover;
  }

  /** Another ship as `mover` meets it: flying straight on from where its signed header leaves it. */
  phantom(header: Header, mover: number): Passage {
    const { author, epoch } = header;
    const { px, py, pz, vx, vy, vz } = readPose(header)!;
    const { radius, mass } = this.hullOf(author);
    const first = this.schedule.firstTick(epoch + 1);
    const last = this.schedule.firstTick(epoch + this.lag + 1) - 1;
    const [side, id] = [mover < author ? -1 : 1, this.idOf(author)];
    return { first, last, px, py, pz, vx, vy, vz, radius, mass, crowd: 1, side, pull: 0, id };
  }

  /** The push that is due to `mover` in a tick, where it meets only these ships. */
  pushesOn(mover: number, phantoms: readonly Passage[]): (from: Ship, tick: number) => Push {
    const hull = this.hullOf(mover);
    return (from, tick) =>
      aroundOf(from, hull, [
        ...inSight(from, hull, this.sky.legAt(tick), tick, 0),
        ...inSight(from, hull, phantoms, tick, 0),
      ]).push;
  }

  /** The wells, and every asteroid that a mover could touch from `states`, which start the ticks from `first` on. */
  skyAlong(mover: number, states: readonly Push[], first: number): Passage[] {
    const { sky } = this;
    const passages: Passage[] = [];
    for (let tick = first; tick < first + states.length;) {
      const leg = sky.legAt(tick);
      const end = Math.min(first + states.length, leg.length > 0 ? leg[0].last + 1 : Infinity);
      const box = boxOf(states.slice(tick - first, end - first), 1, this.hullOf(mover).radius);
      for (const passage of leg) {
        if (passage.pull !== 0 || overlap(box, boxOf([passage], sky.legTicks, passage.radius)))
          passages.push(passage);
      }
      tick = end;
    }
    return passages;
  }
}

function validated(rules: wire.Surroundings): wire.Surroundings {
  const { wells, fields, restitution, lag } = rules;
  within('restitution', restitution, 0, UNIT);
  within('contact lag', lag, 1, RACE_LIMITS.contactLag);
  within('number of wells', wells.length, 0, MAX_WELLS);
  within(
    'number of asteroids',
    fields.reduce((sum, { count }) => sum + count, 0),
    0,
    RACE_LIMITS.asteroids,
  );
  wells.forEach(({ radius, pull, orbits }, i) => {
    within("well's radius", radius, 1, MAX_RADIUS);
    within("well's pull", pull, 1, MAX_PULL);
    if (orbits !== undefined) within("well's centre", orbits, 0, i - 1);
  });
  for (const { leastRadius, mostRadius, belt } of fields) {
    within("asteroids' least radius", leastRadius, 1, mostRadius);
    within("asteroids' greatest radius", mostRadius, 1, MAX_RADIUS);
    if (belt) within("belt's centre", belt.orbits, 0, wells.length - 1);
  }
  return rules;
}
