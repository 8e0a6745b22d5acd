import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { checkPaths } from '../../../dist/logs/check/files.js';
import { windowsOf } from '../../../dist/logs/check/windows.js';
import { runScenario } from '../../../dist/index.js';
import { flightHeading, flightRows } from '../../../dist/report/flight-csv.js';
import { generate } from '../../../dist/sim/play/generate.js';
import { Recording } from '../../../dist/logs/recording/reader.js';
import { scratch } from '../../support/files.js';
import { run, scenarioOf } from '../../support/matches.js';

const SKY = {
  bounds: [70, 70, 70],
  drag: 0.05,
  wells: [{ radius: 6, gravity: 2 }],
  asteroids: [{ count: 30, radius: [1, 3], belt: [14, 28], thickness: 20 }],
};
const CHEATERS = [
  { cheat: 'ghost' },
  // The last tick of one block, and the first of the next.
  { cheat: 'fake-bounce', speed: 0.01, start: 255 / 40, every: 'once' },
  { cheat: 'fake-bounce', speed: 0.01, start: 256 / 40, every: 'once' },
  { cheat: 'fake-bounce', factor: 1.1 },
  { cheat: 'thrust-boost', factor: 1.01 },
  { cheat: 'teleport', start: 7, every: 'once' },
  ...[
    'no-gravity',
    'fast-clock',
    'wall-clip',
    'illegal-controls',
    'drift',
    'speed',
    'snap-turn',
  ].map((cheat) => ({ cheat, start: 1 })),
];
const melee = (duration, backend) =>
  scenarioOf({
    peers: 24,
    duration,
    physics: { ...SKY, collisions: true, backend },
    ships: { radius: [2, 3] },
    cheaters: CHEATERS,
  });
const folder = join(scratch, 'melee');
const filesIn = (root) =>
  readdirSync(root, { recursive: true })
    .filter((name) => name.endsWith('.flight'))
    .sort()
    .map((name) => join(root, name));
const contents = (root) => filesIn(root).map((file) => readFileSync(file, 'base64'));
const firstCheat = (file) => Recording.with(file, ({ footer }) => footer.cheats[0]?.[0]);

beforeAll(() => generate(melee(13), folder));

describe('check, among wells, asteroids and ships', () => {
  it('says so when it is told to believe every push', async () => {
    const [file] = filesIn(folder);
    const said = async (kernels) =>
      JSON.stringify((await checkPaths([file], { kernels })).assumptions);
    expect(await said(['thrust', 'replay'])).toMatch(/whatever push it claims is believed/);
    expect(await said(['contact'])).not.toMatch(/believed/);
  });

  it('finds every cheat on its first tick, and raises no false alarm', async () => {
    const { confusion, tracks, errors } = await checkPaths([folder], {});
    expect(errors).toEqual([]);
    expect(confusion).toMatchObject({ caught: 13, missed: 0, false_alarms: 0, cleared: 11 });
    const cheats = tracks.filter(({ label }) => label === 'cheat');
    for (const { file, first_violation_s: seconds } of cheats)
      expect(Math.round(40 * seconds)).toBe(firstCheat(file));
    expect(cheats.filter(({ kernel }) => kernel === 'contact')).toHaveLength(4);
  });

  it('takes the pushes out of peaks and plots', async () => {
    const plotted = [];
    const { tracks } = await checkPaths([join(folder, 'clean')], {}, (_, profile) =>
      plotted.push(...profile.points('thrust', 0).map(({ value }) => value)),
    );
    for (const peak of [Math.max(...plotted), ...tracks.map((track) => track.peak_accel)])
      expect(peak).toBeCloseTo(30, 0);
  });

  it('still holds pushes to the bodies under limits of your own', async () => {
    const { tracks, confusion } = await checkPaths([folder], { maxAccel: 40 });
    expect(confusion.false_alarms).toBe(0);
    expect(tracks.filter(({ kernel }) => kernel === 'contact')).toHaveLength(4);
  });

  it('gives on js what it gives on simd', async () => {
    const { tracks } = await checkPaths([folder], { backend: 'simd' });
    expect(await checkPaths([folder], { backend: 'js' })).toMatchObject({ tracks });
  });

  it('cuts a throng into windows of few passages, which leave no tick out', async () => {
    const throng = join(scratch, 'throng');
    const physics = { bounds: [50, 50, 50], collisions: true };
    const cheaters = [{ cheat: 'fake-bounce', start: 2.9, every: 'once' }];
    await generate(
      scenarioOf({ peers: 60, duration: 3, physics, ships: { radius: 12 }, cheaters }),
      throng,
    );
    const windows = Recording.with(filesIn(throng)[0], (recording) => [
      ...windowsOf(recording, recording.footer.limits),
    ]).map(({ samples }) => samples);
    expect(windows.length).toBeGreaterThan(2);
    expect([...windows.map(({ lead }) => lead), 121]).toEqual([
      1,
      ...windows.map(({ length }) => length),
    ]);
    expect((await checkPaths([throng], {})).confusion).toMatchObject({ caught: 1, cleared: 59 });
  });

  it.each([
    ['a changed push', (bytes) => bytes.fill(7, 15_000, 15_001), /samples 0 to 255 have changed/],
    [
      'a changed passage',
      (bytes) => bytes.fill(7, 19_480, 19_484),
      /samples 0 to 255 have changed/,
    ],
    [
      'a hole',
      (bytes) => Buffer.concat([bytes.subarray(0, 50), bytes.subarray(102)]),
      /not the size/,
    ],
    ['the wrong format', (bytes) => bytes.fill(1, 8, 9), /footer has changed/],
  ])('reports %s as damage, and judges the rest', async (name, damage, message) => {
    const copy = join(scratch, name);
    cpSync(join(folder, 'clean'), copy, { recursive: true });
    const [file] = filesIn(copy);
    writeFileSync(file, damage(readFileSync(file)));
    const { errors, tracks } = await checkPaths([copy], {});
    expect(errors).toEqual([expect.stringMatching(message)]);
    expect(tracks.map(({ verdict }) => verdict)).toEqual(Array(10).fill('clean'));
  });
});

it.for(['js', { detect: 'js', resolve: 'simd' }])(
  'generate writes the same files on %j',
  async (backend) => {
    const [usual, other] = [join(scratch, 'usual'), join(scratch, 'other')];
    await generate(melee(1.5), usual);
    await generate(melee(1.5, backend), other);
    expect(contents(other)).toEqual(contents(usual));
  },
);

describe('a run', () => {
  const small = { peers: 6, duration: 7, ships: { radius: 4 }, cheaters: CHEATERS.slice(0, 2) };
  const network = { signatures: 'modelled' };

  it('records what generate makes, while ships do not collide', async () => {
    const scenario = scenarioOf({ ...small, physics: SKY, network, referees: { penalty: 'none' } });
    const [recorded, generated] = [join(scratch, 'recorded'), join(scratch, 'generated')];
    await runScenario(scenario, { record: recorded });
    await generate(scenario, generated);
    expect(contents(recorded)).toEqual(contents(generated));
  });

  it('records the ships that each peer met, through loss and a crash', async () => {
    const faults = [{ fault: 'crash', count: 3, start: 3.3, duration: 1 }];
    const scenario = scenarioOf({
      ...small,
      physics: { bounds: [50, 50, 50], collisions: true },
      ships: { radius: 7 },
      network: { ...network, update_rate: 10, loss: 0.1, faults },
    });
    const record = join(scratch, 'scrum');
    const { result } = await runScenario(scenario, { record });
    expect(result.metrics.contacts).toBeGreaterThan(5);
    expect((await checkPaths([record], {})).confusion).toMatchObject({ caught: 2, cleared: 4 });
  });

  it('refuses to play such a recording as a track', async () => {
    await expect(run({ tracks: { files: [folder] } })).rejects.toThrow(/flown among wells/);
  });
});

it('export gives each push, in the units of its heading', () => {
  const [file] = filesIn(folder).filter((one) => firstCheat(one) === undefined);
  const columns = flightHeading(true).trim().split(',');
  const rows = Recording.with(file, (recording) => [...flightRows(recording, true)].join(''))
    .trim()
    .split('\n')
    .map((row) => Object.fromEntries(row.split(',').map((cell, i) => [columns[i], Number(cell)])));
  expect(rows).toHaveLength(521);
  const free = rows.slice(1).filter((row) => Math.abs(row['x [m]']) < 31);
  expect(free.some((row) => Math.abs(row['push_vx [m/s]']) > 1)).toBe(true);
  for (const row of free) {
    const before = rows[Math.round(40 * row['t [s]']) - 1];
    expect(row['x [m]']).toBeCloseTo(before['x [m]'] + row['push_x [m]'] + row['vx [m/s]'] / 40, 3);
    expect(Math.abs(row['vx [m/s]'] - before['vx [m/s]'] - row['push_vx [m/s]'])).toBeLessThan(0.9);
  }
});
