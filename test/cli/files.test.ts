// Every command that writes files, held to the rule of io/output.ts.
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { checkFiles, loadScenario, runScenario } from '../../index.js';
import { ReplaySource } from '../../viewer/replay/source.js';
import { inShell, scrutineer, started } from '../support/cli.js';
import { contentsOf, folderWith } from '../support/folders.js';
import { needs } from '../support/needs.js';

const RELEASE = 'test/released/257012e';
const THEIRS = 't,x,y,z\n0,0,0,0\n1,1,0,0\n2,2,0,0\n';
const ENDLESS = '--set duration=86400';

/** A working folder, with what the release wrote. */
function released(...names) {
  const cwd = folderWith();
  for (const name of ['small.yaml', 'line.csv', ...names])
    cpSync(join(RELEASE, name), join(cwd, name), { recursive: true });
  return cwd;
}
const command = (line, cwd, onStderr) => scrutineer(line.split(' '), { cwd, onStderr });
const hasDraft = (folder) => readdirSync(folder).some((name) => name.startsWith('.'));
const draftIn = (folder) =>
  vi.waitUntil(() => existsSync(folder) && hasDraft(folder), { timeout: 200_000 });

const COMMANDS = [
  ['run small.yaml --record', 'plain'],
  ['sweep small.yaml --runs 2 --workers 1 --vary referees.seats=1,2', 'sweep'],
  ['generate small.yaml', 'generated'],
  ['check line.csv', 'check'],
  ['bench --only kernels --samples 1000 --no-launches', 'bench'],
];

describe.each(COMMANDS)('%s', (line, out) => {
  it("replaces the release's output, and then its own", async () => {
    const cwd = released(out);
    for (let time = 0; time < 2; time++)
      expect(await command(`${line} --out ${out}`, cwd)).toMatchObject({ code: 0 });
    expect(readdirSync(join(cwd, out)).filter((name) => /^(\.|partial)/.test(name))).toEqual([]);
  });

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

describe.each([
  ['run small.yaml --record', 'plain', 'recording/replay.json'],
  ['generate small.yaml --set peers=50', 'generated', 'clean/peer-0.flight'],
])('%s', (line, out, witness) => {
  async function stopped(signal) {
    const cwd = released(out);
    const { child, ended } = started(`${line} ${ENDLESS} --out ${out}`.split(' '), { cwd });
    await draftIn(join(cwd, out));
    child.kill(signal);
    return { cwd, ...(await ended) };
  }

  it.each(['SIGINT', 'SIGHUP'])('keeps both data sets on %s', async (signal) => {
    const { cwd, code, stdout, stderr } = await stopped(signal);
    expect([code, stdout + stderr]).toEqual([130, expect.stringContaining('partial-1')]);
    expect(contentsOf(cwd, out)).toMatchObject(contentsOf(RELEASE, out));
    expect(contentsOf(cwd, out, 'partial-1')).toHaveProperty([witness]);
    const [part, whole] = await Promise.all(
      [`${out}/partial-1`, out].map((name) => checkFiles([join(cwd, name)])),
    );
    expect(part.tracks[0].id).toBe('peer-0');
    expect(whole.tracks).toHaveLength((await checkFiles([join(RELEASE, out)])).tracks.length);
  });

  it('keeps the earlier one on a kill, and clears the draft the next time', async () => {
    const { cwd } = await stopped('SIGKILL');
    expect(contentsOf(cwd, out)).toMatchObject(contentsOf(RELEASE, out));
    expect(hasDraft(join(cwd, out))).toBe(true);
    await command(`${line} --out ${out}`, cwd);
    expect(hasDraft(join(cwd, out))).toBe(false);
  });
});

it("an interrupted sweep keeps the earlier one's tables", async () => {
  const cwd = released('sweep');
  const { code } = await command(
    'sweep small.yaml --vary duration=2,86400 --runs 1 --workers 1 --out sweep',
    cwd,
    (text, child) => text.includes('left') && child.kill('SIGINT'),
  );
  const { 'journal.jsonl': journal, ...tables } = contentsOf(RELEASE, 'sweep');
  const after = contentsOf(cwd, 'sweep');
  expect([code, after]).toMatchObject([130, tables]);
  expect(after['journal.jsonl'].startsWith(journal)).toBe(true);
  expect(JSON.parse(after['partial-1/sweep.json']).interrupted).toBe(true);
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

describe('on a disk that fills', () => {
  // A limit on a file's size fails a write midway, as a full disk does.
  const cramped = (context, blocks, line, cwd) => (
    needs(context, process.platform !== 'win32', 'a POSIX shell'),
    inShell(`ulimit -f ${blocks}; scrutineer ${line}`, { cwd })
  );

  it.for([0, 4])('init leaves no file, with room for %i blocks', async (blocks, context) => {
    const cwd = folderWith();
    const { code, stderr } = await cramped(context, blocks, 'init', cwd);
    expect([code, stderr]).toEqual([2, expect.stringContaining('larger than this system allows')]);
    expect(readdirSync(cwd)).toEqual([]);
  });

  it('run keeps the earlier run, and prints its own', async (context) => {
    const cwd = released('plain');
    const { code, stdout } = await cramped(context, 40, 'run small.yaml --json --out plain', cwd);
    expect([code, JSON.parse(stdout).scenario.name]).toEqual([2, 'small']);
    expect(contentsOf(cwd, 'plain')).toMatchObject(contentsOf(RELEASE, 'plain'));
    expect(readFileSync(join(cwd, 'plain', 'partial-1', 'result.json'), 'utf8')).toBe(stdout);
  });

  it.for(['run small.yaml --json', 'export generated', 'init --schema', 'run --help'])(
    '%s says so when stdout is cut short',
    async (line, context) => {
      const cwd = released('generated');
      const { code, stderr } = await cramped(context, 1, `${line} >printed`, cwd);
      expect([code, stderr]).toEqual([2, expect.stringMatching(/^stdout: the file is larger/m)]);
    },
  );

  it('a full stdout costs nothing of --out', async (context) => {
    needs(context, existsSync('/dev/full'), '/dev/full');
    const cwd = released();
    const line = 'scrutineer run small.yaml --json --out r >/dev/full';
    expect(await inShell(line, { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/\nstdout: the disk is full\n$/),
    });
    expect(contentsOf(cwd, 'r')).toHaveProperty(['report.html']);
  });
});
