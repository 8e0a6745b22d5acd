import jStat from 'jstat';
import type { Fraction } from './fraction.js';
import { sum } from './fraction.js';

/** What the first run is worth at most, where no spread can be seen. Each further run is worth one trial. */
const MOST_UNSEEN = 10;

export type Interval = [low: number, high: number];

/**
 * Wilson's interval for the share of all trials that succeeded, given each run's share. Runs are
 * independent and the trials within one are not, so the number of trials is cut to what they are
 * worth. Null if there was no trial.
 */
export function intervalOf(runs: readonly Fraction[], confidence = 0.95): Interval | null {
  const counted = runs.filter(({ whole }) => whole > 0);
  if (counted.length === 0) return null;
  const share = sum(counted, ({ part }) => part) / sum(counted, ({ whole }) => whole);
  const quantile = (1 + confidence) / 2;
  const z = quantileOf(quantile);
  return wilson(share, effectiveTrials(counted, share, z, quantile), z);
}

/** The 95% interval of a ratio of sums that cannot be negative. Null with fewer than two runs. */
export function meanIntervalOf(runs: readonly Fraction[]): Interval | null {
  const counted = runs.filter(({ whole }) => whole > 0);
  if (counted.length < 2) return null;
  const mean = sum(runs, ({ part }) => part) / sum(runs, ({ whole }) => whole);
  const margin = marginOf(
    runs.filter(({ part, whole }) => part + whole > 0),
    mean,
    0.975,
  );
  return [Math.max(0, mean - margin), mean + margin];
}

/** The standard error of a ratio of sums, from the spread between runs, times Student's t for how few they are. */
function marginOf(runs: readonly Fraction[], ratio: number, quantile: number): number {
  const residuals = sum(runs, (run) => (run.part - ratio * run.whole) ** 2);
  const deviation = Math.sqrt((runs.length / (runs.length - 1)) * residuals);
  return (quantileOf(quantile, runs.length - 1) * deviation) / sum(runs, (run) => run.whole);
}

/** A curve asks for the same one at each of its steps. */
const quantiles = new Map<string, number>();

/** Of Student's t; or without `freedom`, of the normal distribution. */
function quantileOf(quantile: number, freedom?: number): number {
  const key = `${quantile}/${freedom}`;
  if (!quantiles.has(key))
    quantiles.set(
      key,
      freedom ? jStat.studentt.inv(quantile, freedom) : jStat.normal.inv(quantile, 0, 1),
    );
  return quantiles.get(key)!;
}

function effectiveTrials(
  runs: readonly Fraction[],
  share: number,
  z: number,
  quantile: number,
): number {
  const trials = sum(runs, ({ whole, trials = whole }) => trials);
  if (runs.length === 1) return trials;
  // With every trial alike, nothing shows how far those of a run go together.
  if (share === 0 || share === 1)
    return Math.min(trials / runs.length, MOST_UNSEEN) + runs.length - 1;

  const whole = sum(runs, (run) => run.whole);
  const worth = (share * (1 - share)) / (marginOf(runs, share, quantile) / z) ** 2;
  // However closely a run's trials go together, it is worth about one.
  const least = whole ** 2 / sum(runs, (run) => run.whole ** 2);
  return Math.min(trials, Math.max(worth, least));
}

function wilson(share: number, trials: number, z: number): Interval {
  const pull = (z * z) / trials;
  const centre = (share + pull / 2) / (1 + pull);
  const half = Math.sqrt(pull * share * (1 - share) + (pull * pull) / 4) / (1 + pull);
  return [share === 0 ? 0 : centre - half, share === 1 ? 1 : centre + half];
}
