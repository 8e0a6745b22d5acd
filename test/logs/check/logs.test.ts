import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { checkPaths } from '../../../logs/check/files.js';
import { checkSamples } from '../../../logs/check/samples.js';
import { scratch, scratchFile } from '../../support/files.js';

const log = (row, count = 300) =>
  `t,x,y\n${Array.from({ length: count }, (_, i) => `${row(i).join()}\n`).join('')}`;
const check = (text, options = {}) =>
  checkPaths([scratchFile('log.csv', text)], { maxAccel: 6, ...options });
/** Needs 5 m/s². */
const circle = (t) => [1020 + 20 * Math.cos(t / 2), 20 * Math.sin(t / 2)];
const steady = (i) => [i / 60, ...circle(i / 60)];

it.each([
  [{ t: 1e17, x: 0, y: 0 }, 'more than 1e+9 s'],
  [{ t: 6, x: 1e200, y: 0 }, 'more than 1e+12 m'],
])('refuses a sample that no double can judge: %o', async (sample, problem) => {
  const { errors } = await check(`${log(steady)}${Object.values(sample).join()}\n`);
  expect(errors).toEqual([expect.stringContaining(problem)]);
  expect(errors[0]).toContain('log.csv:302:');
  expect(() => checkSamples([{ t: 0, x: 0, y: 0 }, sample])).toThrow(problem);
});

it.each([
  [4, undefined, 'milliseconds were assumed; if it counts ticks'],
  [166_667, undefined, 'microseconds were assumed; if it counts ticks of 100 ns'],
  [1000 / 60, 60, 'ticks were assumed; if it counts milliseconds'],
  [1000 / 60, undefined, undefined],
  [4, 64, undefined],
])(
  'warns of a step of %d at a tick rate of %s only if it is in doubt',
  async (step, tickRate, doubt) => {
    const { warnings } = await check(
      log((i) => [Math.round(i * step), 0, 0]),
      { tickRate },
    );
    expect(warnings).toEqual(doubt ? [expect.stringContaining(doubt)] : []);
  },
);

it('names a tolerance that clears a log of six digits, and none for a teleport', async () => {
  const text = log((i) => steady(i).map((value) => value.toPrecision(6)));
  const { tracks, warnings } = await check(text);
  expect(tracks[0].verdict).toBe('violation');
  const mm = Number(/--tolerance (\d+)mm/.exec(warnings[0])?.[1]);
  expect(mm).toBeLessThanOrEqual(5);
  expect((await check(text, { tolerance: mm / 1000 })).tracks[0].verdict).toBe('clean');
  const jumped = await check(log((i) => [i / 60, i > 99 ? 0.5001 : 0.0001, 0]));
  expect(jumped).toMatchObject({ tracks: [{ verdict: 'violation' }], warnings: [] });
});

it('says how far off a row with a repeated stamp lies', async () => {
  const { warnings } = await check(log((i) => (i === 50 ? [49 / 60, 300, 400] : [i / 60, 0, 0])));
  expect(warnings).toEqual([expect.stringContaining('most by 500 m on line 52')]);
});

it('does not take its own verdicts for movement', async () => {
  const folder = join(scratch, 'logs');
  mkdirSync(join(folder, 'verdicts'), { recursive: true });
  writeFileSync(join(folder, 'tracks.csv'), log(steady));
  writeFileSync(join(folder, 'verdicts', 'tracks.csv'), 'file,id,samples\na.csv,a,300\n');
  writeFileSync(join(folder, 'verdicts', 'check.json'), '{}');
  const result = await checkPaths([folder], { maxAccel: 6 });
  expect(result).toMatchObject({ tracks: [{ verdict: 'clean' }], errors: [] });
});
