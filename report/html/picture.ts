import type * as Plot from '@observablehq/plot';
import { marksOf, PALETTE } from '../svg.js';
import { Markup, markup } from './markup.js';
import { fitted, widthOf, wrapped } from './text.js';

export const [BLUE, RED, GREEN, PINK, AMBER] = PALETTE;
export const INK = '#1f2933';
export const GREY = '#5f6b76';
export const FAINT = '#e4e7eb';

const PAD = 12;
const GAP = 16;
/** How much wider bold text is. */
const BOLD = 1.14;

/** Each is centred on the origin, and takes the colour around it. */
const GLYPHS = {
  dot: markup`<circle r="4"/>`,
  ring: markup`<circle r="3.5" fill="none" stroke="currentColor" stroke-width="1.3"/>`,
  tick: markup`<path d="M-1-5h2v10h-2z"/>`,
  diamond: markup`<path d="M0-6l5 6-5 6-5-6z"/>`,
  triangle: markup`<path d="M0-5l5 9h-10z"/>`,
  square: markup`<path d="M-6-6h12v12h-12z"/>`,
  band: markup`<path d="M-8-5h16v10h-16z" opacity="0.25"/>`,
  whisker: markup`<path d="M-.75-6h1.5v12h-1.5z"/>`,
  dashes: markup`<path d="M-10 0h6M4 0h6M0-4l3 4-3 4-3-4z" fill="none" stroke="currentColor" stroke-width="1.3"/>`,
};

export interface LegendKey {
  label: string;
  glyph: keyof typeof GLYPHS;
  color: string;
}

export interface Panel {
  title?: string;
  plot(width: number): Plot.PlotOptions & { height: number };
}

/** Plots under one title and legend. It says all that a reader needs, since it is exported alone. */
export interface Picture {
  title: string;
  subtitle: string;
  /** What the first keys are values of. */
  legendTitle?: string;
  keys: LegendKey[];
  panels: Panel[];
  /** How many panels stand side by side, where there is room. */
  columns?: number;
}

/** Laid out from the top down. */
class Canvas {
  readonly parts: Markup[] = [];
  y = PAD;

  constructor(readonly room: number) {}

  write(text: string, size: number, weight: number, color: string): void {
    for (const line of wrapped(text, this.room, weight > 400 ? BOLD * size : size)) {
      this.parts.push(
        markup`<text x="${PAD}" y="${this.y + size}" font-size="${size}" font-weight="${weight}" fill="${color}">${line}</text>`,
      );
      this.y += size + 5;
    }
  }

  legend(title: string | undefined, keys: readonly LegendKey[]): void {
    if (keys.length === 0) return;
    let x = 0;
    this.y += 14;
    const place = (label: string, indent: number, glyph?: Markup): void => {
      const text = fitted(label, this.room - indent);
      const width = indent + widthOf(text);
      if (x > 0 && x + width > this.room) [x, this.y] = [0, this.y + 19];
      this.parts.push(
        markup`<g transform="translate(${PAD + x},${this.y})">${glyph}<text x="${indent}" y="4">${text}</text></g>`,
      );
      x += width + 10;
    };
    if (title !== undefined) place(`${title}:`, 0);
    for (const { label, glyph, color } of keys)
      place(
        label,
        22,
        markup`<g transform="translate(9,0)" color="${color}" fill="${color}">${GLYPHS[glyph]}</g>`,
      );
    this.y += 12;
  }

  row(panels: readonly Panel[], width: number): void {
    const titles = panels.map(({ title }) => (title ? wrapped(title, width, BOLD * 12) : []));
    const top = this.y + 8 + 15 * Math.max(...titles.map((lines) => lines.length));
    const heights = panels.map((panel, column) => {
      const x = PAD + column * (width + GAP);
      const options = panel.plot(width);
      this.parts.push(
        markup`${titles[column].map((line, i) => markup`<text x="${x}" y="${this.y + 20 + 15 * i}" font-weight="600">${line}</text>`)}`,
        markup`<g transform="translate(${x},${top})" text-anchor="middle">${new Markup(marksOf({ ...options, width }))}</g>`,
      );
      return options.height;
    });
    this.y = top + Math.max(...heights) + 6;
  }
}

/** Well-formed XML with no stylesheet, so that it is the same in the page and as a file. */
export function drawPicture(picture: Picture, width: number): Markup {
  const { title, subtitle, legendTitle, keys, panels } = picture;
  const canvas = new Canvas(width - 2 * PAD);
  canvas.write(title, 15, 600, INK);
  canvas.write(subtitle, 12, 400, GREY);
  canvas.legend(legendTitle, keys);
  const columns = Math.min(picture.columns ?? 1, panels.length, Math.floor(width / 240));
  const panelWidth = Math.floor((canvas.room - GAP * (columns - 1)) / columns);
  for (let first = 0; first < panels.length; first += columns)
    canvas.row(panels.slice(first, first + columns), panelWidth);
  const height = Math.ceil(canvas.y + PAD / 2);
  return markup`<svg xmlns="http://www.w3.org/2000/svg" role="img" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="Helvetica, Arial, sans-serif" font-size="12" color="${INK}" fill="currentColor"><title>${title}</title><rect width="${width}" height="${height}" fill="white"/>${canvas.parts}</svg>`;
}
