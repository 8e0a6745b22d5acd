import { METRIC_NAMES } from '../sim/score/metrics.js';
import { figuresOfRun, type Figures } from '../sim/score/pool.js';
import type { Sweep } from '../lab/sweep/result.js';
import type { Outcome } from '../lab/sweep/trial.js';
import type { Output, OutputKind } from '../io/output.js';
import { asJson, jsonHead, reportHead } from './files.js';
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
      figuresOfRun(measures),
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

const PLOT_NAMES = [...METRIC_NAMES, 'rates', 'costs', 'convictions', 'winners'].join('|');
const TABLE_HEAD = /^(\| )?scenario\b.*\bdetection_rate\b.*\bdigest( \|)?\n/;

/** Every file of a sweep but the journal, which is only appended to. */
export const SWEEP_OUTPUT: OutputKind = {
  command: '`sweep`',
  files: [
    { name: 'sweep.json', head: jsonHead('scenario') },
    ...['sweep.csv', 'sweep.md', 'runs.csv'].map((name) => ({ name, head: TABLE_HEAD })),
    { name: 'report.html', head: reportHead('sweep') },
    {
      folder: 'plots',
      name: new RegExp(`^(${PLOT_NAMES})(-heat)?\\.svg$`),
      head: /^<svg xmlns="[^"]*" role="img" [^>]*><title>/,
    },
  ],
};

/** Writes the tables first, so that a failure to draw the report cannot lose them. */
export async function writeSweep(output: Output, sweep: Sweep, runs: RunRows): Promise<void> {
  const sheet = sweepSheet(sweep);
  output.write('sweep.json', asJson(sweep));
  output.write('sweep.csv', asCsv(sheet));
  output.write('sweep.md', asMarkdown(sheet));
  output.write('runs.csv', asCsv(runs.sheet(sweep)));
  const { sweepFiles } = await import('./html/index.js');
  for (const [name, text] of Object.entries(sweepFiles(sweep))) output.write(name, text);
}
