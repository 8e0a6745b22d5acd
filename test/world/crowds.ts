// Seeded worlds that are hard on a grid.
import seedrandom from 'seedrandom';
import { IMMOVABLE, MAX_MASS, MAX_RADIUS } from '../../games/race/physics/body.js';
import { FINE_METRE, METRE, UNIT } from '../../games/race/physics/fixed.js';
import { MAX_PULL } from '../../games/race/physics/well.js';

export function spaceOf(bodies, metres, changes = {}) {
  const wall = (metres / 2) * METRE;
  return {
    bodies: bodies.length,
    gravity: [0, 0, 0],
    drag: 0,
    walls: [wall, wall, wall],
    restitution: UNIT / 2,
    mutual: true,
    pulls: [],
    ...changes,
  };
}

/** Lengths are in metres, and speeds in metres a tick. */
export function dice(seed) {
  const random = seedrandom(String(seed));
  const below = (bound) => Math.floor(random.quick() * bound);
  const within = (most) => ((2 * random.quick() - 1) * most) | 0;
  const body = ({ room, speed = 0.3, radius = 1, mass = 1 + below(MAX_MASS), at = [0, 0, 0] }) => {
    const [px, py, pz] = at.map((middle) => (middle * METRE + within((room / 2) * METRE)) | 0);
    const [vx, vy, vz] = at.map(() => within(speed * FINE_METRE));
    return { px, py, pz, vx, vy, vz, radius: Math.round(radius * METRE), mass };
  };
  const many = (count, make) => Array.from({ length: count }, (_, i) => body(make(i)));
  return { below, within, body, many };
}

function crowd(bodies, metres, changes) {
  return { bodies, space: spaceOf(bodies, metres, changes) };
}

export const CROWDS = {
  'a gas under gravity and drag': ({ many, below }) =>
    crowd(
      many(150, () => ({ room: 30, radius: 0.5 + below(20) / 10 })),
      30,
      {
        gravity: [3000, -70_000, -100_000],
        drag: 2000,
        restitution: UNIT,
      },
    ),

  'everything in one cell': ({ many }) =>
    crowd(
      many(70, (i) => ({ room: i % 3, speed: i % 2, radius: 3, at: [4, 4, 4] })),
      100,
    ),

  'a 500 m sun and a moon among 1 m ships': ({ body, many }) =>
    crowd(
      [
        body({ room: 0, speed: 0, radius: 500, mass: IMMOVABLE }),
        body({ room: 0, radius: 12, mass: IMMOVABLE, at: [0, 0, 520] }),
        ...many(120, () => ({ room: 40, at: [0, 0, 510] })),
      ],
      4000,
      { pulls: [MAX_PULL / 16, MAX_PULL / 100] },
    ),

  'small bodies that cross many cells in a tick': ({ many }) =>
    crowd(
      many(150, (i) => ({ room: 16, radius: 0.3, speed: i % 3 ? 0.01 : 20 })),
      16,
    ),

  'immovable bodies that drift in from outside the walls': ({ many }) =>
    crowd(
      [
        ...many(60, () => ({ room: 70, speed: 2, radius: 6, mass: IMMOVABLE })),
        ...many(60, () => ({ room: 36, radius: 2 })),
      ],
      40,
    ),

  'ships that pass through each other, among asteroids': ({ many }) =>
    crowd(
      many(120, (i) => ({ room: 20, ...(i % 4 ? {} : { mass: IMMOVABLE }) })),
      20,
      { mutual: false },
    ),

  'knots in a 32 km arena': ({ many, within }) => {
    const knots = Array.from({ length: 40 }, () => [0, 0, 0].map(() => within(15_900)));
    return crowd(
      many(160, (i) => ({ room: 3, at: knots[i % 40] })),
      32_000,
    );
  },

  'bodies that touch where coordinates wrap': ({ many }) =>
    crowd(
      many(80, (i) => ({
        room: 12,
        at: [32_768, 32_768, 32_768],
        ...(i % 2 ? {} : { mass: IMMOVABLE }),
      })),
      32_000,
    ),

  'junk of every size': ({ below, within }) => {
    const noise = () => [-(2 ** 31), 2 ** 31 - 1, 0][below(30)] ?? within(2 ** 31) >> below(32);
    const bodies = Array.from({ length: 90 }, (_, i) => ({
      ...Object.fromEntries(['px', 'py', 'pz', 'vx', 'vy', 'vz'].map((field) => [field, noise()])),
      radius: [0, MAX_RADIUS][below(30)] ?? below(MAX_RADIUS) >> below(29),
      mass: i < 3 ? IMMOVABLE : ([IMMOVABLE, 1, MAX_MASS][below(8)] ?? below(MAX_MASS)),
    }));
    return crowd(bodies, [50, 32_000][below(2)], {
      pulls: [MAX_PULL, below(MAX_PULL), 0],
      drag: below(26_000),
    });
  },
};
