import type { Axis, SweepPoint, Sweep } from '../../../lab/sweep/result.js';
import type { Architecture } from '../../../sim/baselines/architectures.js';
import type { Figures } from '../../../sim/score/pool.js';
import { count } from '../../figures.js';
import { baselinesIn } from '../../sweep-sheet.js';

/** One value for each of some keys. */
export type KeyValues = Record<string, string>;

/** The points of a sweep, by where they lie. */
export class PlotGrid {
  /** The keys with more than one value. Only these can be a dimension of a plot. */
  readonly axes: Axis[];
  readonly architectures: Architecture[];
  private readonly points: Map<string, SweepPoint>;

  constructor(readonly sweep: Sweep) {
    this.axes = sweep.axes.filter(({ labels }) => labels.length > 1).map(ascending);
    this.architectures = ['peers', ...baselinesIn(sweep)];
    this.points = new Map(sweep.points.map((point) => [this.address(point.values), point]));
  }

  at(setting: KeyValues): SweepPoint | undefined {
    return this.points.get(this.address(setting));
  }

  /** Every combination of the keys after the first `skipped`. With no such key there is one, and it is empty. */
  settingsAfter(skipped: number): KeyValues[] {
    return this.axes
      .slice(skipped)
      .reduce<KeyValues[]>(
        (settings, { key, labels }) =>
          settings.flatMap((setting) => labels.map((label) => ({ ...setting, [key]: label }))),
        [{}],
      );
  }

  private address(setting: KeyValues): string {
    return JSON.stringify(this.axes.map(({ key }) => setting[key]));
  }
}

function ascending(axis: Axis): Axis {
  const { key, labels, numbers } = axis;
  if (!numbers) return axis;
  const order = [...numbers.keys()].sort((a, b) => numbers[a] - numbers[b]);
  return { key, labels: order.map((i) => labels[i]), numbers: order.map((i) => numbers[i]) };
}

export function figuresOf(
  point: SweepPoint | undefined,
  architecture: Architecture,
): Figures | undefined {
  return architecture === 'peers' ? point : point?.baselines[architecture];
}

export function describeSetting(setting: KeyValues): string {
  return Object.entries(setting)
    .map(([key, label]) => `${key} = ${label}`)
    .join(', ');
}

/** Chooses what fits in a figure, and records a sentence about whatever it leaves out. */
export class Sampler {
  readonly notes: string[] = [];

  /** At most `room` of them, evenly spaced from the first to the last. */
  some<T>(all: readonly T[], room: number, what: string): T[] {
    if (all.length <= room) return [...all];
    this.notes.push(`Only ${room} of the ${count(all.length)} ${what} are drawn.`);
    return Array.from(
      { length: room },
      (_, i) => all[Math.round((i * (all.length - 1)) / Math.max(1, room - 1))],
    );
  }

  axis({ key, labels, numbers }: Axis, room: number): Axis {
    const kept = this.some([...labels.keys()], room, `values of ${key}`);
    return {
      key,
      labels: kept.map((i) => labels[i]),
      numbers: numbers && kept.map((i) => numbers[i]),
    };
  }

  facets(grid: PlotGrid, room: number): KeyValues[] {
    const keys = grid.axes.slice(2).map(({ key }) => key);
    return this.some(grid.settingsAfter(2), room, `settings of ${keys.join(' and ')}`);
  }
}
