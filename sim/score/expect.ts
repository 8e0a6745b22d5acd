import { quoted } from '../../io/input-error.js';
import { METRIC_NAMES, type MetricName, type Metrics } from './metrics.js';
import { unknown } from '../../io/suggest.js';
import { Misfit, readQuantity, SHARE, TIME } from '../../io/values.js';

const COMPARISONS: Record<string, (a: number, b: number) => boolean> = {
  '==': (a, b) => a === b,
  '!=': (a, b) => a !== b,
  '<=': (a, b) => a <= b,
  '>=': (a, b) => a >= b,
  '<': (a, b) => a < b,
  '>': (a, b) => a > b,
};

interface Reference {
  baseline?: string;
  metric: MetricName;
}

interface Expectation {
  left: Reference;
  comparison: string;
  right: Reference | number;
}

export interface ExpectationResult {
  expect: string;
  actual: number | null;
  met: boolean;
}

export interface Measured {
  metrics: Metrics;
  baselines: Partial<Record<string, { metrics: Metrics }>>;
}

/** `metric >= value`, where a metric may be a baseline's and the value a metric. Throws a Misfit. */
export function parseExpectation(text: string, baselines: readonly string[]): Expectation {
  const parts = text.split(/(==|!=|<=|>=|<|>)/).map((part) => part.trim());
  if (parts.length !== 3 || parts.includes('')) {
    throw new Misfit(
      `${quoted(text)} is not a comparison; write it like "detection_rate >= 0.99", with one of ${Object.keys(COMPARISONS).join(' ')}`,
    );
  }
  const [name, comparison, value] = parts;
  const left = parseReference(name, baselines);
  if (/^[a-z]/i.test(value)) return { left, comparison, right: parseReference(value, baselines) };
  const isTime = left.metric.endsWith('_s') && !left.metric.endsWith('_per_s');
  const dimension = isTime ? TIME : { ...SHARE, name: 'a number' };
  return {
    left,
    comparison,
    right: readQuantity(value, dimension, { min: -Infinity, max: Infinity }),
  };
}

function parseReference(text: string, baselines: readonly string[]): Reference {
  // The path in the JSON result is accepted too.
  const steps = text.split('.').filter((step) => step !== 'baselines' && step !== 'metrics');
  const name = steps.pop();
  const metric = METRIC_NAMES.find((known) => known === name);
  if (!metric) throw new Misfit(unknown('metric', name, METRIC_NAMES));
  if (steps.length === 0) return { metric };
  const baseline = steps.join('.');
  if (!baselines.includes(baseline))
    throw new Misfit(`${quoted(baseline)} is not among this scenario's baselines; add it there`);
  return { baseline, metric };
}

/** A metric that is null meets no expectation: nothing was measured. */
export function checkExpectations(
  texts: readonly string[],
  baselines: readonly string[],
  measured: Measured,
): ExpectationResult[] {
  const valueOf = (term: Reference | number): number | null => {
    if (typeof term === 'number') return term;
    return (
      (term.baseline === undefined ? measured : measured.baselines[term.baseline])?.metrics[
        term.metric
      ] ?? null
    );
  };
  return texts.map((text) => {
    const { left, comparison, right } = parseExpectation(text, baselines);
    const [actual, wanted] = [valueOf(left), valueOf(right)];
    return {
      expect: text,
      actual,
      met: actual !== null && wanted !== null && COMPARISONS[comparison](actual, wanted),
    };
  });
}
