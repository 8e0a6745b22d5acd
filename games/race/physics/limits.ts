import { FINE_METRE, FULL_DRAG, METRE, RADIAN } from './fixed.js';
import type { Scene } from './scene.js';
import { length, perAxis, type Vector } from './vector.js';

/** All that the physics and the kernels know of one mover, in the integer units of fixed.ts. */
export interface Limits {
  /** Ticks per second. */
  tickRate: number;
  gravityX: number;
  gravityY: number;
  gravityZ: number;
  drag: number;
  /** How far the ship's centre can be from the origin. A sample exactly there has just bounced. */
  wallX: number;
  wallY: number;
  wallZ: number;
  /** Acceleration at full throttle. */
  engine: number;
  /** Change of spin in a tick, from one bow thruster at full throttle. */
  bow: number;
  /** Per axis. */
  topSpin: number;
  /** Per axis. No legal flight can pass it. */
  topSpeed: number;
  /** The error of a recorded position. Zero for a piloted ship. */
  tolerance: number;
  /** In a world with wells or contacts, each batch has limits of its own, with this. */
  scene?: Scene;
}

/** In SI units, as are ShipDesign and RANGES. */
export interface WorldRules {
  tickRate: number;
  gravity: Vector;
  /** The arena's size. Its centre is the origin. */
  bounds: Vector;
  /** The share of its velocity that a ship loses in a second. */
  drag: number;
}

export interface ShipDesign {
  radius: number;
  density: number;
  engineThrust?: number;
  bowThrust?: number;
}

export const DEFAULT_WORLD = {
  gravity: [0, 0, -9.81],
  bounds: [2000, 2000, 1000],
  drag: 0,
} satisfies Omit<WorldRules, 'tickRate'>;
export const DEFAULT_SHIP: ShipDesign = { radius: 2, density: 100 };

/** Within these, no legal flight overflows, and no illegal one wraps round to look legal. */
export const RANGES = {
  tickRate: { min: 10, max: 240 },
  bounds: { min: 50, max: 32_000 },
  drag: { min: 0, max: 1 },
  tolerance: { min: 0, max: 10 },
  maxAcceleration: 1000,
  maxMetresPerTick: 60,
} as const;

const TOP_SPIN_RAD_PER_S = 4;
const DEFAULT_ENGINE_M_PER_S2 = 30;
const DEFAULT_BOW_RAD_PER_S2 = 12;

/** Rules that would leave the ranges. */
export class RangesError extends Error {
  override name = 'RangesError';

  constructor(
    readonly subject: 'gravity' | 'bounds' | 'radius' | 'engine' | 'bow',
    message: string,
  ) {
    super(message);
  }
}

export function massOf(radius: number, density: number): number {
  return (4 / 3) * Math.PI * radius * radius * radius * density;
}

export function shipLimits(world: WorldRules, design: ShipDesign): Limits {
  const { radius, density, engineThrust, bowThrust } = design;
  const narrowest = Math.min(...world.bounds);
  if (radius > narrowest / 4) {
    throw new RangesError(
      'radius',
      `a radius of ${radius} m does not fit the arena; use at most ${narrowest / 4} m`,
    );
  }
  const mass = massOf(radius, density);
  const gravity = length(world.gravity);
  const engine =
    engineThrust === undefined
      ? Math.max(DEFAULT_ENGINE_M_PER_S2, 3 * gravity)
      : engineThrust / mass;
  // A solid sphere's moment of inertia is 2mr²/5, and the bow thrusters' lever is r.
  const bow = bowThrust === undefined ? DEFAULT_BOW_RAD_PER_S2 : bowThrust / (0.4 * mass * radius);
  const pushes = forces(world, engine, engineThrust === undefined ? 'gravity' : 'engine');
  const [wallX, wallY, wallZ] = perAxis((axis) =>
    Math.round((world.bounds[axis] / 2 - radius) * METRE),
  );
  const topSpin = Math.round((TOP_SPIN_RAD_PER_S / world.tickRate) * RADIAN);
  const bowPerTick = Math.round((bow / (world.tickRate * world.tickRate)) * RADIAN);
  if (bowPerTick < 1) {
    throw new RangesError(
      'bow',
      `this thrust cannot turn a ship of ${mass.toPrecision(3)} kg; use more`,
    );
  }
  return {
    drag: Math.round((world.drag / world.tickRate) * FULL_DRAG),
    wallX,
    wallY,
    wallZ,
    // Any stronger thruster would do the same: take the spin from end to end in one tick.
    bow: Math.min(bowPerTick, 2 * topSpin),
    topSpin,
    topSpeed: topSpeed(world, engine + gravity),
    tolerance: 0,
    // Last: a leading spread gives each object a shape of its own, which slows the js kernels.
    ...pushes,
  };
}

/** A recorded track knows no walls and no drag, and its orientation is not judged. */
export function trackLimits(
  world: Pick<WorldRules, 'tickRate' | 'gravity'>,
  maxAcceleration: number,
  tolerance: number,
): Limits {
  const edge = (RANGES.bounds.max / 2) * METRE;
  return {
    drag: 0,
    wallX: edge,
    wallY: edge,
    wallZ: edge,
    bow: 0,
    topSpin: 0,
    topSpeed: RANGES.maxMetresPerTick * FINE_METRE,
    // One unit more, for rounding the recording to our grid.
    tolerance: Math.ceil(tolerance * METRE) + 1,
    ...forces(world, maxAcceleration, 'engine'),
  };
}

type Forces = Pick<Limits, 'tickRate' | 'gravityX' | 'gravityY' | 'gravityZ' | 'engine'>;

function forces(
  { tickRate, gravity }: Pick<WorldRules, 'tickRate' | 'gravity'>,
  engine: number,
  engineFrom: 'gravity' | 'engine',
): Forces {
  const most = Math.min(RANGES.maxAcceleration, tickRate * tickRate);
  const perTick = (acceleration: number): number =>
    Math.round((acceleration / (tickRate * tickRate)) * FINE_METRE) | 0;
  const limit = `at ${tickRate} ticks a second the most is ${most} m/s²`;
  if (length(gravity) > most) {
    throw new RangesError(
      'gravity',
      `gravity is ${length(gravity).toPrecision(4)} m/s², and ${limit}`,
    );
  }
  if (engine > most || perTick(engine) < 1) {
    const problem = engine > most ? `and ${limit}` : 'which is too little to move a ship';
    throw new RangesError(
      engineFrom,
      `the engine would give ${engine.toPrecision(4)} m/s², ${problem}`,
    );
  }
  const [gravityX, gravityY, gravityZ] = gravity.map(perTick);
  return { tickRate, gravityX, gravityY, gravityZ, engine: perTick(engine) };
}

/** A bounce halves the speed, so v² ≤ v²/4 + 2aL, and v² ≤ 8aL/3. The rest is for whole ticks. */
function topSpeed({ tickRate, bounds }: WorldRules, acceleration: number): number {
  const perTick = acceleration / (tickRate * tickRate);
  const metresPerTick = Math.sqrt(3 * perTick * Math.max(...bounds)) + 4 * perTick;
  if (metresPerTick > RANGES.maxMetresPerTick) {
    throw new RangesError(
      'bounds',
      `a ship could reach ${Math.round(metresPerTick)} m a tick in this arena, and the most is ` +
        `${RANGES.maxMetresPerTick}; use a smaller arena, a weaker engine or a higher tick rate`,
    );
  }
  return Math.ceil(metresPerTick * FINE_METRE) + (1 << 16);
}

export function gravityOf(limits: Limits): Vector {
  return [limits.gravityX, limits.gravityY, limits.gravityZ];
}

export function wallsOf(limits: Limits): Vector {
  return [limits.wallX, limits.wallY, limits.wallZ];
}
