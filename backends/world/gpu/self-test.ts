import { isDeepStrictEqual } from 'node:util';
import { IMMOVABLE, MAX_MASS, PUSH_FIELDS, type Body } from '../../../games/race/physics/body.js';
import { FINE_METRE, METRE } from '../../../games/race/physics/fixed.js';
import { bodiesOf, columnsOf } from '../columns.js';
import { tick } from '../reference.js';
import type { Pairs, Space, World } from '../world.js';

const TICKS = 3;
const SPACE: Space = {
  // Enough bodies for more than one workgroup.
  bodies: 150,
  gravity: [300, 0, -9000],
  drag: 500,
  walls: [90 * METRE, 70 * METRE, 80 * METRE],
  restitution: 26_000,
  mutual: true,
  pulls: [FINE_METRE >> 4, FINE_METRE >> 9],
};

/** Wells, asteroids, a pile whose contacts overflow a new list, fast bodies of any size, and junk. */
function trialBodies(): Body[] {
  let noise = 1;
  const within = (bound: number): number => {
    noise = (Math.imul(noise, 1_664_525) + 1_013_904_223) | 0;
    return Math.floor((noise / 2 ** 31) * bound) | 0;
  };
  return Array.from({ length: SPACE.bodies }, (_, i) => {
    const [fixed, piled, junk] = [i < 8, i >= 8 && i < 40, i >= 140];
    const spread = junk ? 2 ** 31 : (piled ? i % 3 : 60) * METRE;
    const speed = junk ? 2 ** 31 : (20 * FINE_METRE) >> (i % 11);
    // prettier-ignore
    return {
      px: within(spread), py: within(spread), pz: within(spread),
      vx: within(speed), vy: within(speed), vz: within(speed),
      radius: piled ? 2 * METRE : (30 * METRE + within(9 * METRE)) >> (i % 7),
      mass: fixed ? IMMOVABLE : 1 + Math.abs(within(MAX_MASS - 1) >> (i % 12)),
    };
  });
}

/** Sorts pairs, so that lists found in different orders can be compared. */
export function sortedPairs(pairs: Pairs): BigUint64Array {
  return new BigUint64Array(pairs.slice().buffer).sort();
}

/** Throws unless the worlds that `open` makes give the reference's bits. */
export async function selfTest(open: (space: Space) => Promise<World>): Promise<void> {
  const bodies = trialBodies();
  const world = await open(SPACE);
  try {
    world.write(0, bodiesOf(bodies));
    await world.step(TICKS);
    const { pairs, pushes } = Array.from({ length: TICKS }, () => tick(bodies, SPACE)).at(-1)!;
    const due = [
      sortedPairs(Uint32Array.from(pairs.flat())),
      columnsOf(PUSH_FIELDS, (field) => Int32Array.from(pushes, (push) => push[field])),
      bodiesOf(bodies),
    ];
    const given = [
      sortedPairs(await world.pairs()),
      await world.pushes(0, SPACE.bodies),
      await world.read(0, SPACE.bodies),
    ];
    if (!isDeepStrictEqual(given, due))
      throw new Error(`the ${world.name} world differs from the reference in the self-test`);
  } finally {
    await world.close();
  }
}
