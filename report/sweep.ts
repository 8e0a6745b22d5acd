import type { Colors } from 'picocolors/types.js';
import type { SweepPoint, Sweep } from '../lab/sweep/result.js';
import type { Architecture } from '../sim/baselines/architectures.js';
import type { RateName } from '../sim/score/metrics.js';
import type { Figures } from '../sim/score/pool.js';
import {
  count,
  intervalNote,
  NONE,
  percent,
  plural,
  rateWithInterval,
  range,
  seconds,
  timeToConvict,
  traffic,
} from './figures.js';
import { baselinesIn } from './sweep-sheet.js';
import { drawTable } from './table.js';
import { inert } from './terminal.js';

const MOST_POINTS_SHOWN = 64;
const MOST_FAILURES_SHOWN = 10;

type Column = [title: string, cell: (figures: Figures) => string];

const rate =
  (name: RateName): Column[1] =>
  ({ metrics, intervals, counts }) =>
    intervals[name] || !counts[name]
      ? rateWithInterval(metrics[name], intervals[name])
      : `${percent(metrics[name])} of ${count(counts[name][1])}`;

const SEGMENT_COLUMNS: Column[] = [
  ['segments caught', rate('batch_detection_rate')],
  ['theory', ({ metrics }) => percent(metrics.predicted_batch_detection_rate)],
];

const STOLEN_COLUMN: Column = ['places stolen', ({ metrics }) => count(metrics.stolen_places)];

const LINK_COLUMNS: Column[] = [
  ['update delay, 95%', ({ metrics }) => seconds(metrics.update_delay_p95_s)],
  ['dropped at links', ({ metrics }) => percent(metrics.overflow_share)],
];

function medianTime({ metrics, intervals: { detection_p50_s: interval } }: Figures): string {
  const median = timeToConvict(metrics.detection_p50_s, metrics.cheaters);
  return interval ? `${median} (${range(interval, seconds)})` : median;
}

export function drawSweep(sweep: Sweep, colors: Colors): string {
  const { scenario, points, runs } = sweep;
  const heading = `${colors.bold(inert(scenario.name))}: ${plural(points.length, 'point')}, ${plural(runs, 'seed')} at each.`;
  const left = points.length - MOST_POINTS_SHOWN;
  return [
    heading,
    ...(sweep.interrupted
      ? [colors.yellow('Interrupted: the figures cover only the runs that finished.')]
      : []),
    drawPoints(sweep, colors),
    intervalNote(runs),
    ...(left > 0 ? [`${left} more points are left out here; --out and --json have them all.`] : []),
    ...drawFailures(sweep, colors),
  ].join('\n');
}

function drawPoints(sweep: Sweep, colors: Colors): string {
  const keys = sweep.axes.map(({ key }) => key);
  const architectures: Architecture[] = ['peers', ...baselinesIn(sweep)];
  const rows = sweep.points.slice(0, MOST_POINTS_SHOWN).flatMap((point) =>
    architectures.flatMap((architecture, a) => {
      const figures = architecture === 'peers' ? point : point.baselines[architecture];
      const labels = [
        ...keys.map((key) => inert(point.values[key])),
        ...(sweep.interrupted ? [String(point.runs)] : []),
      ];
      const who = architectures.length > 1 ? [architecture] : [];
      return figures
        ? { figures, labels: [...labels.map((label) => (a === 0 ? label : '')), ...who] }
        : [];
    }),
  );
  // Ejection cuts a cheater's last audits short, so the share of segments is fair only without it.
  const perSegment =
    sweep.scenario.referees.penalty === 'none' && !keys.includes('referees.penalty');
  const stolen = rows.some(({ figures }) => figures.metrics.stolen_places);
  const limited = rows.some(({ figures }) => figures.metrics.overflow_share !== null);
  const columns = (
    [
      ['cheaters convicted', rate('detection_rate')],
      ...(perSegment ? SEGMENT_COLUMNS : []),
      ['innocents convicted', ({ metrics }) => count(metrics.false_convictions)],
      ...(stolen ? [STOLEN_COLUMN] : []),
      ['median time', medianTime],
      ...(limited ? LINK_COLUMNS : []),
      ['busiest node', ({ metrics }) => traffic(metrics.busiest_node_bytes_per_s)],
    ] satisfies Column[]
  ).filter(([, cell]) => rows.some(({ figures }) => cell(figures) !== NONE));
  const labels = [
    ...keys.map(inert),
    ...(sweep.interrupted ? ['runs'] : []),
    ...(architectures.length > 1 ? [''] : []),
  ];
  return drawTable(
    [...labels, ...columns.map(([title]) => title)],
    rows.map((row) => [...row.labels, ...columns.map(([, cell]) => cell(row.figures))]),
    colors,
    labels.length,
  );
}

function drawFailures({ points }: Sweep, colors: Colors): string[] {
  const at = ({ values }: SweepPoint): string =>
    Object.entries(values)
      .map(([key, label], i) => `${i === 0 ? ' at' : ','} ${key}=${label}`)
      .join('');
  const failures = points.flatMap((point) =>
    point.expectations
      .filter(({ met }) => !met)
      .map(
        ({ expect, actual }) =>
          `${colors.red('FAILED')}  ${inert(expect + at(point))} (${actual === null ? 'there was nothing to count' : `it was ${actual}`})`,
      ),
  );
  if (failures.length === 0) return [];
  const more = failures.length - MOST_FAILURES_SHOWN;
  return [
    ...failures.slice(0, MOST_FAILURES_SHOWN),
    ...(more > 0 ? [`and ${more} more.`] : []),
    "Each point is held to the scenario's `expect`. To sweep without it, add --set 'expect=[]'.",
  ];
}
