import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { tick } from '../../../backends/world/reference.js';
import { IMMOVABLE, MAX_MASS, noPush } from '../../../games/race/physics/body.js';
import { touch } from '../../../games/race/physics/contact.js';
import { FINE_METRE, METRE, UNIT } from '../../../games/race/physics/fixed.js';
import { attract } from '../../../games/race/physics/well.js';

const SPACE = {
  gravity: [0, 0, 0],
  drag: 0,
  walls: [16_000 * METRE, 16_000 * METRE, 16_000 * METRE],
  restitution: UNIT / 2,
  mutual: true,
  pulls: [],
};

/** In metres, and metres a tick. */
function body(position, velocity = [0, 0, 0], radius = 1, mass = 100) {
  const [px, py, pz] = position.map((metres) => Math.round(metres * METRE) | 0);
  const [vx, vy, vz] = velocity.map((metres) => Math.round(metres * FINE_METRE) | 0);
  return { px, py, pz, vx, vy, vz, radius: Math.round(radius * METRE), mass };
}
const momentum = (bodies) =>
  ['vx', 'vy', 'vz'].map((v) => bodies.reduce((sum, one) => sum + one.mass * one[v], 0));
const energy = (bodies) =>
  bodies.reduce((sum, { mass, vx, vy, vz }) => sum + mass * (vx * vx + vy * vy + vz * vz), 0);

const real = (min, max) => fc.integer({ min: 1000 * min, max: 1000 * max }).map((n) => n / 1000);
const triple = (size) => fc.tuple(real(-size, size), real(-size, size), real(-size, size));
const anyBody = (room, speed) =>
  fc
    .tuple(triple(room), triple(speed), real(0.1, 4), fc.integer({ min: 1, max: MAX_MASS }))
    .map((parts) => body(...parts));

describe('two spheres', () => {
  it('touch when floating point says so, to within a thousandth, and agree with each other', () => {
    fc.assert(
      fc.property(anyBody(6, 6), anyBody(6, 6), (a, b) => {
        const d = ['px', 'py', 'pz'].map((p) => (a[p] - b[p]) / METRE);
        const w = ['vx', 'vy', 'vz'].map((v) => (a[v] - b[v]) / FINE_METRE);
        const dot = (x, y) => x.reduce((sum, value, i) => sum + value * y[i], 0);
        const when = Math.min(1, Math.max(0, -dot(d, w) / (dot(w, w) || 1)));
        const clearance =
          Math.hypot(...d.map((x, i) => x + when * w[i])) - (a.radius + b.radius) / METRE;
        const [mine, theirs] = [touch(a, b, -1), touch(b, a, 1)];
        if (Math.abs(clearance) > 0.012) expect(mine !== undefined).toBe(clearance < 0);
        expect(theirs).toEqual(
          mine && { ...mine, nx: -mine.nx | 0, ny: -mine.ny | 0, nz: -mine.nz | 0 },
        );
      }),
      { numRuns: 2000 },
    );
  });

  it.each([0, 0.5, 1])(
    'bounce as mass and a restitution of %d say, at the moment of touch',
    (e) => {
      const bodies = [body([-2.25, 0, 0], [1, 0, 0], 1, 100), body([0, 0, 0], [0, 0, 0], 1, 300)];
      tick(bodies, { ...SPACE, restitution: e * UNIT });
      const [light, heavy] = [1 - 0.75 * (1 + e), 0.25 * (1 + e)];
      expect(bodies.map(({ vx }) => vx / FINE_METRE)).toEqual([
        expect.closeTo(light, 3),
        expect.closeTo(heavy, 3),
      ]);
      expect(bodies.map(({ px }) => px / METRE)).toEqual([
        expect.closeTo(-2 + 0.75 * light, 2),
        expect.closeTo(0.75 * heavy, 2),
      ]);
    },
  );

  it('do not tunnel: 10 cm across, at 12 m a tick each', () => {
    for (let start = 30; start < 42; start += 0.37) {
      const bodies = [
        body([-start, 0, 0], [12, 0, 0], 0.05),
        body([start, 0, 0], [-12, 0, 0], 0.05),
      ];
      for (let i = 0; i < 6; i++) tick(bodies, SPACE);
      expect([bodies[0].px < bodies[1].px, bodies[0].vx / FINE_METRE]).toEqual([
        true,
        expect.closeTo(-6, 2),
      ]);
    }
  });

  it('part when they have one centre', () => {
    const bodies = [body([0, 0, 0]), body([0, 0, 0])];
    for (let i = 0; i < 12; i++) tick(bodies, SPACE);
    expect((bodies[1].px - bodies[0].px) / METRE).toBeCloseTo(2, 2);
  });
});

it('a crowd keeps its momentum exactly, and gains no energy', () => {
  fc.assert(
    fc.property(fc.array(anyBody(4, 1), { minLength: 2, maxLength: 30 }), (bodies) => {
      const [before, most] = [momentum(bodies), energy(bodies)];
      for (let i = 0; i < 10; i++) tick(bodies, { ...SPACE, restitution: UNIT });
      expect(momentum(bodies)).toEqual(before);
      expect(energy(bodies)).toBeLessThanOrEqual(1.002 * most);
    }),
  );
});

describe('a well', () => {
  it('pulls by the inverse square, to a thousandth', () => {
    fc.assert(
      fc.property(triple(3000), real(1, 500), (position, radius) => {
        const push = noPush();
        attract(push, body(position), body([0, 0, 0], [0, 0, 0], radius), FINE_METRE);
        const distance = Math.hypot(...position);
        fc.pre(distance > 0);
        const due = FINE_METRE * Math.min(1, (radius / distance) ** 2);
        const errors = [push.vx, push.vy, push.vz].map(
          (v, i) => v + (due * position[i]) / distance,
        );
        expect(Math.hypot(...errors)).toBeLessThan(due / 1000 + 3);
      }),
      { numRuns: 1000 },
    );
  });

  it('holds an orbit within 1% of its radius for 100 turns', () => {
    const [radius, pull] = [200, 30 / 40 ** 2];
    const speed = Math.sqrt((pull * 100 ** 2) / radius);
    const moon = body([radius, 0, 0], [0, 0.6 * speed, 0.8 * speed]);
    const bodies = [body([0, 0, 0], [0, 0, 0], 100, IMMOVABLE), moon];
    const space = { ...SPACE, pulls: [Math.round(pull * FINE_METRE)] };
    let [turns, worst] = [0, 0];
    for (let i = 0; i < (100.5 * 2 * Math.PI * radius) / speed; i++) {
      const before = moon.py;
      tick(bodies, space);
      if (before < 0 && moon.py >= 0) turns++;
      worst = Math.max(worst, Math.abs(Math.hypot(moon.px, moon.py, moon.pz) / METRE / radius - 1));
    }
    expect(turns).toBe(100);
    expect(worst).toBeLessThan(0.01);
  });
});
