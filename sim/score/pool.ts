import { METRIC_NAMES, METRICS, RATE_NAMES } from './metrics.js';
import type { Fraction, Measures, MetricName, Metrics, RateName } from './metrics.js';
import { Histogram } from './histogram.js';
import { intervalOf, type Interval } from './interval.js';

/** What one architecture came to, over one run or many. */
export interface Figures {
  metrics: Metrics;
  /** 95%, for each rate of which the runs can tell one. */
  intervals: Record<RateName, Interval | null>;
  /** What each rate is made of: so many, of so many. */
  counts: Record<RateName, [part: number, whole: number] | null>;
}

/** A run has few of these, so even at 100% it is worth saying how many might have escaped. */
const RATES_OF_PEERS: RateName[] = ['detection_rate', 'liar_detection_rate', 'suspicion_rate'];

/** Floating-point sums depend on order, so the runs must come in order of seed. */
export function pool(runs: readonly Measures[]): Figures {
  const fractionsOf = (name: keyof Measures['fractions']): Fraction[] => {
    // An older journal lacks the newer metrics.
    const fractions = runs.map((run) => run.fractions[name] ?? null);
    return fractions.includes(null) ? [] : (fractions as Fraction[]);
  };
  const sums = (name: keyof Measures['fractions']): [number, number] | null => {
    const [part, whole] = fractionsOf(name).reduce(
      ([a, b], run) => [a + run.part, b + run.whole],
      [0, 0],
    );
    return whole === 0 ? null : [part, whole];
  };
  const delays = { detection: new Histogram(), update: new Histogram() };
  for (const run of runs) {
    for (const kind of ['detection', 'update'] as const) {
      for (const [ms, count] of run.delays[kind]) delays[kind].add(ms, count);
    }
  }

  function metric(name: MetricName): number | null {
    const kind = METRICS[name];
    if (runs.length === 0) return null;
    if (typeof kind === 'object') return delays[kind.of].percentile(kind.percent);
    // A journal from before there were contacts has no count of them.
    if (kind === 'count')
      return runs.reduce(
        (sum, run) => sum + (run.counts[name as keyof Measures['counts']] ?? 0),
        0,
      );
    const fraction = sums(name as keyof Measures['fractions']);
    return fraction && fraction[0] / fraction[1];
  }

  return {
    metrics: recordOf(METRIC_NAMES, metric),
    intervals: recordOf(RATE_NAMES, (name) =>
      informs(name, fractionsOf(name)) ? intervalOf(fractionsOf(name)) : null,
    ),
    counts: recordOf(RATE_NAMES, sums),
  };
}

/**
 * The trials of a run go together, so an interval rests on how runs differ. One run shows nothing of
 * that. Nor do runs that never missed: their interval would count the runs, and belie the counts.
 */
function informs(name: RateName, fractions: readonly Fraction[]): boolean {
  const runs = fractions.filter(({ whole }) => whole > 0);
  const alike =
    runs.every(({ part }) => part === 0) || runs.every(({ part, whole }) => part === whole);
  return runs.length > 1 && (!alike || RATES_OF_PEERS.includes(name));
}

function recordOf<Key extends string, T>(
  keys: readonly Key[],
  of: (key: Key) => T,
): Record<Key, T> {
  return Object.fromEntries(keys.map((key) => [key, of(key)])) as Record<Key, T>;
}
