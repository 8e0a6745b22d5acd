import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { batchOf, CLEAN } from '../../../games/race/kernels/kernel.js';
import { KERNELS } from '../../../games/race/kernels/registry.js';
import { FINE_METRE, METRE } from '../../../games/race/physics/fixed.js';
import { FIELDS, packControls, shipAt } from '../../../games/race/physics/ship.js';
import { anyFlight, fly, limitsFor } from '../../support/flying.js';

const { thrust, reach, replay } = KERNELS;
const limits = limitsFor();
const burn = () => packControls({ main: 32 });
const firstBad = (kernel, samples, rules = limits) =>
  kernel.judge(batchOf(rules, samples)).firstBad;
const edited = (samples, from, edit) =>
  samples.map((ship, i) => (i < from ? ship : { ...ship, ...edit(ship) }));

describe.each([thrust, reach, replay])('$name', (kernel) => {
  it('passes every legal flight', () => {
    fc.assert(
      fc.property(anyFlight, (flight) => firstBad(kernel, flight.samples, flight.limits) === CLEAN),
      { numRuns: 500 },
    );
  });

  it.each([
    ['bouncing in a corner', { bounds: [50, 50, 50], gravity: [-9, -9, -9] }, {}],
    ['thrusting into a wall', { bounds: [50, 50, 50] }, { main: 32 }],
    [
      'crossing the largest arena',
      { bounds: [32000, 32000, 32000], gravity: [9, 9, 3] },
      { main: 32 },
    ],
    ['opposing thrusters together', {}, { main: 32, up: 32, down: 32, left: 32, right: 32 }],
  ])('passes %s', (_, world, throttles) => {
    const rules = limitsFor(world);
    const samples = fly(rules, 4000, () => packControls(throttles));
    expect(samples.some((ship) => Math.abs(ship.pz) === rules.wallZ)).toBe(true);
    expect(firstBad(kernel, samples, rules)).toBe(CLEAN);
  });

  it('names the tick of a 10 cm jump', () => {
    const samples = edited(fly(limits, 80, burn), 50, ({ px }) => ({ px: px + METRE / 10 }));
    expect(firstBad(kernel, samples)).toBe(50);
  });

  it('finds 2% too much thrust', () => {
    const boosted = { ...limits, engine: Math.round(limits.engine * 1.02) };
    expect(firstBad(kernel, fly(boosted, 80, burn))).not.toBe(CLEAN);
  });

  it('finds a sideways jump on the tick of a bounce', () => {
    const rules = limitsFor({ bounds: [50, 50, 50] });
    const samples = fly(rules, 200, () => 0);
    const bounce = samples.findIndex((ship) => ship.pz === -rules.wallZ);
    const jumped = edited(samples, bounce, ({ px }) => ({ px: px + METRE }));
    expect(firstBad(kernel, jumped, rules)).toBe(bounce);
  });

  it('does not let a jump wrap round to clean', () => {
    const rules = limitsFor({ bounds: [32000, 32000, 32000], gravity: [0, 0, 0] });
    const edge = rules.wallX - 1;
    // Squares that wrap to 0, second differences that wrap to 0, and the widest legal jump.
    for (const [from, to] of [
      [0, 1 << 16],
      [0, 1 << 24],
      [0, -(2 ** 31)],
      [edge, -edge],
    ]) {
      const samples = fly(rules, 40, () => 0, shipAt([from, 0, 0]));
      samples[39].px = to;
      expect(firstBad(kernel, samples, rules)).toBe(39);
    }
  });

  it('does not judge the lead-in', () => {
    const samples = edited(fly(limits, 80, burn), 5, ({ px }) => ({ px: px + METRE }));
    expect(kernel.judge(batchOf(limits, samples, 40)).firstBad).toBe(CLEAN);
  });

  it('gives different clean flights different checksums', () => {
    const checksums = [8, 16, 24, 32].map((main) => {
      const samples = fly(limits, 40, () => packControls({ main, left: main }));
      return kernel.judge(batchOf(limits, samples)).checksum;
    });
    expect(new Set(checksums).size).toBe(4);
  });
});

it('replay finds one unit in the last place of any field', () => {
  const state = fc.constantFrom(...FIELDS.filter((field) => field !== 'controls'));
  fc.assert(
    fc.property(anyFlight, state, fc.integer({ min: 1, max: 600 }), (flight, field, tick) => {
      flight.samples[tick][field]++;
      expect(firstBad(replay, flight.samples, flight.limits)).toBe(tick);
    }),
  );
});

it('replay refuses a throttle past full, though it was flown exactly', () => {
  const samples = fly(limits, 40, (tick) => packControls({ main: tick < 9 ? 32 : 33 }));
  expect(firstBad(replay, samples)).toBe(9);
  expect(replay.explain(batchOf(limits, samples), 9)).toMatch(/throttle past full/);
});

it.each([reach, replay])('$name refuses an orientation that is not a unit quaternion', (kernel) => {
  for (const qw of [0, 45_000, 1 << 16, -(2 ** 31)]) {
    const samples = fly(limits, 3, () => 0, { ...shipAt([0, 0, 0]), qw, qy: 0 });
    expect(firstBad(kernel, samples)).toBe(1);
  }
});

it('reach sees a snap turn and a false velocity, which thrust cannot', () => {
  const samples = fly(limits, 40, () => 0);
  for (const edit of [() => ({ qw: 32768, qy: 0 }), ({ vx }) => ({ vx: vx + FINE_METRE })]) {
    expect(firstBad(reach, edited(samples, 20, edit))).toBe(20);
    expect(firstBad(thrust, edited(samples, 20, edit))).toBe(CLEAN);
  }
});

it('explains a violation in SI units', () => {
  const batch = batchOf(limits, fly({ ...limits, engine: limits.engine * 2 }, 10, burn));
  expect(thrust.explain(batch, 2)).toMatch(
    /25 ms apart need a thrust of (59\.9|60)\d* m\/s², .* allow 30\.\d+ m\/s²/,
  );
  expect(replay.explain(batch, 1)).toMatch(
    /^it is 0\.019 m from where the signed controls take it/,
  );
});
