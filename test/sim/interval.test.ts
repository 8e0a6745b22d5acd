import seedrandom from 'seedrandom';
import { expect, it } from 'vitest';
import { intervalOf } from '../../sim/score/interval.js';
import { METRIC_NAMES } from '../../sim/score/metrics.js';
import { pool } from '../../sim/score/pool.js';

const near = (...ends) => ends.map((end) => expect.closeTo(end, 3));
const alike = (runs, part, whole) => Array(runs).fill({ part, whole });

it.each([
  [81, 263, 0.2553, 0.3662],
  [0, 20, 0, 0.1611],
  [1, 29, 0.0061, 0.1718],
  [3, 3, 0.4385, 1],
])("is Wilson's for one run with %i of %i", (part, whole, low, high) => {
  expect(intervalOf([{ part, whole }])).toEqual(near(low, high));
});

it('is null with nothing to count, and takes no notice of an empty run', () => {
  expect(intervalOf([])).toBeNull();
  expect(intervalOf(alike(3, 0, 0))).toBeNull();
  expect(intervalOf([...alike(3, 0, 0), { part: 3, whole: 3 }])).toEqual(near(0.4385, 1));
});

it('counts a run as one trial where its trials all go together', () => {
  const runs = [...alike(30, 100, 100), ...alike(10, 0, 100)];
  expect(intervalOf(runs)).toEqual(near(...intervalOf([{ part: 30, whole: 40 }])));
});

it('is never narrower than that of independent trials', () => {
  expect(intervalOf(alike(10, 5, 10))).toEqual(near(...intervalOf([{ part: 50, whole: 100 }])));
});

it('counts each further run as one trial where nothing has ever failed', () => {
  expect(intervalOf(alike(18, 3, 3))).toEqual(near(1 - 0.1611, 1));
  expect(intervalOf(alike(11, 300, 300))).toEqual(near(1 - 0.1611, 1));
});

it('does not count pairs as independent', () => {
  expect(intervalOf([{ part: 6, whole: 6, trials: 3 }])).toEqual(near(0.4385, 1));
});

it.each([
  ['detection_rate', 'in one run', alike(1, 2, 3), null],
  ['audited_share', 'in one run', alike(1, 81, 263), null],
  ['audited_share', 'with one run that counted', [...alike(4, 0, 0), { part: 1, whole: 2 }], null],
  ['timely_share', 'that never missed', alike(8, 4480, 4480), null],
  ['shed_share', 'that was always 0', alike(8, 0, 500), null],
  ['detection_rate', 'that never missed', alike(18, 3, 3), near(1 - 0.1611, 1)],
  ['audited_share', 'in ten runs', alike(10, 5, 10), near(0.4038, 0.5962)],
])('gives %s %s an interval only if that informs', (name, _, fractions, interval) => {
  const none = Object.fromEntries(METRIC_NAMES.map((metric) => [metric, null]));
  const runs = fractions.map((one) => ({
    counts: {},
    liars: [],
    fractions: { ...none, [name]: one },
  }));
  expect(pool(runs, []).intervals[name]).toEqual(interval);
});

/** How often the interval holds the true rate, if a run takes its rate from `rates` by lot. */
function coverage(runs, rates, interval) {
  const random = seedrandom(`coverage ${runs}`);
  const truth = rates.reduce((sum, rate) => sum + rate) / rates.length;
  const draw = () => {
    const rate = rates[Math.floor(random() * rates.length)];
    const whole = 20 + Math.floor(random() * 20);
    return { part: Array.from({ length: whole }).filter(() => random() < rate).length, whole };
  };
  const intervals = Array.from({ length: 1000 }, () =>
    interval(Array.from({ length: runs }, draw)),
  );
  return intervals.filter(([low, high]) => low <= truth && truth <= high).length / 1000;
}

it.each([5, 10, 40])(
  'covers the truth over %i runs, where counting trials alone does not',
  (runs) => {
    const summed = (all) =>
      intervalOf([all.reduce((a, b) => ({ part: a.part + b.part, whole: a.whole + b.whole }))]);
    const uneven = [0.3, 0.5, 0.7, 0.8, 0.95];
    expect(coverage(runs, [0.8], intervalOf)).toBeGreaterThan(0.94);
    expect(coverage(runs, uneven, intervalOf)).toBeGreaterThan(0.92);
    expect(coverage(runs, uneven, summed)).toBeLessThan(0.6);
  },
);
