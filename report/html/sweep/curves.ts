import * as Plot from '@observablehq/plot';
import type { Axis } from '../../../lab/sweep/result.js';
import type { Architecture } from '../../../sim/baselines/architectures.js';
import { architectureLabel } from '../../../sim/baselines/architectures.js';
import { METRICS } from '../../../sim/score/metrics.js';
import { percent } from '../../figures.js';
import { PALETTE } from '../../svg.js';
import { legible } from '../markup.js';
import { colorOf, describe, formatOf, isRate, THEORY } from '../metrics.js';
import { GREY, type LegendKey, type Panel, type Picture } from '../picture.js';
import { widthOf } from '../text.js';
import { describeSetting, figuresOf, Sampler, type KeyValues } from './grid.js';
import type { Quantity } from './quantity.js';
import { bandRuler, numberRuler } from './scales.js';

const MAX = { panels: 12, categories: 40, numbers: 250, dots: 40, samples: 3000, headroom: 1.25 };

interface Series {
  label: string;
  color: string;
  architecture: Architecture;
  setting: KeyValues;
}

/** NaN stands for nothing to count: Plot breaks a line there, and draws no mark. */
interface Sample {
  x: number;
  y: number;
  low: number;
  high: number;
  theory: number;
  tip: string;
}

interface Curve {
  color: string;
  samples: Sample[];
}

/** The first key is x. Colour is the second key, with a panel for each architecture; failing one, it is the architecture. */
export function curvesOf(quantity: Quantity, source: string): Picture {
  const { grid, name, architectures } = quantity;
  const sampler = new Sampler();
  const second = grid.axes.length > 1 ? sampler.axis(grid.axes[1], PALETTE.length) : undefined;
  const sides = second ? architectures : [undefined];
  const plans = sampler.facets(grid, Math.floor(MAX.panels / sides.length)).flatMap((facet) =>
    sides.map((side) => ({
      title: [
        side && grid.architectures.length > 1 ? architectureLabel(side) : '',
        describeSetting(facet),
      ]
        .filter(Boolean)
        .join(': '),
      series: second
        ? second.labels.map((label, i): Series => ({
            label,
            color: PALETTE[i],
            architecture: side!,
            setting: { ...facet, [second.key]: label },
          }))
        : architectures.map((architecture): Series => ({
            label: architectureLabel(architecture),
            color: colorOf(architecture),
            architecture,
            setting: facet,
          })),
    })),
  );
  const room = Math.floor(MAX.samples / (plans.length * plans[0].series.length));
  const axis = sampler.axis(
    grid.axes[0],
    Math.min(room, grid.axes[0].numbers ? MAX.numbers : MAX.categories),
  );
  const curves = plans.map(({ series }) =>
    series.map((one) => ({ color: one.color, samples: samplesOf(quantity, axis, one) })),
  );
  const samples = curves.flat().flatMap((curve) => curve.samples);
  const known = samples.map(({ y }) => y).filter(Number.isFinite);
  const range: [number, number] = isRate(name)
    ? [0, 1]
    : [Math.min(0, ...known), Math.max(0, ...known) || 1];
  if (!isRate(name)) {
    // A few runs can give a very wide interval, which must not flatten the curves.
    const highs = samples.map(({ high }) => high).filter(Number.isFinite);
    range[1] = Math.min(MAX.headroom * range[1], Math.max(range[1], ...highs));
    if (samples.some(({ high }) => high > range[1]))
      sampler.notes.push('Some intervals go on above the plot.');
    for (const sample of samples) sample.high = Math.min(sample.high, range[1]);
  }

  const keys = plans[0].series.map(({ label, color }): LegendKey => ({
    label,
    color,
    glyph: 'dot',
  }));
  if (samples.some(({ low }) => Number.isFinite(low)))
    keys.push({ label: '95% interval', glyph: axis.numbers ? 'band' : 'whisker', color: GREY });
  if (samples.some(({ theory }) => Number.isFinite(theory)))
    keys.push({ label: 'theory', glyph: 'dashes', color: GREY });
  if (known.length < samples.length)
    sampler.notes.push(
      `A gap is a point with nothing to count${name.startsWith('detection_p') ? ', or too many escapes' : ''}.`,
    );
  const hidden = curves.some(
    (panel) =>
      new Set(panel.map((curve) => curve.samples.map(({ y }) => y).join())).size < panel.length,
  );
  const isZero = known.length > 0 && known.every((y) => y === 0);
  if (isZero) sampler.notes.push('Every point drawn is 0.');
  else if (hidden && axis.numbers) sampler.notes.push('Some curves lie exactly on top of others.');
  const columns = sides.length === 3 || (sides.length === 1 && plans.length % 3 === 0) ? 3 : 2;
  return {
    title: quantity.title,
    subtitle: [source, ...sampler.notes].join(' '),
    legendTitle: second?.key,
    keys,
    columns,
    panels: plans.map(({ title }, p) => ({
      title,
      plot: (width) => plotOf(quantity, axis, curves[p], range, width, isZero && !isRate(name)),
    })),
  };
}

function samplesOf(
  quantity: Quantity,
  axis: Axis,
  { architecture, setting, label }: Series,
): Sample[] {
  const { grid, name } = quantity;
  return axis.labels.map((value, i) => {
    const point = grid.at({ ...setting, [axis.key]: value });
    const reading = quantity.at(point, architecture);
    const [low, high] = reading.interval ?? [NaN, NaN];
    const theory =
      (name === 'batch_detection_rate' ? figuresOf(point, architecture)?.metrics[THEORY] : null) ??
      NaN;
    const tip = `${label}, at ${value}: ${describe(name, reading)}${Number.isNaN(theory) ? '' : ` · theory ${percent(theory)}`}`;
    return {
      x: axis.numbers?.[i] ?? i,
      y: reading.value ?? NaN,
      low,
      high: high ?? Infinity,
      theory,
      tip: legible(tip),
    };
  });
}

function plotOf(
  { name }: Quantity,
  axis: Axis,
  curves: readonly Curve[],
  range: [number, number],
  width: number,
  isFlat: boolean,
): ReturnType<Panel['plot']> {
  const format = formatOf(name);
  const marginLeft = Math.max(40, widthOf(format(range[1])) + 20);
  const room = width - marginLeft - 16;
  const { scale, margin } = axis.numbers ? numberRuler(axis, room - 24) : bandRuler(axis, room);
  const step = Math.min(12, (0.7 * room) / axis.labels.length / curves.length);
  const marks = axis.numbers
    ? [
        curves.map((curve) => bandOf(curve, Math.min(0.15, 0.35 / curves.length))),
        curves.map(lineOf),
      ]
    : curves.map(({ samples, color }, i) =>
        pointsOf(samples, samples, color, step * (i - (curves.length - 1) / 2)),
      );
  return {
    height: (isFlat ? 70 : Math.round(Math.min(300, Math.max(190, 0.55 * width)))) + margin,
    marginTop: 12,
    marginRight: 16,
    marginBottom: margin,
    marginLeft,
    x: scale,
    y: {
      domain: range,
      nice: 5,
      ticks: METRICS[name].kind === 'count' || isFlat ? Math.min(5, Math.ceil(range[1])) : 5,
      tickFormat: format,
      tickSize: 0,
      label: null,
      grid: true,
      insetBottom: 6,
    },
    marks,
  };
}

function bandOf({ samples, color }: Curve, fillOpacity: number): Plot.Markish {
  return Plot.areaY(samples, { x: 'x', y1: 'low', y2: 'high', fill: color, fillOpacity });
}

function lineOf({ samples, color }: Curve): Plot.Markish {
  // A point between two gaps has no line and no band to show it.
  const alone = (field: 'y' | 'low' | 'theory'): Sample[] =>
    samples.filter(
      (sample, i) =>
        Number.isFinite(sample[field]) &&
        [i - 1, i + 1].every((j) => !Number.isFinite(samples[j]?.[field])),
    );
  const dotted =
    samples.length <= MAX.dots ? samples : [...new Set([...alone('y'), ...alone('theory')])];
  return [
    Plot.line(samples, { x: 'x', y: 'y', stroke: color, strokeWidth: 2 }),
    Plot.line(samples, {
      x: 'x',
      y: 'theory',
      stroke: color,
      strokeWidth: 1.3,
      strokeDasharray: '5 4',
    }),
    pointsOf(dotted, alone('low'), color, 0),
  ];
}

function pointsOf(
  dotted: readonly Sample[],
  whiskered: readonly Sample[],
  color: string,
  dx: number,
): Plot.Markish {
  const having = (samples: readonly Sample[], field: keyof Sample): Sample[] =>
    samples.filter((sample) => Number.isFinite(sample[field]));
  return [
    Plot.link(having(whiskered, 'low'), {
      x: 'x',
      y1: 'low',
      y2: 'high',
      stroke: color,
      strokeWidth: 1.5,
      dx,
    }),
    Plot.dot(having(dotted, 'theory'), {
      x: 'x',
      y: 'theory',
      stroke: color,
      strokeWidth: 1.2,
      symbol: 'diamond',
      r: 4,
      dx,
      title: 'tip',
    }),
    Plot.dot(having(dotted, 'y'), { x: 'x', y: 'y', fill: color, r: 3.5, dx, title: 'tip' }),
  ];
}
