// The keys of `physics` for collisions, wells and asteroids, and what they become in a charter.
import type { z } from 'zod';
import { RACE_LIMITS } from '../../games/race/limits.js';
import { MAX_MASS, MAX_RADIUS } from '../../games/race/physics/body.js';
import { FINE_METRE, METRE, UNIT } from '../../games/race/physics/fixed.js';
import { massOf, RANGES, type ShipDesign } from '../../games/race/physics/limits.js';
import { orbitRate, type Well } from '../../games/race/physics/sky.js';
import { length, subtract } from '../../games/race/physics/vector.js';
import { MAX_PULL, MAX_WELLS } from '../../games/race/physics/well.js';
import { contactLag, DEFAULT_CONTACT_LAG } from '../../games/settings.js';
import {
  ACCELERATION,
  keys,
  LENGTH,
  list,
  quantity,
  reading,
  readSwitch,
  share,
  spread,
  vector,
  whole,
} from '../../io/values.js';
import type * as wire from '../../games/race/generated/race.js';
import type { Diagnostics, Path } from './draft.js';
import type { Tracks } from './tracks.js';

const HALF = RANGES.bounds.max / 2;
/** Bodies fly straight for a second at a time, so a quicker orbit would be no circle. */
const SHORTEST_ORBIT_S = 10;
/** In a charter's units of mass, if the heaviest ship leaves room for it. */
const LIGHTEST = 64;
const size = { min: 0.1, max: Math.floor(MAX_RADIUS / METRE / 1000) * 1000 };
const wellNumber = whole(0, MAX_WELLS - 1);

const well = keys({
  position: vector(LENGTH, { min: -HALF, max: HALF }).default([0, 0, 0]),
  radius: quantity(LENGTH, size).default(50),
  gravity: quantity(ACCELERATION, { min: 0.01, max: RANGES.maxAcceleration }).default(10),
  orbits: wellNumber.optional(),
});

const field = keys({
  count: whole(0, RACE_LIMITS.asteroids).default(100),
  radius: spread(LENGTH, size).default([2, 8]),
  belt: spread(LENGTH, { min: 1, max: HALF }).optional(),
  thickness: quantity(LENGTH, { min: 0, max: HALF }).default(40),
  orbits: wellNumber.default(0),
});

export const surroundingKeys = {
  collisions: reading(readSwitch, { type: 'boolean' }).default(false),
  restitution: share.default(0.5),
  contact_lag: contactLag.default(DEFAULT_CONTACT_LAG),
  wells: list(well, MAX_WELLS).prefault([]),
  asteroids: list(field).prefault([]),
};

type Physics = z.output<z.ZodObject<typeof surroundingKeys>>;
type Setting = { game: { tick_rate: number }; physics: Physics; tracks?: Tracks };

export function hasSurroundings(physics?: Physics): boolean {
  return !!physics && (physics.collisions || physics.wells.length + physics.asteroids.length > 0);
}

export function surroundingsOf({ physics, game }: Setting): wire.Surroundings | undefined {
  if (!hasSurroundings(physics)) return undefined;
  return {
    collisions: physics.collisions,
    restitution: Math.round(physics.restitution * UNIT),
    lag: physics.contact_lag,
    wells: physics.wells.map((one) => wellOf(one, game.tick_rate)),
    fields: physics.asteroids.map(({ count, radius, belt, thickness, orbits }) => {
      const [leastRadius, mostRadius] = ends(radius).map(onGrid);
      const [inner, outer] = ends(belt ?? 0).map(onGrid);
      const circling =
        belt === undefined ? undefined : { orbits, inner, outer, thickness: onGrid(thickness) };
      return { count, leastRadius, mostRadius, belt: circling };
    }),
  };
}

/** Masses are whole numbers in a charter, in a unit that suits the fleet. */
export function hullsOf(designs: readonly ShipDesign[]): wire.Hull[] {
  const masses = designs.map(({ radius, density }) => massOf(radius, density));
  const sorted = Float64Array.from(masses).sort();
  const unit = Math.max(sorted[0] / LIGHTEST, sorted.at(-1)! / MAX_MASS);
  return designs.map(({ radius }, i) => ({
    radius: onGrid(radius),
    mass: Math.max(1, Math.round(masses[i] / unit)),
  }));
}

export function checkSurroundings({ physics, game, tracks }: Setting, source: Diagnostics): void {
  const { wells, asteroids } = physics;
  const { tick_rate: tickRate } = game;
  if (tracks && hasSurroundings(physics))
    throw source.error(
      ['tracks'],
      'a track keeps to its own path, so it cannot meet collisions, wells or asteroids; leave those out',
    );
  if (asteroids.reduce((sum, { count }) => sum + count, 0) > RACE_LIMITS.asteroids)
    throw source.error(
      ['physics', 'asteroids'],
      `there can be at most ${RACE_LIMITS.asteroids} in all`,
    );

  const checkOrbit = (path: Path, centre: number, distance: number): void => {
    const { radius } = wells[centre];
    if (distance <= radius)
      throw source.error(path, `this is inside well ${centre}, whose radius is ${radius} m`);
    const seconds = 1 / (orbitRate(wellOf(wells[centre], tickRate), distance * METRE) * tickRate);
    if (seconds >= SHORTEST_ORBIT_S) return;
    throw source.error(
      path,
      `an orbit here would take ${seconds.toPrecision(2)} s, and the least is ${SHORTEST_ORBIT_S}; go further out, or give well ${centre} less gravity`,
    );
  };
  wells.forEach((one, i) => {
    const path = ['physics', 'wells', i];
    if (wellOf(one, tickRate).pull > MAX_PULL)
      throw source.error(
        [...path, 'gravity'],
        `at ${tickRate} ticks a second the most is ${tickRate ** 2} m/s²`,
      );
    if (one.orbits === undefined) return;
    if (one.orbits >= i)
      throw source.error(
        [...path, 'orbits'],
        'a well can only orbit one that is listed before it; they count from 0',
      );
    checkOrbit(
      [...path, 'position'],
      one.orbits,
      length(subtract(one.position, wells[one.orbits].position)),
    );
  });
  asteroids.forEach(({ belt, orbits }, i) => {
    const path = ['physics', 'asteroids', i, 'belt'];
    if (belt === undefined) return;
    if (orbits >= wells.length)
      throw source.error(
        path,
        `this belt circles well ${orbits}, and physics.wells has no such well; they count from 0`,
      );
    checkOrbit(path, orbits, ends(belt)[0]);
  });
}

function wellOf(
  { position, radius, gravity, orbits }: z.output<typeof well>,
  tickRate: number,
): Well {
  const [x, y, z] = position.map(onGrid);
  const pull = Math.max(1, Math.round((gravity / (tickRate * tickRate)) * FINE_METRE));
  return { x, y, z, radius: onGrid(radius), pull, orbits };
}

function ends(range: number | [number, number]): [number, number] {
  return typeof range === 'number' ? [range, range] : range;
}

function onGrid(metres: number): number {
  return Math.round(metres * METRE) | 0;
}
