// Long matches, with hundreds of trials each, against the closed form.
import { expect, it } from 'vitest';
import { intervalOf } from '../../sim/score/interval.js';
import { run } from '../support/matches.js';

// These chances were worked out apart from this code, for 32 peers and 5 public seats.
it.each([
  [10, 0, 1, 'always', 0.9985, 20],
  [16, 0, 1, 'always', 0.974, 24],
  [16, 2, 1, 'always', 0.992, 24],
  [24, 2, 1, 'always', 0.857, 48],
  [28, 2, 1, 'always', 0.545, 100],
  [16, 2, 0.25, 'always', 0.129, 40],
  [0, 2, 0.25, 'always', 0.25, 20],
  // Only the seven honest peers' hidden seats are left, each held with a chance of 2 in 26.
  [24, 2, 1, 'friendly-committee', 1 - (24 / 26) ** 7, 160],
])(
  'with %i colluders, %i hidden seats and sample rate %d, a cheat that acts %s is caught as theory says',
  async (colluders, hidden_seats, sample_rate, when, chance, duration) => {
    const { metrics, counts } = await run({
      peers: 32,
      duration,
      game: { tick_rate: 10 },
      // They decide nothing: bundled.test.ts holds them to the verdicts of real ones.
      network: { latency: 0, signatures: 'modelled' },
      referees: { seats: 5, hidden_seats, sample_rate, penalty: 'none' },
      // Cheaters referee honestly, so all but one of the others can be trials.
      cheaters: [{ count: 31 - colluders, cheat: 'drift', start: 0, when }],
      corrupt_referees: [{ count: colluders, lie: 'acquit' }],
    });
    const [part, whole] = counts.batch_detection_rate;
    const [low, high] = intervalOf([{ part, whole }], 0.999);
    expect(whole).toBeGreaterThanOrEqual(250);
    expect(low).toBeLessThanOrEqual(chance);
    expect(high).toBeGreaterThanOrEqual(chance);
    expect(metrics.predicted_batch_detection_rate).toBeCloseTo(chance, 3);
    expect(metrics.false_convictions).toBe(0);
  },
);

it.each([
  ['sampled', { sample_rate: 0.25 }, 'always', 40],
  ['friendly', { seats: 2 }, 'friendly-committee', 135],
])('a %s match lands on the closed form', async (_, referees, when, duration) => {
  const { metrics } = await run({
    peers: 16,
    duration,
    game: { epoch: '250 ms', tick_rate: 20 },
    network: { signatures: 'modelled' },
    referees: { penalty: 'none', ...referees },
    cheaters: [{ count: 4, cheat: 'drift', start: 0, when }],
    corrupt_referees: [{ count: 8, lie: 'acquit' }],
  });
  const {
    cheating_batches: trials,
    batch_detection_rate: measured,
    predicted_batch_detection_rate: predicted,
  } = metrics;
  expect(trials).toBeGreaterThan(500);
  expect(Math.abs(measured - predicted)).toBeLessThan(
    3.3 * Math.sqrt((predicted * (1 - predicted)) / trials),
  );
});
