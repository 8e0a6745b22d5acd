import { cpSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { checkPaths } from '../../../dist/logs/check/files.js';
import { runScenario } from '../../../dist/index.js';
import { generate } from '../../../dist/sim/play/generate.js';
import { Recording } from '../../../logs/recording/reader.js';
import { hasGpu } from '../../backends/has-gpu.js';
import { scratch } from '../../support/files.js';
import { convicted, run, scenarioOf, withRole } from '../../support/matches.js';
import { needs } from '../../support/needs.js';

const CHEATERS = [
  { count: 10, cheat: 'thrust-boost', factor: 1.01 },
  { count: 10, cheat: 'thrust-boost', thruster: 'bow' },
  { count: 10, cheat: 'no-gravity' },
  { count: 10, cheat: 'fast-clock' },
];
const SMALL = {
  peers: 8,
  duration: 8,
  // So tight that honest ships bounce.
  physics: { bounds: [50, 50, 50], drag: 0.1 },
  ships: { radius: [1, 2], engine_thrust: '15 kN' },
  cheaters: [
    { cheat: 'teleport', start: 3.5, every: 'once' },
    { cheat: 'snap-turn', start: 5 },
  ],
};
const [crowd, small] = [join(scratch, 'crowd'), join(scratch, 'small')];
const filesIn = (folder, label) =>
  readdirSync(join(folder, label)).map((name) => join(folder, label, name));
const copyOf = (name) => (
  cpSync(small, join(scratch, name), { recursive: true }),
  join(scratch, name)
);

beforeAll(async () => {
  const ships = { radius: [1, 4] };
  await generate(scenarioOf({ peers: 200, duration: 8, ships, cheaters: CHEATERS }), crowd);
  await generate(scenarioOf(SMALL), small);
});

describe('check', () => {
  it('has no false alarm and no miss on 200 clients', async () => {
    const { confusion } = await checkPaths([crowd], {});
    expect(confusion).toEqual({
      caught: 40,
      missed: 0,
      false_alarms: 0,
      cleared: 160,
      unjudged: 0,
    });
  });

  it('misses the bow cheats, and only those, from positions alone', async () => {
    for (const options of [{ kernels: ['thrust'] }, { maxAccel: 30 }]) {
      const { confusion } = await checkPaths([crowd], options);
      expect(confusion).toMatchObject({ caught: 30, missed: 10, false_alarms: 0 });
    }
    expect((await checkPaths([crowd], { maxAccel: 20 })).confusion.false_alarms).toBe(160);
  });

  it('says when, by which kernel, and by how much, past what a kernel can hold', async () => {
    const { tracks, confusion } = await checkPaths([small], {});
    expect(confusion).toMatchObject({ caught: 2, cleared: 6 });
    const [jump, turn] = tracks
      .filter(({ label }) => label === 'cheat')
      .sort((a, b) => a.first_violation_s - b.first_violation_s);
    expect(turn).toMatchObject({ kernel: 'replay', first_violation_s: 5 });
    expect(jump).toMatchObject({ kernel: 'thrust', first_violation_s: 3.5, samples: 321 });
    expect(jump.peak_accel).toBeGreaterThan(100 * jump.max_accel);
  });

  it.for(['js', 'gpu'])('gives on %s what it gives on simd', async (backend, context) => {
    if (backend === 'gpu') needs(context, await hasGpu(), 'a WebGPU adapter');
    const { tracks } = await checkPaths([small], { backend: 'simd' });
    expect(await checkPaths([small], { backend })).toMatchObject({ backend, tracks });
  });

  it('takes no verdict from the folder that a file lies in', async () => {
    const folder = copyOf('swapped');
    renameSync(filesIn(folder, 'cheat')[0], join(folder, 'clean', 'a.flight'));
    renameSync(filesIn(folder, 'clean')[1], join(folder, 'cheat', 'b.flight'));
    const { confusion } = await checkPaths([folder], {});
    expect(confusion).toMatchObject({ caught: 1, missed: 1, false_alarms: 1, cleared: 5 });
  });

  it('finds a cheat on the first tick of a block and of a window', async () => {
    const folder = join(scratch, 'long');
    const starts = [8192, 32_769];
    const cheaters = starts.map((tick) => ({
      cheat: 'teleport',
      distance: 0.001,
      start: tick / 40,
      every: 'once',
    }));
    await generate(scenarioOf({ peers: 3, duration: 821, cheaters }), folder);
    const { tracks } = await checkPaths([folder], { maxSpeed: 1000 });
    const ticks = tracks.map((track) => Math.round(40 * track.first_violation_s));
    expect(ticks.sort((a, b) => a - b)).toEqual([0, ...starts]);
  });

  it.each([
    [
      'a changed sample',
      (bytes) => bytes.fill(7, 400, 401),
      /damaged: samples 0 to 320 have changed/,
    ],
    [
      'a changed limit',
      (bytes) =>
        Buffer.from(bytes.toString('latin1').replace('"gravityZ":-1', '"gravityZ":-2'), 'latin1'),
      /footer has changed/,
    ],
    ['a cut-off end', (bytes) => bytes.subarray(0, -100), /its end is cut off/],
    [
      'a hole',
      (bytes) => Buffer.concat([bytes.subarray(0, 50), bytes.subarray(102)]),
      /not the size/,
    ],
    ['a later format', (bytes) => bytes.fill(4, 8, 9), /reads recording formats 1 to 3, not 4/],
    ['nothing in it', () => '', /not a recording/],
  ])('reports a recording with %s, and judges the rest', async (name, damage, message) => {
    const folder = copyOf(name);
    const [file] = filesIn(folder, 'clean');
    writeFileSync(file, damage(readFileSync(file)));
    const { errors, confusion } = await checkPaths([folder], {});
    expect(errors).toEqual([expect.stringMatching(message)]);
    expect(confusion).toMatchObject({ caught: 2, false_alarms: 0, cleared: 5 });
  });

  it('keeps what it has judged when it is stopped', async () => {
    const stop = new AbortController();
    const result = await checkPaths([crowd], {
      signal: stop.signal,
      onProgress: () => stop.abort(),
    });
    expect(result.interrupted).toBe(true);
    expect(result.tracks.length).toBeGreaterThan(0);
    expect(result.tracks.length).toBeLessThan(200);
  });

  it('opens a recording of format 1', async () => {
    const { tracks } = await checkPaths(['test/logs/check/format-1.flight'], {});
    expect(tracks).toMatchObject([{ samples: 41, first_violation_s: 0.5, max_accel: 30 }]);
  });
});

describe('a run', () => {
  it('records the flights that generate makes, and its digest does not change', async () => {
    const scenario = scenarioOf({ ...SMALL, referees: { penalty: 'none' } });
    const [recorded, generated] = [join(scratch, 'recorded'), join(scratch, 'generated')];
    const { result } = await runScenario(scenario, { record: recorded });
    await generate(scenario, generated);
    for (const label of ['clean', 'cheat']) {
      const contents = (folder) => filesIn(folder, label).map((file) => readFileSync(file, 'hex'));
      expect(contents(recorded)).toEqual(contents(generated));
    }
    expect(filesIn(recorded, 'cheat')).toHaveLength(2);
    expect((await runScenario(scenario)).result.digest).toBe(result.digest);
  });

  it('plays a folder back, and knows from it who cheated and when', async () => {
    const result = await run({ peers: 8, duration: 8, tracks: { files: [small] } });
    const cheaters = filesIn(small, 'cheat').map((file) => Number(/(\d+)\.flight/.exec(file)[1]));
    expect(convicted(result)).toEqual(cheaters);
    expect(withRole(result, 'cheater')).toEqual(cheaters);
    expect(cheaters.map((peer) => result.peers[peer].cheated_at_s).sort()).toEqual([3.5, 5]);
    expect(result.metrics).toMatchObject({ detection_rate: 1, false_convictions: 0 });
    expect(result.proofs).toHaveLength(2);
  });

  it('scores by the labels, and no peer sees them', async () => {
    const folder = copyOf('relabelled');
    const before = await run({ peers: 8, duration: 8, tracks: { files: [folder] } });
    for (const [from, to] of [
      ['cheat', 'clean'],
      ['clean', 'cheat'],
    ]) {
      const [file] = filesIn(small, from);
      const name = file.slice(file.lastIndexOf('peer-'));
      renameSync(join(folder, from, name), join(folder, to, name));
    }
    const after = await run({ peers: 8, duration: 8, tracks: { files: [folder] } });
    expect(after.digest).toBe(before.digest);
    expect(after.metrics).toMatchObject({ cheaters: 2, detection_rate: 0.5, false_convictions: 1 });
    expect(after.warnings).toEqual([expect.stringMatching(/nothing says when/)]);
  });

  it('counts no cheat that comes after its end, and adds cheats of its own', async () => {
    const result = await run({
      peers: 8,
      duration: 3,
      tracks: { files: [small] },
      cheaters: [{ cheat: 'teleport', start: 0.5, every: 'once' }],
      referees: { penalty: 'none' },
    });
    expect(result.metrics).toMatchObject({
      cheaters: 1,
      cheating_batches: 1,
      detection_rate: 1,
      false_convictions: 0,
    });
  });

  it('refuses a recording of another tick rate', async () => {
    await expect(run({ game: { tick_rate: 20 }, tracks: { files: [small] } })).rejects.toThrow(
      /recorded at 40 ticks a second; set game.tick_rate/,
    );
  });
});

it('generate replaces an earlier recording, and no file of the user', async () => {
  const folder = copyOf('again');
  writeFileSync(join(folder, 'cheat', 'mine.csv'), '');
  const warnings = [];
  const scenario = scenarioOf({ peers: 2, duration: 1, cheaters: [{ cheat: 'equivocate' }] });
  await generate(scenario, folder, { onWarning: (text) => warnings.push(text) });
  expect(readdirSync(folder, { recursive: true }).sort()).toEqual([
    'cheat',
    'cheat/mine.csv',
    'clean',
    'clean/peer-0.flight',
    'clean/peer-1.flight',
  ]);
  expect(warnings).toEqual([expect.stringMatching(/equivocate left 1 of its flights legal/)]);
  expect(Recording.with(join(folder, 'clean/peer-1.flight'), ({ footer }) => footer.samples)).toBe(
    41,
  );
});
