import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scrutineer } from '../support/cli.js';
import { scratch, scratchFile } from '../support/files.js';

const SCENARIO =
  'peers: 4\nduration: 3\nnetwork: { transport: virtual }\ncheaters: [{ cheat: teleport }]';

it('generates, exports and checks, with the same verdicts from binary and from CSV', async () => {
  const [made, csv] = [join(scratch, 'made'), join(scratch, 'csv')];
  const scenario = scratchFile('four.yaml', SCENARIO);
  const generated = await scrutineer(['generate', scenario, '--out', made, '--json']);
  expect(JSON.parse(generated.stdout)).toMatchObject({ clean: 3, cheat: 1, samples: 484 });
  expect((await scrutineer(['export', made, '--out', csv])).code).toBe(0);

  const binary = await scrutineer(['check', made, '--json']);
  const text = await scrutineer(['check', csv, '--max-accel', '30.1', '--json']);
  expect([binary.code, text.code]).toEqual([1, 1]);
  const [ours, theirs] = [binary, text].map(({ stdout }) => JSON.parse(stdout));
  expect(theirs.confusion).toEqual({
    caught: 1,
    missed: 0,
    false_alarms: 0,
    cleared: 3,
    unjudged: 0,
  });
  ours.tracks.forEach(({ id, verdict, first_violation_s, peak_accel }, i) => {
    expect(theirs.tracks[i]).toMatchObject({ id, verdict, first_violation_s });
    expect(theirs.tracks[i].peak_accel / peak_accel).toBeCloseTo(1, 2);
  });
});

it('checks what a run recorded', async () => {
  const args = ['run', scratchFile('four.yaml', SCENARIO), '--out', join(scratch, 'run')];
  expect((await scrutineer([...args, '--record'])).code).toBe(0);
  const { stdout } = await scrutineer(['check', join(scratch, 'run')]);
  expect(stdout).toMatch(/1 caught.*0 missed[^]*0 false alarms.*3 cleared/);
});

it("plots each player, keeps users' text inert, and goes on past a bad file", async () => {
  const rows = Array.from({ length: 50 }, (_, i) => [
    `${i / 10},=../<b>\u001b[2J,${i * 0.123},1,0.001`,
    `${i / 10},ann,${i * 0.123 + (i > 30 ? 5 : 0)},1,0.001`,
  ]);
  const good = scratchFile('log.csv', ['t,player,x,y,z', ...rows.flat(), ''].join('\n'));
  const bad = scratchFile('bad.csv', 't,x,y,z\n0,0,0,0\n0.1,NaN,0,0\n0.2,0,0,0\n');
  const out = join(scratch, 'verdicts');
  const { code, stdout, stderr } = await scrutineer([
    'check',
    bad,
    good,
    '--max-accel',
    '10',
    '--up',
    'y',
    '--out',
    out,
  ]);
  expect(code).toBe(2);
  expect(stderr).toMatch(/bad\.csv:3:/);
  expect(stdout).toMatch(/ann, at 3\.10 s: .* need a thrust of 500/);
  expect(stdout).not.toContain('\u001b');
  expect(readFileSync(join(out, 'tracks.csv'), 'utf8')).toContain(`"'=../<b>`);
  const plots = readdirSync(join(out, 'plots')).map((name) =>
    readFileSync(join(out, 'plots', name), 'utf8'),
  );
  expect(plots).toEqual([
    expect.stringContaining('&lt;b&gt;'),
    expect.stringContaining('ann: 1 violation (red), from 3.10 s'),
  ]);
  expect(existsSync(join(out, 'check.json'))).toBe(true);
});

it.each([
  [['check', 'nowhere.csv'], /nowhere\.csv: there is no such file/],
  [['check', 'docs/images'], /holds no movement file/],
  [['run', 'demo', '--record'], /--record: name a folder for it/],
])('refuses %j', async (args, message) => {
  expect(await scrutineer(args)).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});
