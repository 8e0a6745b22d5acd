import type * as Plot from '@observablehq/plot';
import type { Axis } from '../../../lab/sweep/result.js';
import { fitted, widthOf } from '../text.js';

export interface Ruler {
  scale: Plot.ScaleOptions;
  /** The margin that its labels need. */
  margin: number;
}

/** True if the values span two decades or more, unless they are evenly spaced. */
export function isLogarithmic(numbers: readonly number[]): boolean {
  const [least, most] = [numbers[0], numbers.at(-1)!];
  return least > 0 && most >= 100 * least && numbers[(numbers.length - 1) >> 1] < most / 4;
}

function titled(text: string, room: number): Plot.ScaleOptions {
  return { label: fitted(text, room), labelAnchor: 'center', labelArrow: 'none' };
}

/** Ticks bear the user's own labels, and so their units. The numbers must ascend. */
export function numberRuler({ key, labels, numbers }: Axis, room: number): Ruler {
  const values = numbers!;
  const log = isLogarithmic(values);
  const along = log ? values.map(Math.log) : values;
  const pixels = along.map((value) => (room * (value - along[0])) / (along.at(-1)! - along[0]));
  const texts = labels.map((label) => fitted(label, 80));
  const gap = Math.max(...texts.map((text) => widthOf(text))) + 10;
  const stride = log
    ? 1
    : ([1, 2, 5, 10, 20, 50].find((n) => (n * room) / (values.length - 1) >= gap) ?? 100);
  const ticks = new Map<number, string>();
  let last = -Infinity;
  for (let i = 0; i < values.length; i += stride) {
    if (pixels[i] - last < gap) continue;
    ticks.set(values[i], texts[i]);
    last = pixels[i];
  }
  return {
    margin: 44,
    scale: {
      ...titled(log ? `${key} (log scale)` : key, room),
      type: log ? 'log' : 'linear',
      domain: [values[0], values.at(-1)!],
      inset: 12,
      ticks: [...ticks.keys()],
      tickFormat: (value: number) => ticks.get(value),
    },
  };
}

/** A band for each label, by its place. Labels are turned, and then thinned, as room runs out. */
export function bandRuler({ key, labels }: Axis, room: number): Ruler {
  const texts = labels.map((label) => fitted(label, 130));
  const widest = Math.max(...texts.map((text) => widthOf(text)));
  const band = room / labels.length;
  const upright = widest + 4 <= band;
  return {
    margin: upright ? 44 : widest + 32,
    scale: {
      ...titled(key, room),
      ...bands(texts, upright ? 1 : Math.ceil(14 / band)),
      tickRotate: upright ? 0 : -90,
    },
  };
}

/** Like `bandRuler`, down the side of a plot, with the first label at the bottom. */
export function sideRuler({ key, labels }: Axis, room: number, width: number): Ruler {
  const texts = labels.map((label) => fitted(label, width / 3.5));
  return {
    margin: Math.max(...texts.map((text) => widthOf(text))) + 32,
    scale: {
      ...titled(key, room + 40),
      ...bands(texts, Math.ceil((14 * labels.length) / room)),
      reverse: true,
    },
  };
}

function bands(texts: readonly string[], stride: number): Plot.ScaleOptions {
  const places = [...texts.keys()];
  return {
    type: 'band',
    domain: places,
    round: false,
    padding: 0,
    ticks: places.filter((i) => i % stride === 0),
    tickSize: 3,
    tickFormat: (i: number) => texts[i],
  };
}
