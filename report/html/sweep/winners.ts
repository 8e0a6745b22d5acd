import * as Plot from '@observablehq/plot';
import { contestAt, WINNING_RULE } from '../../../lab/sweep/winners.js';
import { architectureLabel, type Architecture } from '../../../sim/baselines/architectures.js';
import { legible } from '../markup.js';
import { colorOf } from '../metrics.js';
import { GREY, INK, type LegendKey, type Panel, type Picture } from '../picture.js';
import { widthOf } from '../text.js';
import { describeSetting, Sampler, type KeyValues, type PlotGrid } from './grid.js';
import { bandRuler, sideRuler } from './scales.js';

const MAX = { panels: 6, across: 8, up: 8 };
const ROW_PX = 62;
const NO_AXIS = { key: '', labels: [''], numbers: null };

/** Which architectures hold, and which of them win, for each pair of values of the first two keys. */
export function winnersOf(grid: PlotGrid, source: string): Picture {
  const { architectures } = grid;
  const sampler = new Sampler();
  const across = sampler.axis(grid.axes[0], MAX.across);
  const up = sampler.axis(grid.axes.at(1) ?? NO_AXIS, MAX.up);
  const cellsOf = (facet: KeyValues) =>
    up.labels.flatMap((row, y) =>
      across.labels.map((column, x) => {
        const point = grid.at({ ...facet, [across.key]: column, [up.key]: row })!;
        const { failures, winners } = contestAt(point);
        const verdicts = [...failures].map(
          ([one, failure]) =>
            `${architectureLabel(one)}: ${failure ?? (winners.includes(one) ? 'wins' : 'holds')}`,
        );
        const holds = (one: Architecture): boolean => failures.has(one) && !failures.get(one);
        const tip = legible([describeSetting(point.values), ...verdicts].join('; '));
        return { x, y, winners, holds, tip, played: point.runs > 0 };
      }),
    );
  const panels = sampler.facets(grid, MAX.panels).map((facet): Panel => {
    const cells = cellsOf(facet);
    type Cell = (typeof cells)[number];
    return {
      title: describeSetting(facet),
      plot(width) {
        const height = ROW_PX * up.labels.length;
        const y = sideRuler(up, height, width);
        const x = bandRuler(across, width - y.margin - 4);
        const room = (width - y.margin - 4) / across.labels.length - 4;
        const step = Math.min(13, room / architectures.length);
        const at = { x: 'x', y: 'y' };
        const textOf = ({ winners, played }: Cell): string => {
          const names = winners.length > 3 ? [...winners.slice(0, 2), '…'] : winners;
          if (names.length === 0) return played ? 'none' : '–';
          return names.every((name) => widthOf(name, 11) <= room) ? names.join('\n') : '';
        };
        return {
          height: height + x.margin + 6,
          marginTop: 6,
          marginRight: 4,
          marginLeft: y.margin,
          marginBottom: x.margin,
          x: x.scale,
          y: y.scale,
          color: { type: 'identity' },
          marks: [
            Plot.cell(cells, {
              ...at,
              inset: 1,
              fill: ({ winners }: Cell) => (winners.length > 0 ? colorOf(winners[0]) : GREY),
              fillOpacity: 0.2,
              title: 'tip',
            }),
            Plot.text(cells, {
              ...at,
              text: textOf,
              fill: INK,
              fontSize: 11,
              dy: -8,
              pointerEvents: 'none',
            }),
            architectures.map((one, i) =>
              Plot.dot(
                cells.filter(({ holds }) => holds(one)),
                {
                  ...at,
                  dx: step * (i - (architectures.length - 1) / 2),
                  dy: ROW_PX / 2 - 11,
                  r: Math.min(4.5, step / 2),
                  fill: colorOf(one),
                  pointerEvents: 'none',
                },
              ),
            ),
          ],
        };
      },
    };
  });
  const keys = architectures.map((one): LegendKey => ({
    label: one,
    color: colorOf(one),
    glyph: 'dot',
  }));
  return {
    title: 'Which architecture wins',
    subtitle: [source, WINNING_RULE, ...sampler.notes].join(' '),
    legendTitle: 'Holds',
    keys,
    panels,
  };
}
