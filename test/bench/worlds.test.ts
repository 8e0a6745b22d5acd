import { expect, it } from 'vitest';
import { openWorld } from '../../backends/world/open.js';
import { crowdOf } from '../../bench/crowd.js';
import { methodsFor, timeCrowd } from '../../bench/worlds.js';
import { drawWorlds } from '../../report/bench-worlds.js';
import { colorsFor } from '../../report/terminal.js';

it.each([
  [1500, 'hardware', 'simd+simd all:simd+simd gpu+simd simd+gpu gpu+gpu all:gpu+gpu', 0],
  [1e6, 'hardware', 'simd+simd gpu+gpu all:gpu+gpu', 1],
  [2e6, 'hardware', 'simd+simd gpu+gpu', 2],
  [1e5, 'software', 'simd+simd', 2],
  [200, 'none', 'simd+simd all:simd+simd', 1],
])('chooses what to time for %i bodies, where the GPU is %s', (bodies, gpu, timed, excuses) => {
  const leftOut = [];
  const names = methodsFor(bodies, { cpu: 'simd', gpu }, (what) => leftOut.push(what)).map(
    ({ search, detect, resolve }) => `${search === 'grid' ? '' : 'all:'}${detect}+${resolve}`,
  );
  expect([names.join(' '), leftOut.length]).toEqual([timed, excuses]);
});

it('gives no figure for a world that disagrees', async () => {
  const crowd = crowdOf(200);
  const spaces = [crowd.space, { ...crowd.space, drag: 1000 }];
  const worlds = await Promise.all(spaces.map((space) => openWorld(space, 'simd', expect.fail)));
  await expect(timeCrowd(worlds, crowd, 0)).rejects.toThrow('disagrees with simd on 200 bodies');
});

it('holds a grid against all pairs on the same device, at the same size', () => {
  const results = [
    [10, 'grid', 'simd', 2],
    [10, 'all-pairs', 'simd', 6],
    [10, 'grid', 'gpu', 1],
    [10, 'all-pairs', 'gpu', 7],
    [20, 'grid', 'gpu', 1],
  ].map(([bodies, search, on, median_ms]) => {
    const rates = { contacts_per_tick: 1, ticks_per_s: 1000 / median_ms };
    return { bodies, search, detect: on, resolve: on, median_ms, ...rates };
  });
  const table = drawWorlds({ world: { results, left_out: [] } }, colorsFor({ isTTY: false }));
  expect(table.match(/[\d.]+(?=×)/g).map(Number)).toEqual([3, 7]);
});
