// Every command that writes files, held to the rule of io/output.ts.
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { loadScenario, runScenario } from '../../index.js';
import { ReplaySource } from '../../viewer/replay/source.js';
import { scrutineer } from '../support/cli.js';
import { contentsOf, folderWith, RELEASE, released } from '../support/folders.js';

const THEIRS = 't,x,y,z\n0,0,0,0\n1,1,0,0\n2,2,0,0\n';

const command = (line, cwd) => scrutineer(line.split(' '), { cwd });

const BENCH = ['bench --only kernels --samples 1000 --no-launches', 'bench'];
const COMMANDS = [
  ['run small.yaml --record', 'plain'],
  ['sweep small.yaml --runs 2 --workers 1 --vary referees.seats=1,2', 'sweep'],
  ['generate small.yaml', 'generated'],
  ['check line.csv', 'check'],
];

// `bench` takes its time, so its turn is in files.slow.test.ts.
it.each(COMMANDS)("%s replaces the release's output, and then its own", async (line, out) => {
  const cwd = released(out);
  for (let time = 0; time < 2; time++)
    expect(await command(`${line} --out ${out}`, cwd)).toMatchObject({ code: 0 });
  expect(readdirSync(join(cwd, out)).filter((name) => /^(\.|partial)/.test(name))).toEqual([]);
});

describe.each([...COMMANDS, BENCH])('%s', (line, out) => {
  const kinds = Object.keys(contentsOf(RELEASE, out)).map((name) => name.replace(/\d+/, '0'));
  it.each([...new Set(kinds)])("leaves the user's own %s alone", async (name) => {
    const cwd = folderWith({ [join(out, name)]: THEIRS });
    cpSync(released(), cwd, { recursive: true });
    expect(await command(`${line} --out ${out}`, cwd)).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringMatching(new RegExp(`${name}: .* did not write this file`)),
    });
    expect(contentsOf(cwd, out)).toEqual({ [name]: THEIRS });
  });
});

it.each([
  ['check logs --out logs', 'logs', 'did not write'],
  ['export generated --out line.csv', '.', 'did not write'],
  ['sweep small.yaml --out plain', 'plain', 'did not write'],
  ['run small.yaml --out sweep', 'sweep', 'did not write'],
  ['generate small.yaml --out plain/recording', 'plain', 'did not write'],
  ['run small.yaml --record --out mixed', 'mixed', 'did not write'],
  ['generate small.yaml --set tracks.files=[generated] --out generated', 'generated', 'reads'],
  ['run small.yaml --set tracks.files=[plain] --record --out plain', 'plain', 'reads'],
  ['check check/tracks.csv --out check', 'check', 'reads'],
])('%s is refused, and changes nothing', async (line, folder, problem) => {
  const cwd = released('plain', 'sweep', 'generated', 'check');
  cpSync(join(cwd, 'line.csv'), join(cwd, 'logs', 'tracks.csv'));
  cpSync(join(cwd, 'generated'), join(cwd, 'mixed', 'recording'), { recursive: true });
  const before = contentsOf(cwd, folder);
  const { code, stderr } = await command(line, cwd);
  expect([code, stderr]).toEqual([2, expect.stringContaining(`\` ${problem} this file`)]);
  expect(contentsOf(cwd, folder)).toEqual(before);
});

it('a run that records nothing keeps the recording, which does not pass for its own', async () => {
  const cwd = released();
  await command('run small.yaml --record --out r', cwd);
  const [before, own] = [contentsOf(cwd, 'r', 'recording'), new ReplaySource(join(cwd, 'r'))];
  const { peer } = own.verdicts()[0];
  expect([own.superseded, own.explain(peer).has_proof]).toEqual([false, true]);

  const { code, stderr } = await command('run small.yaml --set tracks.files=[r] --out r', cwd);
  expect([code, stderr]).toEqual([0, expect.stringContaining('is not of this run')]);
  expect(contentsOf(cwd, 'r', 'recording')).toEqual(before);
  const earlier = new ReplaySource(join(cwd, 'r'));
  expect([earlier.superseded, earlier.explain(peer).has_proof]).toEqual([true, false]);
});

it('a check that cannot read one of its files keeps the earlier verdicts', async () => {
  const cwd = released('check');
  const { code } = await command('check line.csv small.yaml --out check', cwd);
  const after = contentsOf(cwd, 'check');
  expect([code, after]).toMatchObject([2, contentsOf(RELEASE, 'check')]);
  expect(JSON.parse(after['partial-1/check.json']).errors).toHaveLength(1);
});

it('an interrupted runScenario keeps an earlier recording, and says where its own is', async () => {
  const record = join(released('generated'), 'generated');
  const scenario = loadScenario(join(RELEASE, 'small.yaml'));
  const { result } = await runScenario(scenario, { record, signal: AbortSignal.abort() });
  expect(contentsOf(record)).toMatchObject(contentsOf(RELEASE, 'generated'));
  expect(result.warnings).toEqual([expect.stringContaining(join(record, 'partial-1'))]);
});
