import fc from 'fast-check';
import { expect, it } from 'vitest';
import { CLEAN } from '../../../games/race/kernels/kernel.js';
import { KERNELS } from '../../../games/race/kernels/registry.js';
import { noPush, PUSH_FIELDS, samePush } from '../../../games/race/physics/body.js';
import { FULL_THROTTLE, packControls } from '../../../games/race/physics/ship.js';
import { atWall } from '../../../games/race/physics/step.js';
import { anyStage, flownWith, flyAmong, sceneBatchOf } from './scenes.js';

const ALL_CLEAN = { thrust: CLEAN, reach: CLEAN, replay: CLEAN, contact: CLEAN };

function firstBad(flight) {
  const batch = sceneBatchOf(flight);
  return Object.fromEntries(
    Object.values(KERNELS).map((kernel) => [kernel.name, kernel.judge(batch).firstBad]),
  );
}

const atAWall = (ship, { wallX, wallY, wallZ }) =>
  atWall(ship.px, wallX) || atWall(ship.py, wallY) || atWall(ship.pz, wallZ);

/** An honest flight up to a real contact, and `instead`, which ends it with another sample. */
const anyContact = fc
  .tuple(anyStage, fc.nat())
  .map(([stage, pick]) => {
    const flight = flyAmong(stage, 70);
    const ticks = flight.contacts.filter((tick) => !samePush(flight.samples[tick].push));
    const tick = ticks[pick % ticks.length];
    const [from, honest] = flight.samples.slice(tick - 1);
    const instead = (ship) => ({ ...flight, samples: [...flight.samples.slice(0, tick), ship] });
    return { limits: flight.limits, tick, from, honest, instead };
  })
  .filter(({ tick }) => tick !== undefined);

it('passes every honest flight among wells, bodies and walls', () => {
  const seen = { contacts: 0, bounces: 0 };
  fc.assert(
    fc.property(anyStage, (stage) => {
      const flight = flyAmong(stage, 300);
      seen.contacts += flight.contacts.length;
      seen.bounces += flight.samples.filter((ship) => atAWall(ship, flight.limits)).length;
      expect(firstBad(flight)).toEqual(ALL_CLEAN);
    }),
    { numRuns: Number(process.env.RUNS ?? 200) },
  );
  expect(Math.min(seen.contacts, seen.bounces)).toBeGreaterThan(1000);
});

it('finds a boost on the tick of a real contact', () => {
  fc.assert(
    fc.property(anyContact, ({ limits, tick, from, honest, instead }) => {
      const burn = packControls({ main: FULL_THROTTLE });
      const boosted = flownWith(from, honest.push, burn, { ...limits, engine: 2 * limits.engine });
      const found = firstBad(instead(boosted));
      expect(found).toMatchObject({ reach: tick, replay: tick, contact: CLEAN });
    }),
  );
});

it('finds from positions alone a gross boost on the tick of a real contact', () => {
  fc.assert(
    fc.property(anyContact, ({ limits, tick, from, honest, instead }) => {
      const burn = packControls({ main: FULL_THROTTLE });
      const boosted = flownWith(from, honest.push, burn, { ...limits, engine: 8 * limits.engine });
      const flight = instead(boosted);
      // A bounce excuses its axis, and drag on a ship that is thrown about widens the bound.
      fc.pre(tick > 12 && limits.drag === 0 && limits.tickRate <= 40);
      fc.pre(!flight.samples.slice(-3).some((ship) => atAWall(ship, limits)));
      expect(firstBad(flight).thrust).toBe(tick);
    }),
    { numRuns: 20 },
  );
});

it('finds a push one unit larger than was given, though it was flown exactly', () => {
  fc.assert(
    fc.property(anyContact, fc.constantFrom(...PUSH_FIELDS), (contact, field) => {
      const { limits, tick, from, honest, instead } = contact;
      const push = { ...honest.push };
      push[field] += Math.sign(push[field]) || 1;
      const found = firstBad(instead(flownWith(from, push, honest.controls, limits)));
      expect(found).toEqual({ ...ALL_CLEAN, contact: tick });
    }),
  );
});

it('finds a push that is left out, and one that is declared and not flown', () => {
  fc.assert(
    fc.property(anyContact, ({ limits, tick, from, honest, instead }) => {
      const ghost = flownWith(from, noPush(), honest.controls, limits);
      expect(firstBad(instead(ghost)).contact).toBe(tick);
      // A wall may stop both at the same place.
      if (!atAWall(honest, limits))
        expect(firstBad(instead({ ...ghost, push: honest.push })).replay).toBe(tick);
    }),
  );
});
