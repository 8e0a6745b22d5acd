// What every world must do. One joins by its line in WORLDS.
import { afterAll, afterEach, beforeEach, describe, expect, it } from 'vitest';
import { bodiesOf, columnsOf } from '../../backends/world/columns.js';
import { Program } from '../../backends/world/gpu/program.js';
import { openWorld } from '../../backends/world/open.js';
import { tick } from '../../backends/world/reference.js';
import { MAX_MASS, MAX_RADIUS, PUSH_FIELDS } from '../../games/race/physics/body.js';
import { METRE } from '../../games/race/physics/fixed.js';
import { hasGpu } from '../backends/has-gpu.js';
import { needs } from '../support/needs.js';
import { CROWDS, dice, spaceOf } from './crowds.js';

const WORLDS = [
  ['js', 'js'],
  ['simd', 'simd'],
  ['js', 'simd'],
  ['simd', 'js'],
  ['gpu', 'gpu'],
  ['gpu', 'simd'],
  ['simd', 'gpu'],
];
const TICKS = 20;
const gpuPresent = await hasGpu();

// Held between tests, or each would compile and self-test the shaders again.
const program = gpuPresent ? await Program.acquire() : undefined;
afterAll(() => program?.release());

/** As text, which is much quicker to compare. */
const listed = (columns) =>
  Object.entries(columns)
    .map(([field, column]) => `${field} ${column}`)
    .sort();

/** Each pair as one number, in order. */
function keysOf(pairs) {
  return Float64Array.from(
    { length: pairs.length / 2 },
    (_, i) => pairs[2 * i] * 1e7 + pairs[2 * i + 1],
  )
    .sort()
    .join();
}

const histories = new Map();

/** What the reference does with a crowd, worked out once for all worlds. */
function historyOf(name) {
  if (histories.has(name)) return histories.get(name);
  const { bodies, space } = CROWDS[name](dice(name));
  const start = structuredClone(bodies);
  let contacts = 0;
  const ticks = Array.from({ length: TICKS }, () => {
    const { pairs, pushes } = tick(bodies, space);
    contacts += pairs.length;
    return {
      pairs: keysOf(pairs.flat()),
      pushes: listed(columnsOf(PUSH_FIELDS, (field) => pushes.map((push) => push[field]))),
      bodies: listed(bodiesOf(bodies)),
    };
  });
  return histories.set(name, { space, start, end: bodies, ticks, contacts }).get(name);
}

describe.each(WORLDS)('detected on %s and resolved on %s', (detect, resolve) => {
  const opened = [];
  beforeEach((context) =>
    needs(context, gpuPresent || ![detect, resolve].includes('gpu'), 'a WebGPU adapter'),
  );
  afterEach(() => Promise.all(opened.splice(0).map((world) => world.close())));

  async function worldOf(bodies, space) {
    const world = await openWorld(space, { detect, resolve }, (warning) => expect.fail(warning));
    opened.push(world);
    world.write(0, bodiesOf(bodies));
    return world;
  }

  it.each(Object.keys(CROWDS))('gives the bits of the reference, with %s', async (name) => {
    const { space, start, ticks, contacts } = historyOf(name);
    expect(contacts).toBeGreaterThan(TICKS);
    const world = await worldOf(start, space);
    for (const due of ticks) {
      await world.step(1);
      expect({
        pairs: keysOf(await world.pairs()),
        pushes: listed(await world.pushes(0, space.bodies)),
        bodies: listed(await world.read(0, space.bodies)),
      }).toEqual(due);
    }
  });

  it('ends the same whatever the order of the bodies, and however many ticks a step takes', async () => {
    const { space, start, end } = historyOf('a gas under gravity and drag');
    const shuffled = (bodies) => bodies.map((_, i) => bodies[(i * 37) % bodies.length]);
    const world = await worldOf(shuffled(start), space);
    await world.step(TICKS);
    expect(await world.read(0, space.bodies)).toEqual(bodiesOf(shuffled(end)));
  });

  it('keeps momentum exactly, away from walls', async () => {
    const bodies = dice('momentum').many(400, () => ({ room: 20 }));
    const world = await worldOf(bodies, spaceOf(bodies, 2000));
    const momentum = ({ vx, vy, vz, mass }) =>
      [vx, vy, vz].map((column) => column.reduce((sum, v, i) => sum + v * mass[i], 0));
    await world.step(30);
    const after = await world.read(0, bodies.length);
    expect(after.vx).not.toEqual(bodiesOf(bodies).vx);
    expect(momentum(after)).toEqual(momentum(bodiesOf(bodies)));
  });

  it('loses no contact when a quiet world suddenly has every pair in touch', async () => {
    const { many } = dice('pile');
    const apart = many(300, (i) => ({ room: 0, at: [5 * i - 750, 0, 0] }));
    const world = await worldOf(apart, spaceOf(apart, 2000));
    await world.step(1);
    expect(await world.pairs()).toHaveLength(0);
    world.write(0, bodiesOf(many(300, () => ({ room: 1 }))));
    await world.step(1);
    const every = apart.flatMap((_, j) => apart.slice(0, j).flatMap((_, i) => [i, j]));
    expect(keysOf(await world.pairs())).toBe(keysOf(every));
  });

  it('writes and reads some of its bodies between ticks', async () => {
    const { many } = dice('part');
    const bodies = many(40, () => ({ room: 10 }));
    const space = spaceOf(bodies, 12);
    const world = await worldOf(bodies, space);
    for (let first = 0; first < 35; first += 7) {
      const ships = many(3, () => ({ room: 10 }));
      world.write(first, bodiesOf(ships));
      bodies.splice(first, 3, ...ships);
      await world.step(1);
      const pushes = tick(bodies, space).pushes.slice(first, first + 5);
      expect(await world.read(first, 5)).toEqual(bodiesOf(bodies.slice(first, first + 5)));
      expect(await world.pushes(first, 5)).toEqual(
        columnsOf(PUSH_FIELDS, (field) => Int32Array.from(pushes, (push) => push[field])),
      );
    }
  });

  it.each([0, 1])('steps %i bodies', async (count) => {
    const bodies = dice('few').many(count, () => ({ room: 10 }));
    const space = spaceOf(bodies, 50);
    const world = await worldOf(bodies, space);
    await world.step(1);
    tick(bodies, space);
    expect(await world.read(0, count)).toEqual(bodiesOf(bodies));
    expect(await world.pairs()).toHaveLength(0);
  });

  it('refuses bodies that it does not have, or that the arithmetic cannot hold', async () => {
    const bodies = dice('bad').many(2, () => ({ room: 10 }));
    const world = await worldOf(bodies, spaceOf(bodies, 50));
    expect(() => world.write(1, bodiesOf(bodies))).toThrow(RangeError);
    await expect(world.read(1, 2)).rejects.toThrow(RangeError);
    for (const change of [{ radius: MAX_RADIUS + 1 }, { radius: -METRE }, { mass: MAX_MASS + 1 }])
      expect(() => world.write(1, bodiesOf([{ ...bodies[0], ...change }]))).toThrow(/body 1 has/);
  });
});
