import seedrandom from 'seedrandom';
import { expect, it } from 'vitest';
import { meanIntervalOf } from '../../sim/score/interval.js';
import { curveOf, percentileInterval, percentileOf, thinned } from '../../sim/score/survival.js';
import { run } from '../support/matches.js';

const timesOf = (seconds) => {
  const counts = new Map();
  for (const ms of seconds.map((s) => Math.round(1000 * s)))
    counts.set(ms, (counts.get(ms) ?? 0) + 1);
  return [...counts];
};
const observed = (events, censored = []) => ({
  events: timesOf(events),
  censored: timesOf(censored),
});

it('gives the textbook curve for the remissions of Freireich and others (1963)', () => {
  const curve = curveOf([
    observed([6, 6, 6, 7, 10, 13, 16, 22, 23], [6, 9, 10, 11, 17, 19, 20, 25, 32, 32, 34, 35]),
  ]);
  expect(curve.map(({ t_s, share }) => [t_s, Number((1 - share).toFixed(3))])).toEqual([
    [6, 0.857],
    [7, 0.807],
    [10, 0.753],
    [13, 0.69],
    [16, 0.627],
    [22, 0.538],
    [23, 0.448],
  ]);
  expect([percentileOf(curve, 50), percentileOf(curve, 95)]).toEqual([23, null]);
});

it('takes percentiles by nearest rank where nothing is censored', () => {
  const curve = curveOf([observed(Array.from({ length: 20 }, (_, i) => 20 - i))]);
  expect([50, 95, 100].map((percent) => percentileOf(curve, percent))).toEqual([10, 19, 20]);
  expect(percentileInterval(curve, 50)).toBeNull();
});

it('keeps at most a step for each percent, and the last', () => {
  const curve = curveOf([
    observed(
      Array.from({ length: 5000 }, (_, i) => i + 1),
      [9999],
    ),
  ]);
  expect(thinned(curve)).toHaveLength(101);
  expect(thinned(curve).at(-1)).toEqual(curve.at(-1));
});

it.each([
  ['on their own', 0],
  ['together in a run', 0.7],
])('covers the true curve and median, where cheaters are caught %s', (_, together) => {
  const random = seedrandom(`coverage ${together}`);
  const exponential = () => -10 * Math.log(random());
  const runOf = () => {
    const shared = exponential();
    const trials = Array.from({ length: 5 }, () => [
      random() < together ? shared : exponential(),
      5 + 25 * random(),
    ]);
    return observed(
      trials.flatMap(([at, end]) => (at <= end ? at : [])),
      trials.flatMap(([at, end]) => (at > end ? end : [])),
    );
  };
  const holds = (interval, value) =>
    !!interval && interval[0] <= value && value <= (interval[1] ?? Infinity);
  const covered = { share: 0, median: 0 };
  for (let trial = 0; trial < 300; trial++) {
    const curve = curveOf(Array.from({ length: 15 }, runOf));
    covered.share += holds(curve.findLast(({ t_s }) => t_s <= 12).interval, 1 - Math.exp(-1.2));
    covered.median += holds(percentileInterval(curve, 50), 10 * Math.LN2);
  }
  for (const count of Object.values(covered)) {
    expect(count / 300).toBeGreaterThan(0.91);
    expect(count / 300).toBeLessThan(0.995);
  }
});

it('gives a mean Student’s interval', () => {
  const runs = [10, 12, 14, 16, 18].map((part) => ({ part, whole: 1 }));
  const margin = (2.7764 * Math.sqrt(10)) / Math.sqrt(5);
  expect(meanIntervalOf(runs)).toEqual(
    [14 - margin, 14 + margin].map((end) => expect.closeTo(end, 3)),
  );
  expect(meanIntervalOf(runs.slice(0, 1))).toBeNull();
});

it('does not let escapes make sparse sampling look quick', async () => {
  const { metrics, peers, time_to_convict } = await run({
    peers: 20,
    duration: 4,
    referees: { sample_rate: 0.05, podium: 0 },
    cheaters: [{ count: 15, cheat: 'drift', start: 0 }],
  });
  const caught = peers.filter(({ convicted_by }) => convicted_by > 0).length;
  expect([caught > 0, caught < 8]).toEqual([true, true]);
  expect(metrics).toMatchObject({ detection_p50_s: null, detection_p95_s: null });
  expect(time_to_convict.at(-1).share).toBeCloseTo(caught / 15);
});

it('does not credit late cheaters that escaped with an early one’s late conviction', async () => {
  const { metrics, time_to_convict } = await run({
    duration: 10,
    game: { epoch: 0.25 },
    referees: { sample_rate: 0, podium: 1 },
    cheaters: [
      { cheat: 'fast-clock', start: 1 },
      { count: 5, cheat: 'drift', start: 9 },
    ],
  });
  expect(metrics).toMatchObject({ detection_rate: 2 / 6, detection_p50_s: null });
  expect(time_to_convict.at(-1)).toMatchObject({
    share: expect.closeTo(2 / 6),
    t_s: expect.closeTo(9.3, 0),
  });
});

it('has a band whose low end never falls', () => {
  const runs = Array.from({ length: 15 }, (_, run) =>
    observed(Array.from({ length: 10 }, (_, i) => i + run / 20)),
  );
  const lows = curveOf(runs).map(({ interval }) => interval[0]);
  expect(lows).toEqual(lows.toSorted((a, b) => a - b));
});
