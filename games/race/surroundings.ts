// The part of a match that wells, asteroids and collisions add.
import type { Header } from '../../protocol/generated/wire.js';
import { LIMITS, within } from '../../protocol/limits.js';
import type { Schedule } from '../../protocol/schedule.js';
import { boxOf, crosses, type Box } from './box.js';
import { readPose } from './claim.js';
import type * as wire from './generated/race.js';
import type { Vicinity } from './kernels/inputs.js';
import { RACE_LIMITS } from './limits.js';
import { inSight } from './physics/around.js';
import { MAX_MASS, MAX_RADIUS, TOP_SPEED, type Push } from './physics/body.js';
import type { Random } from './physics/course.js';
import { clamp, exceeds, FINE_BITS, UNIT } from './physics/fixed.js';
import { CITED } from './physics/push.js';
import type { Hull, Passage } from './physics/scene.js';
import { Sky } from './physics/sky.js';
import type { Vector } from './physics/vector.js';
import { MAX_PULL, MAX_WELLS } from './physics/well.js';

/** Beyond the walls of the largest arena. */
const EDGE = 1 << 30;
/** The most bodies that are listed for one segment. */
const MOST_NEAR = 4096;
const NOWHERE: Box = [0, 1, 2].map(() => [1, 0]);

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
    return { first, last, px, py, pz, vx, vy, vz, radius, mass, crowd: CITED, side, pull: 0, id };
  }

  /** What `mover` may meet from tick `first` on, if it cites `phantoms` and probably keeps to `bounds`. */
  vicinityOf(
    mover: number,
    phantoms: readonly Passage[],
    bounds: Box,
    first: number,
    ticks: number,
  ): Vicinity {
    const { sky } = this;
    const hull = this.hullOf(mover);
    const outside: Vicinity['outside'] = (from, tick) => [
      ...inSight(from, hull, sky.legAt(tick), tick, 0),
      ...inSight(from, hull, phantoms, tick, 0),
    ];
    const box = bounds.map((sides) => sides.map((side) => clamp(Math.round(side), EDGE))) as Box;
    const reach = hull.radius + (TOP_SPEED >> FINE_BITS);
    const passages = [...phantoms];
    for (const [from] of this.legsIn(first, ticks)) {
      passages.push(...this.skyIn(box, from, reach));
      if (passages.length > MOST_NEAR) return { hull, box: NOWHERE, passages: [], outside };
    }
    return { hull, box, passages, outside };
  }

  /** The wells, and every asteroid that a mover could touch from `states`, which start the ticks from `first` on. */
  skyAlong(mover: number, states: readonly Push[], first: number): Passage[] {
    const { radius } = this.hullOf(mover);
    return [...this.legsIn(first, states.length)].flatMap(([from, to]) =>
      this.skyIn(boxOf(states.slice(from - first, to - first), 1, 0), from, radius),
    );
  }

  /** The wells, and the asteroids that come within `reach` of `box`, over the leg that holds `tick`. */
  private skyIn(box: Box, tick: number, reach: number): Passage[] {
    const { sky } = this;
    return sky
      .legAt(tick)
      .filter((one) => one.pull !== 0 || crosses(box, one, sky.legTicks, one.radius + reach));
  }

  /** So many ticks, cut where the sky starts a new leg. */
  private *legsIn(first: number, ticks: number): Generator<[from: number, to: number]> {
    const { legTicks } = this.sky;
    for (let from = first, to; from < first + ticks; from = to) {
      to = Math.min(first + ticks, legTicks * Math.ceil(from / legTicks) + 1);
      yield [from, to];
    }
  }
}

function validated(rules: wire.Surroundings): wire.Surroundings {
  const { wells, fields, restitution, lag } = rules;
  within('restitution', restitution, 0, UNIT);
  within('contact lag', lag, 1, LIMITS.citationLag);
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
