// Runs are pooled only if they read the same files.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { gridOf } from '../../lab/sweep/grid.js';
import { Journal } from '../../lab/sweep/journal.js';
import { playHere } from '../../lab/sweep/play-here.js';
import { runSeeds } from '../../lab/sweep/seeds.js';
import { runSweep } from '../../lab/sweep/sweep.js';
import { openThreads } from '../../lab/sweep/threads.js';
import { outcomeIn } from '../../lab/sweep/trial.js';
import { folderWith } from '../support/folders.js';

const [NEAR, FAR] = ['from,a\na,10\n', 'from,a\na,300\n'];
const SCENARIO = 'peers: 4\nduration: 2 s\nnetwork: { transport: virtual, latency: table.csv }';
const openRunner = () => openThreads(1);
/** Starts no thread, and does not notice an edit. */
const here = () => ({
  slots: 1,
  play: async ({ scenario }) => outcomeIn(await playHere(scenario)),
  close: async () => {},
});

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
    expect(await sweep({ openRunner: here })).toEqual(
      await sweep({ openRunner: here, journal: undefined }),
    );
  });

  it('stops `run --runs` too, which keeps the seeds before it', async () => {
    const { scenario, edit } = laboratory();
    const onProgress = (done) => done === 1 && edit(FAR);
    const { result } = await runSeeds(scenario, { runs: 3, openRunner, onProgress });
    expect(result).toMatchObject({ runs: 1, interrupted: true });
    expect(result.warnings).toEqual([expect.stringContaining('this file changed')]);
  });
});
