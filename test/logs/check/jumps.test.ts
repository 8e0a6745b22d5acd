// Every row takes part in a test that can fail.
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { checkPaths } from '../../../logs/check/files.js';
import { checkSamples } from '../../../logs/check/samples.js';
import { METRE } from '../../../games/race/physics/fixed.js';
import { sampleAt } from '../../../games/race/kernels/kernel.js';
import { generate } from '../../../sim/play/generate.js';
import { Recording } from '../../../logs/recording/reader.js';
import { RecordingWriter } from '../../../logs/recording/writer.js';
import { scratch, scratchFile } from '../../support/files.js';
import { scenarioOf } from '../../support/matches.js';

const LIMITS = [{ maxAccel: 15 }, { maxSpeed: 5 }];
const SEEDED = { seed: 1, numRuns: 300 };
/** A level circle at 3 m/s, which needs 10.3 m/s². */
const honest = (t) => ({ t, x: 3 * Math.sin(t + 1), y: 3 * Math.cos(t + 1), z: 0.1234 });
const even = (rate, count) => Array.from({ length: count }, (_, i) => honest(i / rate));
const moved = (samples, metresAt) => samples.map((one, i) => ({ ...one, x: one.x + metresAt(i) }));
const verdicts = (samples) => LIMITS.map((limits) => checkSamples(samples, limits).verdict);
const CAUGHT = ['violation', 'violation'];

/** From 2 Hz to 20 kHz, evenly or not, and perhaps rounded to the millisecond. */
const track = fc
  .record({
    rate: fc.oneof(
      fc.constantFrom(60, 80, 120, 200, 240),
      fc.nat(400).map((n) => 2 * 10 ** (n / 100)),
    ),
    wobbles: fc.oneof(
      fc.constant([10]),
      fc.array(fc.integer({ min: 1, max: 19 }), { minLength: 2 }),
    ),
    count: fc.integer({ min: 3, max: 1500 }),
    rounded: fc.boolean(),
  })
  .map(({ rate, wobbles, count, rounded }) => {
    let t = 0;
    const samples = Array.from({ length: count }, (_, i) =>
      honest((t += wobbles[i % wobbles.length] / 10 / rate)),
    );
    return rounded && rate < 100
      ? samples.map((one) => ({ ...one, t: +one.t.toFixed(3) }))
      : samples;
  });

describe('a text track', () => {
  it('is in violation with one gross jump anywhere, at any rate, and never without', () => {
    const where = fc.oneof(fc.nat(), fc.constantFrom(0, 1, -1, -2));
    const shape = fc.constantFrom('spike', 'step', 'repeat');
    fc.assert(
      fc.property(track, where, shape, (samples, place, kind) => {
        const at = (place + samples.length) % samples.length;
        const jumped = {
          spike: () => moved(samples, (i) => (i === at ? 50 : 0)),
          step: () => moved(samples, (i) => (i >= Math.max(1, at) ? 50 : 0)),
          repeat: () => samples.toSpliced(at + 1, 0, { ...samples[at], x: samples[at].x + 50 }),
        }[kind]();
        expect(verdicts(samples)).not.toContain('violation');
        expect(verdicts(jumped)).toEqual(CAUGHT);
      }),
      SEEDED,
    );
  });

  it.each([
    [60, 2],
    [80, 2],
    [120, 3],
    [200, 5],
    [240, 6],
    [4040, 100],
    [40_400, 1000],
  ])('at %d Hz cannot hide a swerve of %d rows, which divides every stride', (rate, period) => {
    const samples = even(rate, 60 * period);
    const swerved = moved(samples, (i) => 0.5 * Math.cos((2 * Math.PI * i) / period));
    expect(verdicts(samples)).toEqual(['clean', 'clean']);
    expect(verdicts(swerved)).toEqual(CAUGHT);

    const { needs_accel: maxAccel, needs_speed: maxSpeed, ...peaks } = checkSamples(swerved);
    const under = (limits) => checkSamples(swerved, limits).verdict;
    expect(under({ maxAccel, maxSpeed })).toBe('clean');
    expect([under({ maxAccel: maxAccel - 0.002 }), under({ maxSpeed: maxSpeed - 0.002 })]).toEqual(
      CAUGHT,
    );
    expect(peaks.peak_accel).toBeGreaterThan(maxAccel);
    expect(peaks.peak_speed).toBeGreaterThan(maxSpeed);
  });

  it('cannot hide a jump among a few rows between two gaps', () => {
    const samples = [0, 0.05, 0.1, 100, 100.005, 100.01, 200, 200.05, 200.1].map(honest);
    expect(verdicts(samples)).toEqual(['clean', 'clean']);
    expect(verdicts(moved(samples, (i) => (i === 4 ? 50 : 0)))).toEqual(CAUGHT);
  });

  it.each([1, 20, 60, 1000])('at %d Hz cannot hide a jump on a stamp beside a pause', (rate) => {
    const run = (from) => even(rate, 20 + 2 * rate).map((one) => ({ ...one, t: one.t + from }));
    const twice = (t, metres) => [0, metres].map((x) => ({ ...honest(0), t, x }));
    for (const around of [
      (metres) => [...twice(0, metres), ...run(1000)],
      (metres) => [...run(0), ...twice(1000, metres)],
      (metres) => [...run(0), ...twice(1000, metres), ...run(2000)],
    ]) {
      expect(verdicts(around(0.01))).toEqual(['clean', 'clean']);
      const [byAccel, bySpeed] = verdicts(around(50));
      expect([byAccel === 'clean', bySpeed]).toEqual([false, 'violation']);
    }
  });

  it('is not judged where only a pause could excuse a jump on one stamp', async () => {
    const file = scratchFile('paused.csv', 't,x,y\n0,0,0\n0,500,0\n100,0,0\n200,0,0\n300,0,0\n');
    for (const limits of [{ maxAccel: 15 }, { maxSpeed: 7 }]) {
      expect(await checkPaths([file], { ...limits, timeUnit: 's' })).toMatchObject({
        passed: false,
        tracks: [{ verdict: 'unjudged' }],
        unjudged: [expect.stringMatching(/at 0 s it is in two places 500 m apart/)],
      });
    }
  });

  it('is clean under a rounded clock that looks even at first', () => {
    const late = [0.004, -0.004, 0.004, 0.006];
    const samples = Array.from({ length: 100 }, (_, i) => {
      const t = i / 50 + (late[i] ?? 0);
      return { t: +t.toFixed(2), x: 60 * t, y: 0.0001 };
    });
    expect(checkSamples(samples, { maxAccel: 15 }).verdict).toBe('clean');
    // The same three rows are a violation if the clock stays even.
    expect(checkSamples(samples.slice(0, 3), { maxAccel: 15 }).verdict).toBe('violation');
  });

  it('is clean under a clock so coarse that its stamps repeat', () => {
    const samples = even(1000, 2000).map(({ t }, i) => ({
      t: Math.floor(i / 50) / 20,
      x: 4.9 * t,
      y: 0.0001,
    }));
    expect(verdicts(samples)).toEqual(['clean', 'clean']);
  });

  it.each([3, 12])(
    'keeps to its speed when it is stamped on arrival, %d rows at a time',
    (bunch) => {
      const stampOf = (i) => (i - (i % bunch)) / 60 + (i % bunch) * 1.234e-4;
      const samples = even(60, 300).map(({ t }, i) => ({ t: stampOf(i), x: 4.9 * t, y: 0.0001 }));
      expect(checkSamples(samples, { maxSpeed: 5 }).verdict).toBe('clean');
    },
  );

  it.each([
    ['on every row', moved(even(60, 180), (i) => 50 * (i % 2))],
    ['on a repeated stamp', even(40, 200).toSpliced(101, 0, { ...honest(2.5), x: 5000 })],
    ['on its repeated last stamp', [...even(40, 201), { ...honest(5), x: 5000 }]],
  ])('that jumps %s is judged in a file as in memory', async (_, samples) => {
    const rows = samples.map((one) => `${Object.values(one).join()}\n`);
    const file = scratchFile('jump.csv', `t,x,y,z\n${rows.join('')}`);
    for (const limits of LIMITS) {
      const { tracks, passed, warnings } = await checkPaths([file], limits);
      expect(tracks).toMatchObject([{ ...checkSamples(samples, limits), verdict: 'violation' }]);
      expect(passed).toBe(false);
      expect(warnings.join()).not.toContain('--tolerance');
    }
  });
});

describe('a recording', () => {
  const BY_POSITIONS = [{ kernels: ['thrust'] }, { maxAccel: 31 }];

  async function flown(rate, keys = {}) {
    const folder = join(scratch, `flown-${rate}-${Object.keys(keys)}`);
    await generate(
      scenarioOf({ peers: 6, duration: 8, game: { tick_rate: rate }, ...keys }),
      folder,
    );
    return folder;
  }

  /** A copy of one of the folder's flights, with its x changed. */
  function edited(folder, xAt) {
    const writer = new RecordingWriter(join(scratch, 'edited.flight'));
    Recording.with(join(folder, 'clean', 'peer-0.flight'), (recording) => {
      const { id, limits, kernels, samples } = recording.footer;
      const { planes } = recording.read(0, samples);
      for (let i = 0; i < samples; i++)
        writer.add({ ...sampleAt(planes, i), px: xAt(planes.px[i], i, limits) });
      writer.finish({ id, limits, kernels, cheats: [] });
    });
    return writer.path;
  }

  const judged = async (path, options) => (await checkPaths([path], options)).tracks[0];

  it.each([
    [60, 2],
    [80, 2],
    [120, 3],
    [240, 6],
  ])('at %d Hz cannot hide a jump on one tick in %d', async (rate, period) => {
    const folder = await flown(rate);
    const path = edited(folder, (x, i) => x + (i % period === 1 ? 5 * METRE : 0));
    for (const options of BY_POSITIONS) {
      expect((await checkPaths([folder], options)).passed).toBe(true);
      const track = await judged(path, options);
      expect(track).toMatchObject({ verdict: 'violation', kernel: 'thrust' });
      expect(track.first_violation_s).toBeCloseTo(2 / rate, 5);
      expect(track.needs_accel).toBeGreaterThan(1000);
    }
    expect((await judged(path, {})).needs_accel).toBeGreaterThan(1000);
    const speedOf = async (file) => (await judged(file, { maxSpeed: 95 })).needs_speed;
    expect(await speedOf(join(folder, 'clean', 'peer-0.flight'))).toBeLessThan(95);
    expect(await speedOf(path)).toBeGreaterThan(95);
  });

  it.each([0, 1, 100, 320])(
    'cannot pass off a jump to a wall at tick %d as a bounce',
    async (tick) => {
      const path = edited(await flown(40), (x, i, { wallX }) => (i === tick ? wallX : x));
      for (const options of BY_POSITIONS)
        expect((await judged(path, options)).verdict).toBe('violation');
    },
  );

  it.each([10, 40, 60, 240])('at %d Hz is clean if it really bounces', async (rate) => {
    const tight = { bounds: [50, 50, 50], drag: 0.1 };
    for (const physics of [
      tight,
      { ...tight, collisions: true, wells: [{ position: [0, 0, 10], radius: 4, gravity: 20 }] },
    ]) {
      const folder = await flown(rate, { physics, peers: 12 });
      for (const options of BY_POSITIONS)
        expect((await checkPaths([folder], options)).confusion).toMatchObject({ cleared: 12 });
    }
  });
});
