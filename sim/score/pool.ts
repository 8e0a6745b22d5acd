import { byKind, type ByKind } from '../../net/traffic.js';
import type { Fraction } from './fraction.js';
import { sum } from './fraction.js';
import { Histogram } from './histogram.js';
import { intervalOf, type Interval } from './interval.js';
import { addLiars, type LiarCounts } from './liars.js';
import type { Measures, MetricName, Metrics, RateName } from './metrics.js';
import { METRIC_NAMES, METRICS, RATE_NAMES } from './metrics.js';

/** The figures of one architecture, over one run or many. */
export interface Figures {
  metrics: Metrics;
  liars_by_kind: LiarCounts[];
  /** 95%, for each rate of which the runs can tell one. */
  intervals: Record<RateName, Interval | null>;
  /** What each rate is made of: so many, of so many. */
  counts: Record<RateName, [part: number, whole: number] | null>;
  /** `bytes_per_peer_per_s` by kind of packet, and null where that is. */
  traffic: ByKind | null;
}

/** A run has few such trials, so even at 100% it is worth saying how many might have escaped. */
const FEW_TRIALS = ['cheater', 'liar', 'peer'];

/** Floating-point sums depend on order, so the runs must come in order of seed. */
export function pool(runs: readonly Measures[]): Figures {
  const fractionsOf = (name: keyof Measures['fractions']): Fraction[] => {
    const fractions = runs.map((run) => run.fractions[name]);
    return fractions.includes(null) ? [] : (fractions as Fraction[]);
  };
  const sums = (name: keyof Measures['fractions']): [number, number] | null => {
    const fractions = fractionsOf(name);
    const whole = sum(fractions, (run) => run.whole);
    return whole === 0 ? null : [sum(fractions, (run) => run.part), whole];
  };
  const delays = { detection: new Histogram(), update: new Histogram() };
  for (const run of runs) {
    for (const kind of ['detection', 'update'] as const) {
      for (const [ms, count] of run.delays[kind]) delays[kind].add(ms, count);
    }
  }

  function valueOf(name: MetricName): number | null {
    const metric = METRICS[name];
    if (runs.length === 0) return null;
    if (metric.kind === 'percentile') return delays[metric.of].percentile(metric.percent);
    if (metric.kind === 'count') {
      const counts = runs.map((run) => run.counts[name as keyof Measures['counts']]);
      return counts.every((count) => count !== null) ? sum(counts, (count) => count) : null;
    }
    const fraction = sums(name as keyof Measures['fractions']);
    return fraction && fraction[0] / fraction[1];
  }

  const seconds = sums('bytes_per_peer_per_s')?.[1];
  return {
    metrics: recordOf(METRIC_NAMES, valueOf),
    liars_by_kind: addLiars(runs.flatMap((run) => run.liars)),
    intervals: recordOf(RATE_NAMES, (name) =>
      informs(name, fractionsOf(name)) ? intervalOf(fractionsOf(name)) : null,
    ),
    counts: recordOf(RATE_NAMES, sums),
    traffic: seconds ? byKind((kind) => sum(runs, (run) => run.traffic[kind]) / seconds) : null,
  };
}

/**
 * The trials of a run go together, so an interval rests on how runs differ. One run shows nothing of
 * that. Nor do runs that never missed: their interval would rest on the number of runs, and seem to contradict the counts.
 */
function informs(name: RateName, fractions: readonly Fraction[]): boolean {
  const runs = fractions.filter(({ whole }) => whole > 0);
  const alike =
    runs.every(({ part }) => part === 0) || runs.every(({ part, whole }) => part === whole);
  return runs.length > 1 && (!alike || FEW_TRIALS.includes(METRICS[name].trial));
}

function recordOf<Key extends string, T>(
  keys: readonly Key[],
  of: (key: Key) => T,
): Record<Key, T> {
  return Object.fromEntries(keys.map((key) => [key, of(key)])) as Record<Key, T>;
}
