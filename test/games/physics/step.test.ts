import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { FINE_METRE, METRE, mulQ15, RADIAN, UNIT } from '../../../games/race/physics/fixed.js';
import { packControls, shipAt, toBody } from '../../../games/race/physics/ship.js';
import { fly, limitsFor } from '../../support/flying.js';

const idle = () => 0;
const burn = () => packControls({ main: 32 });
const metresPerSecond = (velocity) => (velocity * 40) / FINE_METRE;
const space = { gravity: [0, 0, 0] };

it('mulQ15 is the exact floor of the 64-bit product', () => {
  fc.assert(
    fc.property(fc.integer(), fc.integer({ min: -UNIT, max: UNIT - 1 }), (a, b) => {
      expect(mulQ15(a, b)).toBe(Number(BigInt.asIntN(32, (BigInt(a) * BigInt(b)) >> 15n)));
    }),
    { numRuns: 2000 },
  );
});

describe('a ship', () => {
  it('falls as gravity says', () => {
    const last = fly(limitsFor(), 80, idle).at(-1);
    expect(metresPerSecond(last.vz)).toBeCloseTo(-19.62, 3);
    expect(last.pz / METRE).toBeCloseTo(-0.5 * 9.81 * 2 * 2.025, 2);
  });

  it('accelerates by thrust over mass', () => {
    const mass = (4 / 3) * Math.PI * 27 * 500;
    const limits = limitsFor(space, { radius: 3, density: 500, engineThrust: 12 * mass });
    expect(metresPerSecond(fly(limits, 40, burn).at(-1).vz)).toBeCloseTo(12, 2);
  });

  it('reaches terminal velocity under drag', () => {
    const last = fly(limitsFor({ drag: 0.5 }), 800, idle).at(-1);
    expect(metresPerSecond(last.vz)).toBeCloseTo(-9.81 / 0.5, 1);
  });

  it.each([
    ['left', [0, 1, 0]],
    ['right', [0, -1, 0]],
    ['up', [0, 0, 1]],
    ['down', [0, 0, -1]],
  ])('swings its nose %s', (thruster, side) => {
    const level = { ...shipAt([0, 0, 0]), qw: UNIT, qy: 0 };
    const last = fly(limitsFor(space), 10, () => packControls({ [thruster]: 32 }), level).at(-1);
    expect((Math.abs(last.pitchSpin + last.yawSpin) * 40) / RADIAN).toBeCloseTo(3, 3);
    expect(toBody(last, side)[0]).toBeCloseTo(Math.sin(0.5 * 12 * 0.25 * 0.275), 2);
  });

  it('leaves a wall at half the speed', () => {
    const limits = limitsFor(space);
    const start = { ...shipAt([limits.wallX - METRE, 0, 0]), vx: 2 * FINE_METRE };
    expect(fly(limits, 1, idle, start)[1]).toMatchObject({ px: limits.wallX, vx: -FINE_METRE });
  });
});

it.each([
  [{ bounds: [32000, 50, 50], tickRate: 10 }, {}, /could reach \d+ m a tick/],
  [{ gravity: [0, 0, -2000] }, {}, /gravity is 2000/],
  [{}, { engineThrust: 1e9 }, /the most is 1000 m\/s²/],
  [{}, { engineThrust: 1e-6 }, /too little/],
  [{}, { radius: 400 }, /does not fit/],
])('refuses rules outside the ranges: %j %j', (world, design, message) => {
  expect(() => limitsFor(world, design)).toThrow(message);
});
