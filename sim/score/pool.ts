import { byKind, type ByKind } from '../../net/traffic.js';
import type { Fraction } from './fraction.js';
import { sum } from './fraction.js';
import { intervalOf, meanIntervalOf, type Interval } from './interval.js';
import { addLiars, type LiarCounts } from './liars.js';
import type {
  MeanName,
  Measures,
  MetricName,
  Metrics,
  PercentileName,
  RateName,
} from './metrics.js';
import { METRIC_NAMES, METRICS, RATE_NAMES } from './metrics.js';
import {
  curveOf,
  percentileInterval,
  percentileOf,
  thinned,
  type OpenInterval,
  type Step,
} from './survival.js';

/** The figures of one architecture, over one run or many. */
export interface Figures {
  metrics: Metrics;
  liars_by_kind: LiarCounts[];
  /** 95%, for each metric but a count, where the runs can tell one. */
  intervals: Record<RateName | MeanName, Interval | null> &
    Record<PercentileName, OpenInterval | null>;
  /** The share of the cheaters convicted by each time since their first cheats, to the percent. */
  time_to_convict: Step[];
  /** What each rate is made of: so many, of so many. */
  counts: Record<RateName, [part: number, whole: number] | null>;
  /** `bytes_per_peer_per_s` by kind of packet, and null where that is. */
  traffic: ByKind | null;
}

/** The metrics that have intervals. */
export const ESTIMATE_NAMES = METRIC_NAMES.filter(isEstimate);

export function isEstimate(name: MetricName): name is keyof Figures['intervals'] {
  return METRICS[name].kind !== 'count';
}

/** A run has few such trials, so even at 100% it is worth saying how many might have escaped. */
const FEW_TRIALS = ['cheater', 'liar', 'peer'];

export function figuresOfRun(measures: Measures): Figures {
  return pool([measures], [measures.delays]);
}

/** Floating-point sums depend on order, so the runs must come in order of seed. `delays` are by run, or by group of runs. */
export function pool(
  runs: readonly Omit<Measures, 'delays'>[],
  delays: readonly Measures['delays'][],
): Figures {
  const fractionsOf = (name: keyof Measures['fractions']): Fraction[] => {
    const fractions = runs.map((run) => run.fractions[name]);
    return fractions.includes(null) ? [] : (fractions as Fraction[]);
  };
  const sums = (name: keyof Measures['fractions']): [number, number] | null => {
    const fractions = fractionsOf(name);
    const whole = sum(fractions, (run) => run.whole);
    return whole === 0 ? null : [sum(fractions, (run) => run.part), whole];
  };
  const curves = recordOf(['detection', 'update'], (kind) =>
    curveOf(delays.map((one) => one[kind])),
  );

  function valueOf(name: MetricName): number | null {
    const metric = METRICS[name];
    if (runs.length === 0) return null;
    if (metric.kind === 'percentile') return percentileOf(curves[metric.of], metric.percent);
    if (metric.kind === 'count') {
      const counts = runs.map((run) => run.counts[name as keyof Measures['counts']]);
      return counts.every((count) => count !== null) ? sum(counts, (count) => count) : null;
    }
    const fraction = sums(name as keyof Measures['fractions']);
    return fraction && fraction[0] / fraction[1];
  }

  function intervalFor(name: keyof Figures['intervals']): OpenInterval | null {
    const metric = METRICS[name];
    if (metric.kind === 'percentile') {
      const curve = curves[metric.of];
      const interval = percentileInterval(curve, metric.percent);
      // Ticks are so many that the slowest bounds any percentile.
      return interval && metric.of === 'update'
        ? [interval[0], interval[1] ?? curve.at(-1)!.t_s]
        : interval;
    }
    const fractions = fractionsOf(name as RateName | MeanName);
    if (metric.kind === 'rate')
      return informs(name as RateName, fractions) ? intervalOf(fractions) : null;
    return name === 'predicted_batch_detection_rate' ? null : meanIntervalOf(fractions);
  }

  const seconds = sums('bytes_per_peer_per_s')?.[1];
  return {
    metrics: recordOf(METRIC_NAMES, valueOf),
    liars_by_kind: addLiars(runs.flatMap((run) => run.liars)),
    intervals: recordOf(ESTIMATE_NAMES, intervalFor) as Figures['intervals'],
    time_to_convict: thinned(curves.detection),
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
