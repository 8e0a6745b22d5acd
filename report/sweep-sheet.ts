import type { Sweep, SweepPoint } from '../lab/sweep/result.js';
import type { BaselineName } from '../sim/baselines/architectures.js';
import { METRIC_NAMES, METRICS, type RateName } from '../sim/score/metrics.js';
import { isEstimate, type Figures } from '../sim/score/pool.js';
import type { Cell, Sheet } from './sheet.js';

export type Column = [name: string, cell: (figures: Figures) => Cell];

export const METRIC_COLUMNS = METRIC_NAMES.map((name): Column => [
  name,
  ({ metrics }) => metrics[name],
]);

/** After each metric but a count come the ends of its interval, and after a rate its counts too. */
const POOLED_COLUMNS = METRIC_NAMES.flatMap((name, m): Column[] => {
  if (!isEstimate(name)) return [METRIC_COLUMNS[m]];
  const ranged: Column[] = [
    METRIC_COLUMNS[m],
    [`${name}_low`, ({ intervals }) => intervals[name]?.[0] ?? null],
    [`${name}_high`, ({ intervals }) => intervals[name]?.[1] ?? null],
  ];
  if (METRICS[name].kind !== 'rate') return ranged;
  const rate = name as RateName;
  return [
    ...ranged,
    [`${name}_count`, ({ counts }) => counts[rate]?.[0] ?? null],
    [`${name}_of`, ({ counts }) => counts[rate]?.[1] ?? null],
  ];
});

export function baselinesIn({ points }: Sweep): BaselineName[] {
  return [...new Set(points.flatMap(({ baselines }) => Object.keys(baselines) as BaselineName[]))];
}

export type Row = Pick<SweepPoint, 'values' | 'digest'> &
  Figures & { baselines: Partial<Record<BaselineName, Figures>> };

/** The keys, then `own`, then the peers' columns, and then each baseline's under its name. */
export function sheetOf<R extends Row>(
  sweep: Sweep,
  rows: readonly R[],
  own: [name: string, cell: (row: R) => Cell],
  columns: readonly Column[],
): Sheet {
  const keys = sweep.axes.map(({ key }) => key);
  const baselines = baselinesIn(sweep);
  const cells = (figures?: Figures): Cell[] =>
    columns.map(([, cell]) => (figures ? cell(figures) : null));
  const prefixes = ['', ...baselines.map((baseline) => `${baseline}.`)];
  return {
    columns: [
      'scenario',
      ...keys,
      own[0],
      ...prefixes.flatMap((prefix) => columns.map(([name]) => prefix + name)),
      'digest',
    ],
    rows: rows.map((row) => [
      row.values.name ?? sweep.scenario.name,
      ...keys.map((key) => row.values[key]),
      own[1](row),
      ...cells(row),
      ...baselines.flatMap((baseline) => cells(row.baselines[baseline])),
      row.digest,
    ]),
  };
}

/** A row for each point of the grid. */
export function sweepSheet(sweep: Sweep): Sheet {
  return sheetOf(sweep, sweep.points, ['runs', ({ runs }) => runs], POOLED_COLUMNS);
}
