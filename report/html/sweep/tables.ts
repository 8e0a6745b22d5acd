import type { Sweep, SweepPoint } from '../../../lab/sweep/result.js';
import { architectureLabel } from '../../../sim/baselines/architectures.js';
import type { MetricName } from '../../../sim/score/metrics.js';
import { intervalNote } from '../../figures.js';
import { sweepSheet } from '../../sweep-sheet.js';
import { markup, type Markup } from '../markup.js';
import {
  cellsOf,
  drawMetricValue,
  isRate,
  labelOf,
  metricValueOf,
  THEORY,
  VALUE_COLUMNS,
} from '../metrics.js';
import { drawTable } from '../table.js';
import { figuresOf } from './grid.js';
import type { Quantity } from './quantity.js';

function supportNote({ runs }: Sweep): string {
  return `Under each rate are its counts. ${intervalNote(runs)}`;
}

function keysOf({ axes }: Sweep): string[] {
  return axes.map(({ key }) => key);
}

/** A long key may break after its dots, so that it does not crowd out the figures. */
function drawHead(sweep: Sweep): Markup[] {
  return [...keysOf(sweep), 'Runs'].map(
    (key) => markup`${key.split(/(?<=\.)/).map((step) => markup`${step}<wbr>`)}`,
  );
}

function placeOf(sweep: Sweep, { values, runs }: SweepPoint): (string | number)[] {
  return [...keysOf(sweep).map((key) => values[key]), runs];
}

function drawCell(
  point: SweepPoint,
  name: MetricName,
  architecture: Quantity['architectures'][number],
): Markup {
  const figures = figuresOf(point, architecture);
  return point.runs === 0 || !figures
    ? markup`<span class="none">not run</span>`
    : drawMetricValue(name, metricValueOf(figures, name));
}

/** One metric at every point, in every architecture. */
export function drawMetricTable({ grid: { sweep, architectures }, name }: Quantity): Markup {
  const theory =
    name === 'batch_detection_rate' && sweep.points.some(({ metrics }) => metrics[THEORY] !== null);
  return drawTable({
    name,
    head: [
      ...drawHead(sweep),
      ...architectures.map((one) => architectureLabel(one)),
      ...(theory ? ['Theory'] : []),
    ],
    labels: sweep.axes.length,
    rows: sweep.points.map((point) => [
      ...placeOf(sweep, point),
      ...architectures.map((architecture) => drawCell(point, name, architecture)),
      ...(theory ? [drawCell(point, THEORY, 'peers')] : []),
    ]),
    caption: isRate(name) ? supportNote(sweep) : 'Each figure pools the runs of its row.',
    sheet: {
      columns: [
        ...keysOf(sweep),
        'runs',
        'architecture',
        'metric',
        ...VALUE_COLUMNS,
        ...(theory ? ['theory'] : []),
      ],
      rows: sweep.points.flatMap((point) =>
        architectures.map((architecture) => {
          const figures = figuresOf(point, architecture);
          return [
            ...placeOf(sweep, point),
            architecture,
            name,
            ...cellsOf(metricValueOf(figures, name)),
            ...(theory ? [metricValueOf(figures, THEORY).value] : []),
          ];
        }),
      ),
    },
  });
}

export function drawPointsTable(sweep: Sweep): Markup {
  const shown: MetricName[] = [
    'detection_rate',
    'batch_detection_rate',
    'false_convictions',
    'detection_p50_s',
  ];
  return drawTable({
    name: 'points',
    head: [...drawHead(sweep), ...shown.map(labelOf)],
    labels: sweep.axes.length,
    rows: sweep.points.map((point) => [
      ...placeOf(sweep, point),
      ...shown.map((name) => drawCell(point, name, 'peers')),
    ]),
    caption: `The peers’ main figures; counts are sums over the runs. ${supportNote(sweep)} The saved table has every metric of every architecture.`,
    sheet: sweepSheet(sweep),
  });
}
