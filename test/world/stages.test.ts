import { describe, expect, it } from 'vitest';
import { CapabilityError } from '../../backends/backend.js';
import { bodiesOf } from '../../backends/world/columns.js';
import { allPairs, tick } from '../../backends/world/reference.js';
import { openStages } from '../../backends/world/stages.js';
import { CROWDS, dice, spaceOf } from './crowds.js';

const sorted = (pairs) =>
  Array.from({ length: pairs.length / 2 }, (_, i) => `${pairs[2 * i]} ${pairs[2 * i + 1]}`)
    .sort()
    .join();

describe.each(['js', 'simd'])('%s', (name) => {
  it.each(Object.keys(CROWDS))(
    'finds the same pairs with a grid and without, in %s',
    async (crowd) => {
      for (let seed = 0; seed < Number(process.env.RUNS ?? 8); seed++) {
        const { bodies, space } = CROWDS[crowd](dice(seed));
        const stages = await openStages(name, space);
        const due = sorted(allPairs(bodies, space).flat());
        expect(sorted(stages.detect(bodiesOf(bodies)))).toBe(due);
        expect(sorted(stages.detectAllPairs(bodiesOf(bodies)))).toBe(due);
      }
    },
  );

  it('resolves pairs that were found elsewhere, in any order', async () => {
    const { bodies, space } = CROWDS['junk of every size'](dice(1));
    const columns = bodiesOf(bodies);
    const { pairs } = tick(bodies, space);
    (await openStages(name, space)).resolve(columns, Uint32Array.from(pairs.reverse().flat()));
    expect(columns).toEqual(bodiesOf(bodies));
  });

  it('holds as many pairs as its limit, and refuses one more', async () => {
    const bodies = dice(1).many(10, () => ({ room: 1 }));
    const space = spaceOf(bodies, 50);
    const [enough, short] = await Promise.all(
      [45, 44].map((most) => openStages(name, space, most)),
    );
    for (const detect of ['detect', 'detectAllPairs']) {
      expect(enough[detect](bodiesOf(bodies))).toHaveLength(2 * 45);
      expect(() => short[detect](bodiesOf(bodies))).toThrow(/more than 44 contacts/);
      expect(() => short[detect](bodiesOf(bodies))).toThrow(CapabilityError);
    }
  });
});
