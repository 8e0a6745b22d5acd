import { METRIC_NAMES, type MetricName } from '../../../sim/score/metrics.js';
import { isEstimate } from '../../../sim/score/pool.js';
import type { Sweep } from '../../../lab/sweep/result.js';
import { count, intervalNote } from '../../figures.js';
import { comparisonSection, drawHeadlines } from '../comparison.js';
import { CONVICTIONS_CAPTION } from '../convictions.js';
import { drawExpectations } from '../expectations.js';
import { Gallery } from '../figure.js';
import { markup, type Content } from '../markup.js';
import {
  EJECTION_CAVEAT,
  EJECTION_NOTE,
  isRate,
  labelOf,
  meaningOf,
  NOTHING,
  THEORY,
} from '../metrics.js';
import { reproduceSection, drawPage, drawWarnings, notice, type PageSection } from '../page.js';
import { MAX_ROWS } from '../table.js';
import { fitted, several } from '../text.js';
import { sweepConvictions } from './convictions.js';
import { curvesOf } from './curves.js';
import { PlotGrid, describeSetting } from './grid.js';
import { heatOf } from './heat.js';
import { Quantity } from './quantity.js';
import { drawMetricTable, drawPointsTable } from './tables.js';
import { winnersOf } from './winners.js';

const TOPICS: [id: string, title: string, metrics: MetricName[]][] = [
  [
    'detection',
    'Detection',
    ['detection_rate', 'batch_detection_rate', 'false_convictions', 'detection_p50_s'],
  ],
  [
    'cost',
    'Cost',
    [
      'update_delay_p50_s',
      'bytes_per_peer_per_s',
      'busiest_node_bytes_per_s',
      'busiest_node_samples_per_s',
    ],
  ],
];
const MAX_LABELS = 12;

/** A sweep's report.html, and each of its plots as plots/NAME.svg. */
export function sweepFiles(sweep: Sweep): Record<string, string> {
  const grid = new PlotGrid(sweep);
  const gallery = new Gallery();
  const page = drawPage('sweep', sweep.scenario.name, drawLead(grid), [
    ...figureSections(grid, gallery),
    { id: 'points', title: 'Every point', body: drawPointsTable(sweep) },
    reproduceSection(
      sweep.scenario,
      commandOf(sweep),
      'This is the scenario at the first point, with every default filled in, in SI units. What followed from other keys there is now fixed, such as a count given as a share of the peers. If a varied key would change such a value, sweep the original file instead.',
    ),
  ]);
  const plots = [...gallery.svgs].map(([name, svg]) => [`plots/${name}.svg`, svg] as const);
  return { 'report.html': page, ...Object.fromEntries(plots) };
}

function drawLead({ sweep, axes }: PlotGrid): Content {
  const { points, runs } = sweep;
  const finished = points.reduce((sum, point) => sum + point.runs, 0);
  const unplayed = points.filter((point) => point.runs === 0).length;
  const wronging = points.filter(({ metrics }) => metrics.false_convictions).length;
  const listed = (labels: string[]): string =>
    labels.length > MAX_LABELS
      ? `${count(labels.length)} values, from ${labels[0]} to ${labels.at(-1)}`
      : labels.join(', ');
  return [
    markup`<p>${several(points.length, 'point')}, with ${several(runs, 'run')} at each.${sweep.scenario.network.signatures === 'modelled' && !axes.some(({ key }) => key === 'network.signatures') && ' Signatures were modelled.'}</p>\n`,
    sweep.axes.length > 0 &&
      markup`<ul>${sweep.axes.map(({ key, labels }) => markup`<li><code>${key}</code>: ${listed(labels)}</li>`)}</ul>\n`,
    (sweep.interrupted || finished < points.length * runs) &&
      notice('failure', sweep.interrupted ? 'Interrupted.' : 'Incomplete.', [
        `The figures cover only the ${count(finished)} of ${several(points.length * runs, 'run')} that finished.`,
        unplayed > 0 && ` No run finished at ${several(unplayed, 'point')}.`,
      ]),
    drawExpectations(
      points.map(({ values, expectations }) => ({ place: describeSetting(values), expectations })),
    ),
    drawWarnings(sweep.warnings),
    axes.length === 0
      ? finished > 0 && drawHeadlines(points[0])
      : wronging > 0 &&
        notice(
          'warning',
          'Innocent peers were convicted',
          `at ${count(wronging)} of ${several(points.length, 'point')}.`,
        ),
  ];
}

function figureSections(grid: PlotGrid, gallery: Gallery): PageSection[] {
  const { sweep } = grid;
  const { scenario, points, runs } = sweep;
  if (points.every((point) => point.runs === 0)) return [];
  const fixed = sweep.axes.filter(({ labels }) => labels.length === 1);
  const varies = (key: string): boolean => sweep.axes.some((axis) => axis.key === key);
  const source = `${fitted(scenario.name, 400)}: ${[
    ...(varies('peers') ? [] : [`${scenario.peers} peers`]),
    ...(varies('duration') ? [] : [`${scenario.duration} s`]),
    ...fixed.map(({ key, labels }) => describeSetting({ [key]: labels[0] })),
    `${points.some((point) => point.runs < runs) ? 'unfinished, up to ' : ''}${several(runs, 'run')} a point`,
  ].join(', ')}.`;
  if (grid.axes.length === 0) return [comparisonSection(scenario, points[0], source, gallery)];

  const main = TOPICS.flatMap(([, , names]) => names);
  const others = METRIC_NAMES.filter((name) => name !== THEORY && !main.includes(name)).map(
    (name) => new Quantity(grid, name),
  );
  const isZero = (quantity: Quantity): boolean =>
    quantity.architectures.every((one) => quantity.values(one).every((value) => value === 0));
  // A rate of zero is a finding. A count of zero only means that nothing happened.
  const quiet = others.filter(
    (quantity) => quantity.architectures.length > 0 && !isRate(quantity.name) && isZero(quantity),
  );
  const empty = others.filter(({ architectures }) => architectures.length === 0);
  const list = (lead: string, some: Quantity[]): Content =>
    some.length > 0 &&
    markup`<p class="none">${lead}: ${some.map(({ name }) => labelOf(name)).join('; ')}.</p>`;
  const convictions = sweepConvictions(grid, source);
  return [
    ...(grid.architectures.length > 1 ? [winnersSection(grid, source, gallery)] : []),
    ...TOPICS.map(([id, title, names]) => ({
      id,
      title,
      body: [
        names.map((name) => drawQuantity(new Quantity(grid, name), source, gallery, true)),
        id === 'detection' &&
          convictions &&
          gallery.figure('convictions', () => convictions, CONVICTIONS_CAPTION),
      ],
    })),
    {
      id: 'more',
      title: 'Other metrics',
      body: [
        others
          .filter((quantity) => !quiet.includes(quantity) && !empty.includes(quantity))
          .map(
            (quantity) =>
              markup`<details><summary>${labelOf(quantity.name)}</summary>${drawQuantity(quantity, source, gallery, false)}</details>\n`,
          ),
        list('Zero at every point that was run', quiet),
        list('Nothing to count at any point', empty),
      ],
    },
  ];
}

function winnersSection(grid: PlotGrid, source: string, gallery: Gallery): PageSection {
  const caption =
    'Each cell names the winners, and has a dot for each architecture that holds. Point at a cell to see why the others do not. The rule knows nothing of what a server costs, and a cell does not show how sure it is.';
  const body = gallery.figure('winners', () => winnersOf(grid, source), caption);
  return { id: 'winners', title: 'Architectures', body };
}

function drawQuantity(
  quantity: Quantity,
  source: string,
  gallery: Gallery,
  isMain: boolean,
): Content {
  const { grid, name } = quantity;
  if (quantity.architectures.length === 0)
    return markup`<p class="none">${labelOf(name)}: ${NOTHING} at any point.</p>`;
  const subtitle = quantity.isLoweredByEjection ? `${source} ${EJECTION_NOTE}` : source;
  const curves = curvesOf(quantity, subtitle);
  const varies = new Set(quantity.values('peers')).size > 1;
  const heat = isMain && varies && grid.axes.length > 1 && heatOf(quantity, subtitle);
  return [
    gallery.figure(name, () => curves, captionOf(quantity)),
    // A larger sweep would repeat all its rows for every metric, so it has only the table of
    // points.
    grid.sweep.points.length <= MAX_ROWS &&
      markup`<details><summary>These figures as a table</summary>${drawMetricTable(quantity)}</details>\n`,
    heat &&
      gallery.figure(
        `${name}-heat`,
        () => heat,
        `The same for each pair of values: darker is more, and cells are one size whatever the step between values.${isRate(name) ? ' A cell does not show how sure it is, so read it with the intervals above.' : ''}`,
      ),
  ];
}

function captionOf({ grid, name, isLoweredByEjection }: Quantity): string {
  const { sweep } = grid;
  return [
    meaningOf(name),
    isEstimate(name) && intervalNote(sweep.runs),
    name === 'batch_detection_rate' &&
      (sweep.points.some(({ metrics }) => metrics[THEORY] !== null)
        ? 'Hollow diamonds are the closed form, drawn only where its assumptions hold; it should mostly lie within the interval.'
        : 'No theory is drawn, because the closed form’s assumptions hold at no point.'),
    isLoweredByEjection && EJECTION_CAVEAT,
  ]
    .filter(Boolean)
    .join(' ');
}

function commandOf({ axes, runs }: Sweep): string {
  const quoted = (word: string): string =>
    /^[\w.,=%+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  const varied = axes.map(({ key, labels }) => `--vary ${quoted(`${key}=${labels.join(',')}`)}`);
  return ['scrutineer sweep scenario.yaml', ...varied, `--runs ${runs}`].join(' ');
}
