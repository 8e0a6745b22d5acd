import * as Plot from '@observablehq/plot';
import { legible } from '../markup.js';
import { describe, formatOf, isRate, NOTHING } from '../metrics.js';
import { GREY, INK, type LegendKey, type Panel, type Picture } from '../picture.js';
import { widthOf } from '../text.js';
import { Sampler, describeSetting } from './grid.js';
import type { Quantity } from './quantity.js';
import { bandRuler, sideRuler } from './scales.js';

const MAX = { panels: 6, cells: 1600, tips: 400 };
/** Light to dark, so that it reads in grey too. */
const SHADES = ['#f3f8d4', '#a5dab8', '#46b0c2', '#2569ac', '#14286e'];
const BLANK = '#d9dde1';

/** The peers' figure for each pair of values of the first two keys. */
export function heatOf(quantity: Quantity, source: string): Picture {
  const { grid, name } = quantity;
  const sampler = new Sampler();
  const facets = sampler.facets(grid, MAX.panels);
  const room = MAX.cells / facets.length;
  const up = sampler.axis(grid.axes[1], Math.floor(Math.sqrt(room)));
  const across = sampler.axis(grid.axes[0], Math.min(100, Math.floor(room / up.labels.length)));
  const format = formatOf(name);
  const maps = facets.map((facet) =>
    up.labels.flatMap((row, y) =>
      across.labels.map((column, x) => {
        const setting = { [across.key]: column, [up.key]: row };
        const reading = quantity.at(grid.at({ ...facet, ...setting }), 'peers');
        const { value } = reading;
        const tip = legible(`${describeSetting(setting)}: ${describe(name, reading)}`);
        return { x, y, value, text: value === null ? '–' : format(value), tip };
      }),
    ),
  );
  const cells = maps.flat();
  type Cell = (typeof cells)[number];
  const known = cells.flatMap(({ value }) => value ?? []);
  const [least, most] = isRate(name) ? [0, 1] : [Math.min(0, ...known), Math.max(0, ...known) || 1];
  const stops = SHADES.map((_, i) => least + ((most - least) * i) / (SHADES.length - 1));
  const keys = stops.map((stop, i): LegendKey => ({
    label: format(stop),
    color: SHADES[i],
    glyph: 'square',
  }));
  if (known.length < cells.length) keys.push({ label: NOTHING, color: BLANK, glyph: 'square' });
  const widest = Math.max(...cells.map(({ text }) => widthOf(text, 11)));
  const height = Math.min(420, Math.max(130, 34 * up.labels.length));

  const panels = facets.map((facet, f): Panel => ({
    title: describeSetting(facet),
    plot(width) {
      const y = sideRuler(up, height, width);
      const span = width - y.margin - 4;
      const x = bandRuler(across, span);
      const roomy = span / across.labels.length >= widest + 2 && height / up.labels.length >= 14;
      const at = {
        x: 'x',
        y: 'y',
        inset: roomy ? 0.5 : 0,
        shapeRendering: 'crispEdges',
        title: cells.length <= MAX.tips ? 'tip' : undefined,
      };
      const [blank, filled] = [true, false].map((empty) =>
        maps[f].filter(({ value }) => (value === null) === empty),
      );
      const isDark = ({ value }: Cell): boolean => value! > least + 0.62 * (most - least);
      const write = (some: Cell[], fill: string): Plot.Markish =>
        roomy
          ? Plot.text(some, {
              x: 'x',
              y: 'y',
              text: 'text',
              fill,
              fontSize: 11,
              pointerEvents: 'none',
            })
          : null;
      return {
        height: height + x.margin + 6,
        marginTop: 6,
        marginRight: 4,
        marginLeft: y.margin,
        marginBottom: x.margin,
        x: x.scale,
        y: y.scale,
        color: { type: 'linear', domain: stops, range: SHADES, interpolate: 'rgb' },
        marks: [
          Plot.cell(blank, { ...at, fill: BLANK }),
          Plot.cell(filled, { ...at, fill: 'value' }),
          write(blank, GREY),
          write(filled.filter(isDark), 'white'),
          write(
            filled.filter((cell) => !isDark(cell)),
            INK,
          ),
        ],
      };
    },
  }));
  return {
    title: `${quantity.title}${grid.architectures.length > 1 ? ' (peers)' : ''}`,
    subtitle: [source, ...sampler.notes].join(' '),
    keys,
    panels,
    columns: 2,
  };
}
