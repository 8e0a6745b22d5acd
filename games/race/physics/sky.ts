// Wells and asteroids. No ship can move them, so they follow fixed paths, and every peer can compute
// where they are at any tick.
import { IMMOVABLE, SPEED_CAP } from './body.js';
import { anywhere, type Random } from './course.js';
import { clamp, FINE_BITS, METRE } from './fixed.js';
import type { Passage } from './scene.js';
import { add, direction, length, perAxis, scale, subtract, ZERO, type Vector } from './vector.js';

/** In the integer units of fixed.ts, as is an AsteroidField. */
export interface Well {
  x: number;
  y: number;
  z: number;
  radius: number;
  pull: number;
  /** The earlier well that it circles, from where it starts. */
  orbits?: number;
}

/** Asteroids: at rest anywhere in the arena, or in a level belt that circles a well. */
export interface AsteroidField {
  count: number;
  leastRadius: number;
  mostRadius: number;
  belt?: Belt;
}

export interface Belt {
  orbits: number;
  inner: number;
  outer: number;
  thickness: number;
}

interface Rail {
  radius: number;
  pull: number;
  still: boolean;
  at(tick: number): Vector;
}

const EDGE = 1 << 30;
const LEGS_KEPT = 8;
/** How far a spawn or a target is kept from a body that stands still. */
const CLEARANCE = 15 * METRE;

/** Its bodies are numbered: the wells first, and then the asteroids. */
export class Sky {
  private readonly rails: Rail[] = [];
  private readonly legs = new Map<number, readonly Passage[]>();

  /** Between two legs' ends a body flies straight. `room` is where asteroids at rest may lie. */
  constructor(
    readonly wells: readonly Well[],
    private readonly fields: readonly AsteroidField[],
    readonly legTicks: number,
    room: Vector,
    random: Random,
  ) {
    for (const { x, y, z, radius, pull, orbits } of wells) {
      const start: Vector = [x, y, z];
      const centre = orbits === undefined ? undefined : this.rails[orbits];
      const at = centre ? circling(centre, subtract(start, centre.at(0)), 0) : () => start;
      this.rails.push({ radius, pull, still: !centre, at });
    }
    for (const { count, leastRadius, mostRadius, belt } of fields) {
      for (let i = 0; i < count; i++) {
        const radius = Math.round(leastRadius + random() * (mostRadius - leastRadius));
        const [x, y, z] = belt ? inBelt(belt, random(), random) : anywhere(room, random);
        const at = belt ? circling(this.rails[belt.orbits], [x, y, 0], z) : (): Vector => [x, y, z];
        this.rails.push({ radius, pull: 0, still: !belt, at });
      }
    }
  }

  get bodies(): number {
    return this.rails.length;
  }

  /** Every body, over the leg that holds `tick`. */
  legAt(tick: number): readonly Passage[] {
    const { legs, legTicks } = this;
    const start = legTicks * Math.floor((tick - 1) / legTicks);
    if (!legs.has(start)) {
      if (legs.size === LEGS_KEPT) legs.delete(legs.keys().next().value!);
      legs.set(
        start,
        this.rails.map((rail, id) => passageOf(rail, id, start, legTicks)),
      );
    }
    return legs.get(start)!;
  }

  /** A start, and a lap of targets round the first belt. Undefined if there is none. */
  courseInBelt(targets: number, random: Random): Vector[] | undefined {
    const belt = this.fields.find((field) => field.belt)?.belt;
    if (!belt) return undefined;
    const [centre, start] = [this.rails[belt.orbits].at(0), random()];
    return Array.from({ length: targets + 1 }, (_, i) =>
      add(centre, inBelt(belt, start + i / targets, random)),
    );
  }

  /** `point`, moved out of any stationary body that covers it. */
  clearOf(point: Vector): Vector {
    return this.rails.reduce((moved, rail) => {
      const away = rail.still ? subtract(moved, rail.at(0)) : ZERO;
      const lacking = rail.still ? rail.radius + CLEARANCE - length(away) : 0;
      return lacking > 0 ? add(moved, scale(direction(away), lacking)) : moved;
    }, point);
  }
}

/** In turns a tick, for a circle of this radius. */
export function orbitRate(well: Pick<Well, 'radius' | 'pull'>, distance: number): number {
  const pull = ((well.pull / (1 << FINE_BITS)) * well.radius * well.radius) / (distance * distance);
  return Math.sqrt(pull / distance) / (2 * Math.PI);
}

/** Anticlockwise from above, starting `offset` from the centre, and lifted by `height`. */
function circling(centre: Rail, offset: Vector, height: number): Rail['at'] {
  const distance = Math.max(1, length(offset));
  const ahead = scale(direction([-offset[1], offset[0], 0]), distance);
  const rate = orbitRate(centre, distance);
  return (tick) => {
    const [cos, sin] = onCircle(rate * tick);
    return add(add(centre.at(tick), [0, 0, height]), add(scale(offset, cos), scale(ahead, sin)));
  };
}

function inBelt({ inner, outer, thickness }: Belt, turns: number, random: Random): Vector {
  const distance = inner + random() * (outer - inner);
  const [cos, sin] = onCircle(turns);
  return [distance * cos, distance * sin, (random() - 0.5) * thickness];
}

/** Uses the Taylor series, since Math.cos and Math.sin may round differently from one machine to the next. */
function onCircle(turns: number): [cos: number, sin: number] {
  const angle = 2 * Math.PI * (turns - Math.round(turns));
  let [cos, sin] = [1, 1];
  for (let n = 22; n > 0; n -= 2) {
    cos = 1 - (cos * angle * angle) / (n * (n - 1));
    sin = 1 - (sin * angle * angle) / (n * (n + 1));
  }
  return [cos, sin * angle];
}

function passageOf(
  { radius, pull, ...rail }: Rail,
  id: number,
  start: number,
  ticks: number,
): Passage {
  const [from, to] = [rail.at(start), rail.at(start + ticks)];
  const [px, py, pz] = perAxis((axis) => clamp(Math.round(from[axis]), EDGE) | 0);
  const [vx, vy, vz] = perAxis(
    (axis) =>
      clamp(Math.round((to[axis] - from[axis]) / ticks), SPEED_CAP >> FINE_BITS) << FINE_BITS,
  );
  const [first, last] = [start + 1, start + ticks];
  return {
    first,
    last,
    px,
    py,
    pz,
    vx,
    vy,
    vz,
    radius,
    mass: IMMOVABLE,
    crowd: 1,
    side: 1,
    pull,
    id,
  };
}
