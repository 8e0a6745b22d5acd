// What only a world on the GPU has: a list of pairs that grows, and a search with no grid.
import { afterAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { bodiesOf, columnsOf } from '../../backends/world/columns.js';
import { Program } from '../../backends/world/gpu/program.js';
import { selfTest, sortedPairs } from '../../backends/world/gpu/self-test.js';
import { openGpuWorld } from '../../backends/world/gpu/world.js';
import { openWorld } from '../../backends/world/open.js';
import { allPairs, tick } from '../../backends/world/reference.js';
import { PUSH_FIELDS } from '../../games/race/physics/body.js';
import { FINE_METRE, METRE } from '../../games/race/physics/fixed.js';
import { hasGpu } from '../backends/has-gpu.js';
import { needs } from '../support/needs.js';
import { CROWDS, dice, spaceOf } from './crowds.js';

const gpuPresent = await hasGpu();
// Held between tests, or each would compile and self-test the shaders again.
const program = gpuPresent ? await Program.acquire() : undefined;
afterAll(() => program?.release());
beforeEach((context) => needs(context, gpuPresent, 'a WebGPU adapter'));

const sorted = (pairs) => sortedPairs(Uint32Array.from(pairs)).join();

async function worldOf(bodies, space, options) {
  const world = await openGpuWorld(space, { resolve: 'gpu', ...options });
  onTestFinished(() => world.close());
  world.write(0, bodiesOf(bodies));
  return world;
}

describe.each(['gpu', 'all-pairs'])('detected by %s', (detect) => {
  it.each(Object.keys(CROWDS))('finds the pairs of the reference, in %s', async (crowd) => {
    for (let seed = 0; seed < Number(process.env.RUNS ?? 8); seed++) {
      const { bodies, space } = CROWDS[crowd](dice(seed));
      const world = await worldOf(bodies, space, { detect });
      await world.step(1);
      expect(sorted(await world.pairs())).toBe(sorted(allPairs(bodies, space).flat()));
    }
  });

  it('finds the pairs of more bodies than a tile holds', async () => {
    const bodies = dice('tiles').many(1100, () => ({ room: 45 }));
    const space = spaceOf(bodies, 50);
    const world = await worldOf(bodies, space, { detect });
    await world.step(1);
    expect(sorted(await world.pairs())).toBe(sorted(allPairs(bodies, space).flat()));
  });

  it('loses nothing when its list fills in the middle of a step', async () => {
    // Specks on a line, which all reach its middle in the 20th tick.
    const bodies = dice('rush')
      .many(60, () => ({ room: 0, speed: 0, radius: 0.01 }))
      .map((body, i) => {
        const speed = (i - 30) / 8;
        return { ...body, px: -19.5 * speed * METRE, vx: speed * FINE_METRE };
      });
    const space = spaceOf(bodies, 2000);
    const world = await worldOf(bodies, space, { detect });
    await world.step(24);
    const ticks = Array.from({ length: 24 }, () => tick(bodies, space));
    expect([ticks[18].pairs.length, ticks[19].pairs.length]).toEqual([0, (60 * 59) / 2]);
    expect(await world.read(0, 60)).toEqual(bodiesOf(bodies));
    expect(await world.pushes(0, 60)).toEqual(
      columnsOf(PUSH_FIELDS, (field) => Int32Array.from(ticks[23].pushes, (push) => push[field])),
    );
  });
});

it.each([
  ['gpu', 'gpu'],
  ['all-pairs', 'gpu'],
  ['gpu', 'simd'],
  ['simd', 'gpu'],
])('%s+%s holds as many pairs as its limit, and refuses one more', async (detect, resolve) => {
  const bodies = dice(1).many(40, () => ({ room: 1 }));
  const space = spaceOf(bodies, 50);
  const enough = await worldOf(bodies, space, { detect, resolve, mostPairs: 780 });
  await enough.step(1);
  expect(await enough.pairs()).toHaveLength(2 * 780);
  const short = await worldOf(bodies, space, { detect, resolve, mostPairs: 779 });
  await expect(short.step(3)).rejects.toThrow(/more than 779 contacts/);
  expect(await short.read(0, 40)).toEqual(bodiesOf(bodies));
});

it('fails the self-test of a world that is slightly wrong', async () => {
  const open = (space) =>
    openWorld({ ...space, restitution: space.restitution + 1 }, 'js', expect.fail);
  await expect(selfTest(open)).rejects.toThrow('differs from the reference');
});
