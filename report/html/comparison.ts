import * as Plot from '@observablehq/plot';
import { TRAFFIC_KINDS } from '../../net/traffic.js';
import type { Architecture, BaselineName } from '../../sim/baselines/architectures.js';
import { architectureLabel } from '../../sim/baselines/architectures.js';
import type { Scenario } from '../../sim/scenario/schema.js';
import { METRIC_NAMES, RATE_NAMES, type MetricName } from '../../sim/score/metrics.js';
import type { Figures } from '../../sim/score/pool.js';
import { count, intervalNote, percent } from '../figures.js';
import { CONVICTIONS_CAPTION, convictionsOf } from './convictions.js';
import type { Gallery } from './figure.js';
import { drawLiars } from './liars.js';
import { markup, type Content, type Markup } from './markup.js';
import {
  cellsOf,
  colorOf,
  describe,
  drawMetricValue,
  EJECTION_CAVEAT,
  EJECTION_NOTE,
  formatOf,
  labelOf,
  metricValueOf,
  THEORY,
  VALUE_COLUMNS,
} from './metrics.js';
import { drawTiles, type PageSection } from './page.js';
import { FAINT, GREY, INK, type LegendKey, type Panel } from './picture.js';
import { drawTable } from './table.js';
import { several } from './text.js';

/** A run, or one point of a sweep. */
export interface Compared extends Figures {
  runs: number;
  baselines: Partial<Record<BaselineName, Figures>>;
}

interface Side {
  architecture: Architecture;
  label: string;
  color: string;
  figures: Figures;
}

const HEADLINES: MetricName[] = [
  'detection_rate',
  'liar_detection_rate',
  'false_convictions',
  'detection_p50_s',
];
const COSTS: MetricName[] = [
  'detection_p50_s',
  'update_delay_p50_s',
  'bytes_per_peer_per_s',
  'busiest_node_bytes_per_s',
  'busiest_node_samples_per_s',
];

const RATE_MARGINS = { marginTop: 2, marginBottom: 28, marginLeft: 10, marginRight: 20 };

export function drawHeadlines(figures: Figures): Markup {
  return drawTiles(
    HEADLINES.map((name) => [labelOf(name), drawMetricValue(name, metricValueOf(figures, name))]),
  );
}

/** The peers beside each baseline. */
export function comparisonSection(
  scenario: Scenario,
  compared: Compared,
  source: string,
  gallery: Gallery,
): PageSection {
  const played = [['peers', compared], ...Object.entries(compared.baselines)] as [
    Architecture,
    Figures,
  ][];
  const sides = played.map(([architecture, figures]) => ({
    architecture,
    label: architectureLabel(architecture),
    color: colorOf(architecture),
    figures,
  }));
  const ejects = scenario.referees.penalty === 'eject';
  const convictions = convictionsOf([{ series: sides }], source);
  const pooling = compared.runs > 1 && `, summed over ${several(compared.runs, 'run')}`;
  return {
    id: 'figures',
    title: sides.length > 1 ? 'Peers beside the baselines' : 'Figures',
    body: [
      drawRates(sides, source, ejects, gallery),
      convictions && gallery.figure('convictions', () => convictions, CONVICTIONS_CAPTION),
      sides.length > 1 && drawCosts(sides, source, gallery),
      drawTable({
        name: 'metrics',
        head: ['Metric', ...sides.map(({ label }) => label)],
        labels: 1,
        rows: METRIC_NAMES.map((name) => [
          markup`${labelOf(name)}<small class="name">${name}</small>`,
          ...sides.map(({ figures }) => drawMetricValue(name, metricValueOf(figures, name))),
        ]),
        caption: ['Under each rate are its counts', pooling, `. ${intervalNote(compared.runs)}`],
        sheet: {
          columns: ['scenario', 'architecture', 'runs', 'metric', ...VALUE_COLUMNS],
          rows: sides.flatMap(({ architecture, figures }) =>
            METRIC_NAMES.map((name) => [
              scenario.name,
              architecture,
              compared.runs,
              name,
              ...cellsOf(metricValueOf(figures, name)),
            ]),
          ),
        },
      }),
      drawLiars(scenario.name, compared),
      drawTraffic(scenario, sides),
    ],
  };
}

function drawTraffic({ name }: Scenario, sides: readonly Side[]): Content {
  const kinds = TRAFFIC_KINDS.filter((kind) =>
    sides.some(({ figures }) => figures.traffic?.[kind]),
  );
  if (kinds.length === 0) return false;
  return drawTable({
    name: 'traffic',
    head: ['Kind of packet', ...sides.map(({ label }) => label)],
    labels: 1,
    rows: kinds.map((kind) => [
      kind,
      ...sides.map(({ figures }) => count(figures.traffic?.[kind] ?? null)),
    ]),
    caption: 'The traffic of a peer by kind, in bytes a second, sent plus received.',
    sheet: {
      columns: ['scenario', 'architecture', 'kind', 'bytes_per_peer_per_s'],
      rows: sides.flatMap(({ architecture, figures }) =>
        kinds.map((kind) => [name, architecture, kind, figures.traffic?.[kind] ?? null]),
      ),
    },
  });
}

function withValues(names: readonly MetricName[], sides: readonly Side[]): MetricName[] {
  return names.filter((name) => sides.some(({ figures }) => figures.metrics[name] !== null));
}

function keysOf(sides: readonly Side[], glyph: LegendKey['glyph']): LegendKey[] {
  return sides.map(({ label, color }) => ({ label, color, glyph }));
}

/** A line for each side, with its figure written above the mark. */
function strip(name: MetricName, sides: readonly Side[]) {
  const rows = sides.map((side) => {
    const reading = metricValueOf(side.figures, name);
    return { ...side, ...reading, low: reading.interval?.[0], high: reading.interval?.[1] };
  });
  const y = { domain: sides.map(({ label }) => label), axis: null };
  return { rows, known: rows.filter(({ value }) => value !== null), y };
}

function drawRates(
  sides: readonly Side[],
  source: string,
  ejects: boolean,
  gallery: Gallery,
): Content {
  const names = withValues(RATE_NAMES, sides);
  if (names.length === 0) return false;
  const theory = sides[0].figures.metrics[THEORY];
  const panels = names.map((name): Panel => {
    const { rows, known, y } = strip(name, sides);
    const predicted = name === 'batch_detection_rate' && theory !== null ? [theory] : [];
    const at = { y: 'label', dy: 7 };
    return {
      title: labelOf(name),
      plot: () => ({
        height: 32 * rows.length + 30,
        ...RATE_MARGINS,
        x: { domain: [0, 1], axis: null },
        y,
        color: { type: 'identity' },
        marks: [
          Plot.axisX([0, 0.5, 1], {
            tickFormat: percent,
            tickSize: 3,
            color: GREY,
            fontSize: 11,
            label: null,
          }),
          Plot.ruleY(known, { ...at, x1: 0, x2: 1, stroke: FAINT }),
          Plot.ruleY(known, {
            ...at,
            x1: 'low',
            x2: 'high',
            stroke: 'color',
            strokeWidth: 6,
            strokeOpacity: 0.3,
          }),
          Plot.dot(known, { ...at, x: 'value', fill: 'color', r: 4 }),
          Plot.dot(predicted, {
            x: (share: number) => share,
            y: () => sides[0].label,
            dy: 7,
            symbol: 'diamond',
            stroke: INK,
            r: 5,
          }),
          Plot.text(rows, {
            y: 'label',
            frameAnchor: 'left',
            dx: -10,
            dy: -6,
            fontSize: 11,
            fill: 'color',
            text: (row: (typeof rows)[number]) => describe(name, row),
          }),
        ],
      }),
    };
  });
  const keys = keysOf(sides, 'dot');
  const ranged = sides.some(({ figures }) => RATE_NAMES.some((name) => figures.intervals[name]));
  if (ranged) keys.push({ label: '95% interval', glyph: 'band', color: GREY });
  if (theory !== null)
    keys.push({ label: `theory, ${percent(theory)}`, glyph: 'dashes', color: INK });
  return gallery.figure(
    'rates',
    () => ({
      title: 'Rates',
      subtitle: ejects ? `${source} ${EJECTION_NOTE}` : source,
      keys,
      panels,
      columns: 2,
    }),
    [
      'A dot is the measured rate.',
      ranged &&
        ' A bar through it is its 95% interval: a long bar means that the runs were few, or differed widely.',
      ejects && ` ${EJECTION_CAVEAT}`,
    ],
  );
}

function drawCosts(sides: readonly Side[], source: string, gallery: Gallery): Content {
  const panels = withValues(COSTS, sides).map((name): Panel => {
    const { rows, known, y } = strip(name, sides);
    const most = Math.max(...known.map(({ value }) => value!));
    return {
      title: labelOf(name),
      plot: () => ({
        height: 22 * rows.length + 14,
        marginTop: 4,
        marginBottom: 10,
        marginLeft: 1,
        marginRight: 84,
        x: { domain: [0, most || 1], axis: null },
        y: { ...y, padding: 0.25 },
        color: { type: 'identity' },
        marks: [
          Plot.barX(known, { x: 'value', y: 'label', fill: 'color' }),
          Plot.text(rows, {
            x: ({ value }: (typeof rows)[number]) => value ?? 0,
            y: 'label',
            text: ({ value, absence }: (typeof rows)[number]) =>
              value === null ? absence : formatOf(name)(value),
            textAnchor: 'start',
            dx: 6,
          }),
        ],
      }),
    };
  });
  if (panels.length === 0) return false;
  const title = 'What each architecture costs';
  const picture = { title, subtitle: source, keys: keysOf(sides, 'square'), panels, columns: 2 };
  return gallery.figure(
    'costs',
    () => picture,
    'Shorter is better. Each panel has its own scale, which starts at zero.',
  );
}
