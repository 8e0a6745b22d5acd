import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { METRIC_NAMES } from '../sim/metrics.js';
import { pool, type Figures } from '../sim/stats/pool.js';
import type { Sweep } from '../sim/sweep/result.js';
import type { Outcome } from '../sim/sweep/trial.js';
import { asJson, writeWhole } from './files.js';
import { asCsv, asMarkdown, type Sheet } from './sheet.js';
import { METRIC_COLUMNS, sheetOf, sweepSheet } from './sweep-sheet.js';

/** Each run's own figures, for runs.csv. */
export class RunRows {
  private readonly rows: {
    point: number;
    seed: number;
    digest: string;
    figures: [string, Figures][];
  }[] = [];

  add(point: number, seed: number, { matches }: Outcome): void {
    const figures = matches.map(({ architecture, measures }): [string, Figures] => [
      architecture,
      pool([measures]),
    ]);
    this.rows.push({ point, seed, digest: matches[0].digest, figures });
  }

  sheet(sweep: Sweep): Sheet {
    const rows = this.rows
      .toSorted((a, b) => a.point - b.point || a.seed - b.seed)
      .map(({ point, seed, digest, figures: [[, peers], ...baselines] }) => ({
        ...peers,
        values: sweep.points[point].values,
        baselines: Object.fromEntries(baselines),
        seed,
        digest,
      }));
    // A sweep that varies the seed has a column of that name already.
    const name = sweep.axes.some(({ key }) => key === 'seed') ? 'run_seed' : 'seed';
    return sheetOf(sweep, rows, [name, ({ seed }) => seed], METRIC_COLUMNS);
  }
}

/** Only such files are ours to remove. */
function isPlotName(name: string): boolean {
  return [...METRIC_NAMES, 'rates', 'costs'].some(
    (plot) => name === `${plot}.svg` || name === `${plot}-heat.svg`,
  );
}

/** The figures come first, so that nothing that goes wrong in drawing them can lose them. */
export async function writeSweep(folder: string, sweep: Sweep, runs: RunRows): Promise<void> {
  const sheet = sweepSheet(sweep);
  writeWhole(join(folder, 'sweep.json'), asJson(sweep));
  writeWhole(join(folder, 'sweep.csv'), asCsv(sheet));
  writeWhole(join(folder, 'sweep.md'), asMarkdown(sheet));
  writeWhole(join(folder, 'runs.csv'), asCsv(runs.sheet(sweep)));
  // An earlier sweep's drawings would pass for this one's.

  const plots = readdirSync(join(folder, 'plots')).filter(isPlotName);
  for (const name of ['report.html', ...plots.map((plot) => join('plots', plot))])
    rmSync(join(folder, name), { force: true });
  const { sweepFiles } = await import('./html/index.js');
  for (const [name, text] of Object.entries(sweepFiles(sweep)))
    writeWhole(join(folder, name), text);
}
