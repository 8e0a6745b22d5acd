import { InputError } from '../../io/input-error.js';
import { loadScenario, type Loaded } from '../../sim/scenario/load.js';
import type { Override } from '../../sim/scenario/source.js';
import { MOST_POINTS, type Variation } from './axes.js';
import type { Axis } from './result.js';

export const MOST_RUNS = 100_000;

/** Many runs go on the virtual network, unless the file or a flag names a transport. */
export const VIRTUAL_BY_DEFAULT: Override = {
  flag: 'the default transport',
  key: 'network.transport',
  value: 'virtual',
  weak: true,
};

export interface GridPoint extends Loaded {
  values: Record<string, string>;
}

export interface SweepGrid {
  axes: Axis[];
  /** The last axis changes fastest. */
  points: GridPoint[];
}

/** Loads the scenario at every point, so that a bad one is refused before any is played. */
export function gridOf(
  file: string,
  overrides: readonly Override[],
  variations: readonly Variation[],
): SweepGrid {
  let choices: Override[][] = [[]];
  for (const { flag, key, labels } of variations) {
    if (choices[0].some((earlier) => earlier.key === key)) {
      throw new InputError(
        { source: flag },
        'this key is varied twice; give all of its values in one flag',
      );
    }
    const size = choices.length * labels.length;
    if (size > MOST_POINTS)
      throw new InputError(
        { source: flag },
        `this makes ${size} points, and the most is ${MOST_POINTS}`,
      );
    choices = choices.flatMap((chosen) =>
      labels.map((value) => [...chosen, { flag: `--vary ${key}=${value}`, key, value }]),
    );
  }
  const points = choices.map((chosen) => ({
    ...loadScenario(file, [...overrides, ...chosen, VIRTUAL_BY_DEFAULT]),
    values: Object.fromEntries(chosen.map(({ key, value }) => [key, value])),
  }));
  return {
    points,
    axes: variations.map(({ key, labels }) => ({
      key,
      labels,
      numbers: numbersOf(key, labels, points),
    })),
  };
}

function numbersOf(
  key: string,
  labels: readonly string[],
  points: readonly GridPoint[],
): number[] | null {
  const resolved = new Map<string, unknown>();
  for (const { values, scenario } of points) {
    const value = key
      .split('.')
      .reduce<unknown>(
        (within, step) => (within as Record<string, unknown> | undefined)?.[step],
        scenario,
      );
    // A label can resolve to several numbers: a share of the peers gives another count at each size.
    if (typeof value !== 'number' || (resolved.get(values[key]) ?? value) !== value) return null;
    resolved.set(values[key], value);
  }
  const numbers = labels.map((label) => resolved.get(label) as number);
  return new Set(numbers).size === numbers.length ? numbers : null;
}

export function checkRuns(points: readonly Loaded[], runs: number): void {
  const place = { source: `--runs ${runs}` };
  if (points.length * runs > MOST_RUNS) {
    throw new InputError(
      place,
      `this makes ${points.length * runs} runs, and the most is ${MOST_RUNS}`,
    );
  }
  if (points.some(({ scenario }) => scenario.seed > Number.MAX_SAFE_INTEGER - (runs - 1))) {
    throw new InputError(
      place,
      `seeds end at ${Number.MAX_SAFE_INTEGER}; start from a smaller one`,
    );
  }
}
