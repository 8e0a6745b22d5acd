import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';

/** Told apart by most colour-blind readers. */
export const PALETTE = [
  '#0072b2',
  '#d55e00',
  '#009e73',
  '#cc79a7',
  '#e69f00',
  '#56b4e9',
  '#000000',
];

interface Drawn {
  outerHTML: string;
  children: Iterable<{ localName: string; outerHTML: string }>;
  setAttribute(name: string, value: string): void;
}

function draw(options: Plot.PlotOptions): Drawn {
  const { document } = parseHTML('<!doctype html><html><body></body></html>') as {
    document: unknown;
  };
  return Plot.plot({ ...options, document, figure: false }) as Drawn;
}

/** What a plot draws, with no root and no stylesheet, to be placed in a larger picture. */
export function marksOf(options: Plot.PlotOptions): string {
  return [...draw(options).children]
    .filter(({ localName }) => localName !== 'style')
    .map(({ outerHTML }) => outerHTML)
    .join('');
}

/** A plot as a file of its own. It must need no HTML around it, so a legend has to be made of marks. */
export function svgOf(options: Plot.PlotOptions): string {
  return stacked([options]);
}

/** The same for plots of one width, each under the last. Each must have its `height`. */
export function stacked([first, ...rest]: Plot.PlotOptions[]): string {
  const svg = draw(first);
  let height = first.height!;
  const below = rest.map((options) => {
    const group = `<g transform="translate(0,${height})">${marksOf(options)}</g>`;
    svg.setAttribute('height', String((height += options.height!)));
    svg.setAttribute('viewBox', `0 0 ${first.width} ${height}`);
    return group;
  });
  svg.setAttribute('xmlns', 'http://www.w3.org/2000/svg');
  svg.setAttribute('style', 'background: white; color: #222; font-size: 12px');
  return `${svg.outerHTML.replace(/<\/svg>$/, (end) => below.join('') + end)}\n`;
}

/** A title, and under it the series in their colours, in the margin above the plot. */
export function heading(title: string, series: readonly string[], left: number): Plot.Markish[] {
  const corner = { frameAnchor: 'top-left', facet: 'super' } as const;
  let dx = -left;
  const keys = series.map((name, i) => {
    const key = Plot.text([`● ${name}`], {
      ...corner,
      dx,
      dy: -48,
      fill: PALETTE[i % PALETTE.length],
    });
    dx += 30 + 7 * name.length;
    return key;
  });
  return [
    Plot.text([title], { ...corner, dx: -left, dy: -72, fontSize: 15, fontWeight: 600 }),
    ...keys,
  ];
}
