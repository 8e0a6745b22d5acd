// The rule of io/output.ts, where it takes a signal, a full disk or the wall clock.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { checkFiles } from '../../index.js';
import { inShell, scrutineer, started } from '../support/cli.js';
import { contentsOf, folderWith, RELEASE, released } from '../support/folders.js';
import { needs } from '../support/needs.js';

const ENDLESS = '--set duration=86400';

const command = (line, cwd, options = {}) => scrutineer(line.split(' '), { cwd, ...options });
const hasDraft = (folder) => readdirSync(folder).some((name) => name.startsWith('.'));
const draftIn = (folder) =>
  vi.waitUntil(() => existsSync(folder) && hasDraft(folder), { timeout: 200_000 });

it("bench replaces the release's output, and then its own", async () => {
  const cwd = released('bench');
  const line = 'bench --only kernels --samples 1000 --no-launches --out bench';
  for (let time = 0; time < 2; time++) expect(await command(line, cwd)).toMatchObject({ code: 0 });
  expect(readdirSync(join(cwd, 'bench')).filter((name) => /^(\.|partial)/.test(name))).toEqual([]);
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
    { onStderr: (text, child) => text.includes('left') && child.kill('SIGINT') },
  );
  const { 'journal.jsonl': journal, ...tables } = contentsOf(RELEASE, 'sweep');
  const after = contentsOf(cwd, 'sweep');
  expect([code, after]).toMatchObject([130, tables]);
  expect(after['journal.jsonl'].startsWith(journal)).toBe(true);
  expect(JSON.parse(after['partial-1/sweep.json']).interrupted).toBe(true);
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
