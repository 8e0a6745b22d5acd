import { expect, it } from 'vitest';
import { checkKernel, InputError } from '../../../index.js';
import { plugInFile } from '../../support/plug-ins.js';
import { failures, outcomes } from './checks.js';

const giving = (evidence, first = '') => ({
  judge: `({ planes: { px, vx }, settings }, i) => { ${first}; return { bad: false, evidence: ${evidence} }; }`,
});

it('passes a sound plug-in, the same way each time, and names what it skips', async () => {
  const file = plugInFile();
  const report = await checkKernel(file);
  expect(report).toMatchObject({ name: 'stride', passed: true, tick_rates: [10, 40, 240] });
  expect(outcomes(report)).toEqual({
    integers: 'passed',
    determinism: 'passed',
    reads: 'passed',
    pieces: 'passed',
    checksum: 'passed',
    shader: 'skipped',
  });
  expect(await checkKernel(file)).toEqual(report);
});

it('says how often it finds fault with the pilot', async () => {
  const file = plugInFile();
  const detail = async (most) => (await checkKernel(file, { most })).checks[0].detail;
  expect(await detail(60)).toMatch(/ 0 of 120 honest batches, and [1-9]\d* of 1040/);
  expect(await detail(0)).toMatch(/ 1[012]\d of 120 honest/);
});

it('tries only the tick rates whose lead-in holds its history', async () => {
  expect((await checkKernel(plugInFile({ history: '32' }))).tick_rates).toEqual([40, 240]);
  await expect(checkKernel(plugInFile({ history: '1000' }))).rejects.toThrow(InputError);
});

it.each([
  ['a fraction', giving('px[i] / 3'), /evidence is -?[\d.]+, and must be a signed 32-bit/],
  ['overflow on extreme input', giving('px[i] - px[i - 1]'), /evidence is -?\d{10}, and must/],
  ['a throw on junk', giving('px[i]', 'if (px[i] === -(2 ** 31)) throw new Error("no")'), /: no$/],
  ['an explanation that throws', { explain: '() => null.x' }, /explain\(\) failed/],
])('integers: fails %s, and nothing else', async (_, changes, detail) => {
  expect(await failures(changes)).toEqual({ integers: expect.stringMatching(detail) });
});

it.each([
  ['a counter in judge', { before: 'let n = 0;', ...giving('px[i] ^ n++') }],
  [
    'one in settings',
    { before: 'let n = 0;', settings: '() => [n++]', ...giving('px[i] ^ settings[0]') },
  ],
])('determinism: fails %s', async (_, changes) => {
  expect((await failures(changes)).determinism).toMatch(/it gave {.*}, and later {.*}/);
});

it.each([
  [giving('px[i] ^ vx[i]'), /reads vx, which is not in its fields/],
  [giving('px[i] ^ px[Math.max(0, i - 2)]'), /reads px 2 samples back, and may go back 1/],
  [
    { fields: "['px', 'vx']", history: '4', ...giving('px[i] ^ vx[Math.max(0, i - 2)]') },
    /reads vx 2 samples back, and may go back 1/,
  ],
  [{ history: '4', ...giving('px[i] ^ px[i - 4]') }, /reads px\[-3\], before the first sample/],
  [giving('px[i] ^ px[i + 1]'), /reads px\[2\], a later sample/],
  [giving('px[i] ^ px.length'), /uses px.length/],
  [giving('px[i]', 'px[i - 1] = 0'), /writes to px/],
])('reads: fails stray access %#, and nothing else', async (changes, detail) => {
  expect(await failures(changes)).toEqual({ reads: expect.stringMatching(detail) });
});

it('reads: passes a long history that is guarded at the start', async () => {
  expect(await failures({ history: '4', ...giving('px[i] ^ (i < 4 ? 0 : px[i - 4])') })).toEqual(
    {},
  );
});

it('pieces: fails a sum that runs through a batch, and nothing else', async () => {
  const running = giving('sum', 'const sum = ((sums.get(px) ?? 0) + px[i]) | 0; sums.set(px, sum)');
  expect(await failures({ before: 'const sums = new WeakMap();', ...running })).toEqual({
    pieces: expect.stringMatching(/whole, and {.*} in pieces/),
  });
});

it.each(['0', 'i', 'Number(px[i] > 0)'])('checksum: fails the evidence %s', async (evidence) => {
  expect(await failures(giving(evidence))).toEqual({
    checksum: expect.stringMatching(/a referee could guess one/),
  });
});
