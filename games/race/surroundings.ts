// The part of a match that wells, asteroids and collisions add.
import type * as wire from '../../protocol/generated/wire.js';
import { within } from '../../protocol/limits.js';
import type { Schedule } from '../../protocol/schedule.js';
import { RACE_LIMITS } from './limits.js';
import { MAX_MASS, MAX_RADIUS, PUSH_FIELDS, TOP_SPEED, type Push } from './physics/body.js';
import { stride } from './physics/contact.js';
import type { Random } from './physics/course.js';
import { clamp, UNIT } from './physics/fixed.js';
import type { Hull, Passage, Scene } from './physics/scene.js';
import { Sky } from './physics/sky.js';
import type { Vector } from './physics/vector.js';
import { MAX_PULL, MAX_WELLS } from './physics/well.js';
import { readWords, type WireSamples } from './samples.js';
import { readPose } from './segment.js';

export class Surroundings {
  readonly sky: Sky;
  readonly hulls: readonly Hull[];
  /** Whether ships hit each other. */
  readonly collisions: boolean;
  /** A segment cites those of this many epochs before it. */
  readonly lag: number;

  /** Throws a ProtocolError. */
  constructor(
    rules: wire.Surroundings,
    members: readonly wire.Member[],
    private readonly schedule: Schedule,
    { tickRate, room, random }: { tickRate: number; room: Vector; random: Random },
  ) {
    const { wells, fields, restitution } = validated(rules);
    ({ collisions: this.collisions, lag: this.lag } = rules);
    this.sky = new Sky(wells, fields, tickRate, room, random);
    this.hulls = members.map(({ hull: { radius, mass } = { radius: 0, mass: 0 } }) => {
      within("ship's radius", radius, 1, MAX_RADIUS);
      within("ship's mass", mass, 1, MAX_MASS);
      return { radius, mass, restitution };
    });
  }

  /** Ships are numbered after the sky's bodies. */
  idOf(mover: number): number {
    return this.sky.bodies + mover;
  }

  /** Another ship as `mover` meets it: flying straight on from where its signed header leaves it. */
  phantom(header: wire.Header, mover: number): Passage {
    const { author, epoch } = header;
    const pose = readPose(header)!;
    const { px, py, pz } = pose;
    const [vx, vy, vz] = [pose.vx, pose.vy, pose.vz].map((speed) => clamp(speed, TOP_SPEED));
    const { radius, mass } = this.hulls[author];
    const first = this.schedule.firstTick(epoch + 1);
    const last = this.schedule.firstTick(epoch + this.lag + 1) - 1;
    const [side, id] = [mover < author ? -1 : 1, this.idOf(author)];
    return { first, last, px, py, pz, vx, vy, vz, radius, mass, crowd: 1, side, pull: 0, id };
  }

  /** What a segment has around it, and the pushes that it declares. Undefined if either is malformed. */
  sceneOf(
    { author, epoch }: wire.Header,
    { pushes, citations }: wire.Segment,
    samples: WireSamples,
    cited: readonly wire.Header[],
  ): Scene | undefined {
    const { lead, length } = samples;
    const size = PUSH_FIELDS.length * length;
    if (pushes.length !== 0 && pushes.length !== 4 * size) return undefined;
    if (citations.length > 0 && !(this.collisions && cited.every(readPose))) return undefined;

    const firstTick = this.schedule.firstTick(epoch);
    const baseTick = firstTick - lead;
    const states = Array.from({ length: length - lead }, (_, i) => samples.pose(lead - 1 + i));
    const passages = [
      ...this.skyAlong(author, states, firstTick),
      ...cited.map((other) => this.phantom(other, author)),
    ].map((one) => ({ ...one, first: one.first - baseTick, last: one.last - baseTick }));
    return {
      hull: this.hulls[author],
      pushes: pushes.length > 0 ? readWords(pushes) : new Int32Array(size),
      passages,
    };
  }

  /** The wells, and every asteroid that a mover could touch from `states`, which start the ticks from `first` on. */
  skyAlong(mover: number, states: readonly Push[], first: number): Passage[] {
    const { sky } = this;
    const passages: Passage[] = [];
    for (let tick = first; tick < first + states.length;) {
      const leg = sky.legAt(tick);
      const end = Math.min(first + states.length, leg.length > 0 ? leg[0].last + 1 : Infinity);
      const box = boxOf(states.slice(tick - first, end - first), 1, this.hulls[mover].radius);
      for (const passage of leg) {
        if (passage.pull !== 0 || overlap(box, boxOf([passage], sky.legTicks, passage.radius)))
          passages.push(passage);
      }
      tick = end;
    }
    return passages;
  }
}

type Box = [low: number, high: number][];

/** The bounding box of the paths of spheres over `ticks`. */
function boxOf(states: readonly Push[], ticks: number, radius: number): Box {
  return [0, 1, 2].map((axis) => {
    let [low, high] = [Infinity, -Infinity];
    for (const state of states) {
      const from = state[PUSH_FIELDS[axis]];
      const to = from + ticks * stride(state[PUSH_FIELDS[3 + axis]]);
      [low, high] = [Math.min(low, from, to), Math.max(high, from, to)];
    }
    return [low - radius, high + radius];
  });
}

function overlap(a: Box, b: Box): boolean {
  return a.every(([low, high], axis) => low <= b[axis][1] && b[axis][0] <= high);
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
