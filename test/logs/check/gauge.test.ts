import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { acrossGap } from '../../../logs/check/gap.js';
import { Profile } from '../../../logs/check/profile.js';
import { checkSamples } from '../../../logs/check/samples.js';

const G = 9.81;
const stamps = (rate, from, to) =>
  Array.from({ length: Math.round((to - from) * rate) + 1 }, (_, i) => from + i / rate);
/** A level circle that needs 12 m/s² to turn. */
const circle = (t, origin = 0) => ({
  t,
  x: origin + 3 * Math.sin(2 * t + 1),
  y: origin + 3 * Math.cos(2 * t + 1),
  z: 0,
});
const CIRCLE_THRUST = Math.hypot(12, G);

describe('an honest track', () => {
  it.each([0.5, 7, 40, 60, 1000])('at %d Hz, 5,000 km out, needs no more than it flew', (rate) => {
    const samples = stamps(rate, 0, 20).map((t) => ({ ...circle(t, 5e6), t: t + 1.7e9 }));
    const { verdict, peak_accel } = checkSamples(samples, { maxAccel: CIRCLE_THRUST });
    expect(verdict).toBe('clean');
    expect(peak_accel).toBeLessThan(CIRCLE_THRUST + 0.02);
    if (rate > 1) expect(peak_accel).toBeGreaterThan(0.99 * CIRCLE_THRUST);
  });

  it('is clean however its samples are spaced, with any error up to the tolerance', () => {
    const gapUs = fc.oneof(fc.nat(300), fc.nat(40_000), fc.nat(5_000_000));
    const error = fc.double({ min: -0.002, max: 0.002, noNaN: true });
    fc.assert(
      fc.property(fc.array(fc.tuple(gapUs, error), { minLength: 20, maxLength: 200 }), (steps) => {
        let t = 0;
        const samples = steps.map(([us, dz]) => ({ ...circle((t += us / 1e6)), z: dz }));
        const limits = { maxAccel: CIRCLE_THRUST + 1e-6, maxSpeed: 6 + 1e-6, tolerance: 0.002 };
        expect(checkSamples(samples, limits).verdict).not.toBe('violation');
      }),
    );
  });

  it.each([30, 60, 128, 600])('is clean with a %d Hz clock written in milliseconds', (rate) => {
    const at = (t) => ({ t: Math.round(1000 * t) / 1000, x: 50.123 * t, y: 0.0001 });
    const samples = stamps(rate, 0, 5).map(at);
    expect(checkSamples(samples, { maxAccel: 1, maxSpeed: 50.2 }).verdict).toBe('clean');
    const jumped = samples.map((one) => ({ ...one, x: one.x + (one.t > 3 ? 0.5 : 0) }));
    expect(checkSamples(jumped, { maxAccel: 1 }).first_violation_s).toBeCloseTo(3, 1);
  });

  it.each([60, 64, 90])('is clean with a %d Hz clock written in hundredths', (rate) => {
    const samples = stamps(rate, 0, 5).map((t) => ({ t: +t.toFixed(2), x: 10.123 * t, y: 0.0001 }));
    expect(checkSamples(samples, { maxAccel: 1 }).verdict).toBe('clean');
  });

  it('gets no allowance at 100 Hz for a sample that is lost now and then', () => {
    const samples = stamps(100, 0, 5)
      .filter((_, i) => i % 50 !== 49)
      .map((t) => ({ t, x: 50.123 * t + (t > 3 ? 0.02 : 0), y: 0.0001 }));
    expect(checkSamples(samples, { maxAccel: 1 }).verdict).toBe('violation');
  });

  it('gets no allowance for a clock that only skips beats', () => {
    const samples = stamps(40, 0, 5)
      .filter((_, i) => i % 7 !== 3)
      .map((t) => ({ t, x: 50.123 * t + (t > 3 ? 0.02 : 0), y: 0.0001 }));
    expect(checkSamples(samples, { maxAccel: 1 }).verdict).toBe('violation');
  });

  it('is clean with positions written in centimetres, unless told that they are exact', () => {
    const cm = (value) => Math.round(100 * value) / 100;
    const samples = stamps(40, 0, 5)
      .map((t) => circle(t))
      .map(({ t, x, y, z }) => ({ t, x: cm(x), y: cm(y), z }));
    expect(checkSamples(samples, { maxAccel: 16 }).verdict).toBe('clean');
    expect(checkSamples(samples, { maxAccel: 16, tolerance: 0 }).verdict).toBe('violation');
  });
});

describe('a gap of 4 s between two rests', () => {
  const across = (metres, flat) =>
    [...stamps(100, 0, 2), ...stamps(100, 6, 8)].map((t) => ({
      t,
      x: t > 4 ? metres : 0,
      y: 0.0001,
      ...(flat ? {} : { z: 0 }),
    }));

  // Half the time speeding up and half braking covers a·T²/4.
  it.each([
    ['in 2D', true, 80, 83],
    ['against gravity', false, 4 * Math.sqrt(20 ** 2 - G ** 2), 78],
  ])('%s can be flown as far as the limit allows, and no further', (_, flat, furthest, tooFar) => {
    expect(checkSamples(across(furthest, flat), { maxAccel: 20 }).verdict).toBe('clean');
    expect(checkSamples(across(tooFar, flat), { maxAccel: 20 })).toMatchObject({
      first_violation_s: 6,
      detail: expect.stringMatching(/to cross a gap of 4 s it needs a thrust of 2[01]\.\d+ m/),
    });
  });

  it('is held to a speed limit', () => {
    const verdicts = [39, 41].map((metres) => {
      const { verdict, kernel } = checkSamples(across(metres, true), { maxSpeed: 10 });
      return [verdict, kernel];
    });
    expect(verdicts).toEqual([
      ['clean', null],
      ['violation', 'speed'],
    ]);
  });
});

it('no flight across a gap is said to need more than it used', () => {
  const heading = fc.tuple(...Array(3).fill(fc.integer({ min: -9, max: 9 })));
  fc.assert(
    fc.property(fc.array(heading, { minLength: 12, maxLength: 12 }), (headings) => {
      // Full thrust of 1, turned each second: one second before the gap, ten in it, and one after.
      const hats = [
        (t) => (t < 1 ? t : Math.max(0, (11 - t) / 10)),
        (t) => (t > 11 ? 12 - t : Math.max(0, (t - 1) / 10)),
      ];
      const [entering, leaving] = hats.map((hat) => ({
        seconds: 1,
        change: [0, 1, 2].map((axis) =>
          headings.reduce(
            (sum, u, i) => sum + (hat(i + 0.5) * u[axis]) / (Math.hypot(...u) || 1),
            0,
          ),
        ),
      }));
      expect(acrossGap(entering, 10, leaving, 0).accel).toBeLessThan(1 + 1e-9);
    }),
  );
});

it('with no limit, says what a track needs, and that is the least that passes', () => {
  const samples = stamps(100, 0, 5).map((t) => circle(t));
  const { verdict, needs_accel: accel, needs_speed: speed } = checkSamples(samples);
  expect(verdict).toBe('unjudged');
  const under = (limits) => checkSamples(samples, limits).verdict;
  expect(under({ maxAccel: accel, maxSpeed: speed })).toBe('clean');
  expect([under({ maxAccel: accel - 0.002 }), under({ maxSpeed: speed - 0.002 })]).toEqual([
    'violation',
    'violation',
  ]);
});

it('does not call a track clean that is too short to judge', () => {
  for (const samples of [[], [circle(0), circle(1)], stamps(1000, 0, 0.03).map((t) => circle(t))])
    expect(checkSamples(samples, { maxAccel: 1 })).toMatchObject({
      verdict: 'unjudged',
      peak_accel: null,
    });
});

it.each([
  [[circle(1), circle(0)], {}, /samples\[1\]: time runs backwards/],
  [[circle(0), { ...circle(1), y: NaN }], {}, /samples\[1\]: .* must have finite numbers/],
  [[circle(0), { t: 1, x: 0, y: 0 }], {}, /samples\[1\]: .* t, x, y and z/],
  [[], { maxAccel: NaN }, /maxAccel: NaN is not a number/],
])('refuses %j under %j', (samples, limits, message) => {
  expect(() => checkSamples(samples, limits)).toThrow(message);
});

it("a plot's profile keeps each stride's peak, and its time, as the track grows", () => {
  const profile = new Profile();
  for (let t = 0; t < 3000; t++)
    for (const stride of [0, 1, 2])
      profile.add('speed', t, stride, t === 100 * stride + 50 ? 9 : 1);
  for (const stride of [0, 1, 2]) {
    const peaks = profile.points('speed', stride).filter(({ value }) => value > 1);
    expect(peaks).toHaveLength(1);
    expect(Math.abs(peaks[0].seconds - (100 * stride + 50))).toBeLessThan(4);
  }
});
