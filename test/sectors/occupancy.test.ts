import fc from 'fast-check';
import { expect, it } from 'vitest';
import { systemCrypto } from '../../net/crypto.js';
import { Occupancy } from '../../peer/sectors/occupancy.js';
import { METRE } from '../../games/race/physics/fixed.js';
import { Sectors } from '../../protocol/sectors.js';

const sectorsOf = (peers, size = 400) =>
  new Sectors(systemCrypto, new Uint8Array(32), peers, {
    size: size * METRE,
    witnesses: 4,
    keepers: 5,
  });

it('ships within sight share a sector, anywhere that a sample can be', () => {
  const place = fc.integer({ min: -(2 ** 31), max: 2 ** 31 - 1 });
  const step = fc.double({ min: -1, max: 1, noNaN: true });
  const property = fc.property(
    fc.constantFrom(64, 400, 32_000),
    fc.tuple(place, place, place),
    fc.tuple(step, step, step),
    (size, here, away) => {
      const sectors = sectorsOf(10, size);
      const there = here.map((at, axis) => at + Math.trunc(away[axis] * sectors.sight));
      const [a, b] = [sectors.around(here), sectors.around(there)];
      expect(a.length).toBeLessThanOrEqual(8);
      expect(a.some((sector) => b.includes(sector))).toBe(true);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
  const sectors = sectorsOf(10);
  expect(sectors.around([0, 0, 0])).toHaveLength(1);
  expect(sectors.around([400 * METRE, 0, 0])).not.toEqual(sectors.around([0, 0, 0]));
});

it('every peer keeps as many as keep it, and never itself', () => {
  const sectors = sectorsOf(23);
  for (let mover = 0; mover < 23; mover++) {
    const keepers = sectors.keepersOf(mover);
    expect(new Set([mover, ...keepers]).size).toBe(6);
    for (const keeper of keepers) expect(sectors.keptBy(keeper)).toContain(mover);
  }
});

it('company is mutual and bounded, and whoever it changes for is told', () => {
  const move = fc.tuple(fc.nat(11), fc.subarray([0, 1]));
  const property = fc.property(fc.array(move, { minLength: 40, maxLength: 60 }), (moves) => {
    const told = new Set();
    const occupancy = new Occupancy(4, (ship, sector) => told.add(`${ship}/${sector}`));
    const survey = () =>
      Array.from({ length: 24 }, (_, i) => [i >> 1, i & 1, occupancy.companyIn(i >> 1, i & 1)]);
    moves.forEach(([mover, sectors], epoch) => {
      const before = survey();
      told.clear();
      occupancy.place(mover, epoch, sectors);
      survey().forEach(([ship, sector, company], i) => {
        if (!company) return;
        const mutual = company.every((other) => occupancy.companyIn(other, sector).includes(ship));
        const same = `${company.toSorted()}` === `${before[i][2]?.toSorted()}`;
        const sound = mutual && company.length <= 4 && !company.includes(ship);
        if (!sound || !(same || ship === mover || told.has(`${ship}/${sector}`)))
          throw new Error(`ship ${ship} in sector ${sector} has ${company}`);
      });
    });
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});
