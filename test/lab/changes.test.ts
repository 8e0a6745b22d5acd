// Runs are pooled only if they read the same files, and ran the same code.
import { appendFileSync, cpSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { gridOf } from '../../lab/sweep/grid.js';
import { Journal } from '../../lab/sweep/journal.js';
import { runSeeds } from '../../lab/sweep/seeds.js';
import { runSweep } from '../../lab/sweep/sweep.js';
import { openThreads } from '../../lab/sweep/threads.js';
import { scrutineer } from '../support/cli.js';
import { folderWith } from '../support/folders.js';

const [NEAR, FAR] = ['from,a\na,10\n', 'from,a\na,300\n'];
const SCENARIO = 'peers: 4\nduration: 2 s\nnetwork: { transport: virtual, latency: table.csv }';
const openRunner = () => openThreads(1);

describe('a file that is edited', () => {
  function laboratory() {
    const folder = folderWith({ 'match.yaml': SCENARIO, 'table.csv': NEAR });
    const grid = gridOf(join(folder, 'match.yaml'), [], []);
    const journal = () => new Journal(join(folder, 'journal.jsonl'));
    const sweep = (more) => runSweep(grid, { runs: 3, openRunner, journal: journal(), ...more });
    const edit = (text) => writeFileSync(join(folder, 'table.csv'), text);
    return { scenario: grid.points[0].scenario, sweep, edit };
  }

  it.each([
    ['between two runs', (edit) => edit(FAR)],
    ['during a run', (edit) => setImmediate(() => edit(FAR))],
    ['and put back during a run', (edit) => setImmediate(() => [FAR, NEAR].forEach(edit))],
  ])('%s stops the sweep, and leaves its journal true', async (_, act) => {
    const { sweep, edit } = laboratory();
    const stopped = await sweep({ onRun: () => act(edit) });
    expect(stopped.sweep).toMatchObject({ interrupted: true, points: [{ runs: 1 }] });
    expect(stopped.failure.error.message).toMatch(/table\.csv: this file changed/);

    edit(NEAR);
    expect(await sweep()).toEqual(await sweep({ journal: undefined }));
  });

  it('stops `run --runs` too, which keeps the seeds before it', async () => {
    const { scenario, edit } = laboratory();
    const onProgress = (done) => done === 1 && edit(FAR);
    const { result } = await runSeeds(scenario, { runs: 3, openRunner, onProgress });
    expect(result).toMatchObject({ runs: 1, interrupted: true });
    expect(result.warnings).toEqual([expect.stringContaining('this file changed')]);
  });
});

describe('a build', () => {
  const cwd = folderWith({ 'match.yaml': SCENARIO, 'table.csv': NEAR });
  for (const name of ['dist', 'shaders', 'scenarios', 'package.json'])
    cpSync(name, join(cwd, name), { recursive: true });
  symlinkSync(resolve('node_modules'), join(cwd, 'node_modules'), 'junction');
  const code = join(cwd, 'dist', 'sim', 'score', 'score.js');
  const sweep = (runs, act = () => {}) =>
    scrutineer(['sweep', 'match.yaml', '--runs', runs, '--workers', '1', '--out', 'out'], {
      cwd,
      main: join(cwd, 'dist', 'cli', 'main.js'),
      onStderr: (text) => /^[0-3] of \d+ runs(, kept from before)?$/m.test(text) && act(),
    });

  it('that is made again, the same, disturbs no sweep', async () => {
    expect(await sweep('2', () => utimesSync(code, 1, 1))).toMatchObject({ code: 0 });
    expect((await sweep('3')).stderr).toContain('2 of 3 runs, kept from before');
  });

  it("that changes stops the sweep, and then takes none of the old one's runs", async () => {
    expect(await sweep('500', () => appendFileSync(code, '// Changed.\n'))).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('rebuilt or upgraded while it ran'),
    });
    expect((await sweep('3')).stderr).toMatch(/^0 of 3 runs$/m);
  });
});
