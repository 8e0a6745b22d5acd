import type { Architecture } from '../../sim/baselines/architectures.js';
import { ARCHITECTURES } from '../../sim/baselines/architectures.js';
import { METRICS, type Metric, type MetricName, type RateName } from '../../sim/score/metrics.js';
import { isEstimate, type Figures } from '../../sim/score/pool.js';
import type { OpenInterval } from '../../sim/score/survival.js';
import { count, figure, NOT_REACHED, percent, traffic } from '../figures.js';
import { PALETTE } from '../svg.js';
import { markup, type Markup } from './markup.js';

export const THEORY = 'predicted_batch_detection_rate';
export const NOTHING = 'nothing to count';

/** Short enough to fit in an exported plot. */
export const EJECTION_NOTE = 'Ejection lowers the per-segment rates.';
export const EJECTION_CAVEAT =
  'Ejection cuts a cheater’s last audits short, which lowers the per-segment rates. Measure them with penalty: none.';

export function labelOf(name: MetricName): string {
  return METRICS[name].label;
}

export function meaningOf(name: MetricName): string | undefined {
  return (METRICS[name] as Metric).meaning;
}

export function isRate(name: MetricName): name is RateName {
  return METRICS[name].kind === 'rate';
}

/** Chooses a metric's format by the unit that ends its name. */
export function formatOf(name: MetricName): (value: number) => string {
  if (isRate(name) || /_(rate|share)$/.test(name)) return percent;
  if (name.includes('bytes') && name.endsWith('_per_s')) return traffic;
  if (name.endsWith('_s') && !name.endsWith('_per_s')) return (value) => `${figure(value)} s`;
  return (value) => (Number.isInteger(value) || value >= 1000 ? count(value) : figure(value));
}

/** One metric of one architecture. Only a rate has counts. */
export interface MetricValue {
  value: number | null;
  /** What is said where there is no value. */
  absence: string;
  interval: OpenInterval | null;
  counts: [part: number, whole: number] | null;
}

export function metricValueOf(figures: Figures | undefined, name: MetricName): MetricValue {
  const value = figures?.metrics[name] ?? null;
  const escaped = name.startsWith('detection_p') && !!figures?.metrics.cheaters;
  return {
    value,
    absence: name === THEORY ? 'does not apply' : escaped ? NOT_REACHED : NOTHING,
    interval: figures && isEstimate(name) ? figures.intervals[name] : null,
    counts: figures && isRate(name) ? figures.counts[name] : null,
  };
}

export const VALUE_COLUMNS = ['value', 'low', 'high', 'count', 'of'];

export function cellsOf({ value, interval, counts }: MetricValue): (number | null)[] {
  return [value, ...(interval ?? [null, null]), ...(counts ?? [null, null])];
}

function supportOf(name: MetricName, { interval, counts }: MetricValue): string[] {
  const ends = interval?.map((end) => (end === null ? '∞' : formatOf(name)(end)));
  const ranged = ends ? [`[${ends.join(', ')}]`] : [];
  if (!counts || !isRate(name)) return ranged;
  const trials = `${METRICS[name].trial}${counts[1] === 1 ? '' : 's'}`;
  return [`${counts.map(count).join(' of ')} ${trials}`, ...ranged];
}

export function describe(name: MetricName, reading: MetricValue): string {
  if (reading.value === null) return reading.absence;
  return [formatOf(name)(reading.value), ...supportOf(name, reading)].join(' · ');
}

export function drawMetricValue(name: MetricName, reading: MetricValue): Markup {
  if (reading.value === null) return markup`<span class="none">${reading.absence}</span>`;
  const support = supportOf(name, reading).map(
    (part) => markup` <span class="whole">${part}</span>`,
  );
  const alarm =
    ['false_convictions', 'stolen_places'].includes(name) && reading.value > 0 && ' bad';
  return markup`<span class="whole${alarm}">${formatOf(name)(reading.value)}</span>${support.length > 0 && markup`<small>${support}</small>`}`;
}

/** An architecture has one colour in every figure. */
export function colorOf(architecture: Architecture): string {
  return PALETTE[ARCHITECTURES.indexOf(architecture) % PALETTE.length];
}
