// Long matches, with hundreds of trials each, against the closed form.
import { expect, it } from 'vitest';
import { intervalOf } from '../../sim/score/interval.js';
import { catchChance } from '../../sim/score/theory.js';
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
      referees: { seats: 5, hidden_seats, sample_rate, penalty: 'none', podium: 0 },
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
  ['sampled', 'acquit', { sample_rate: 0.25 }, 'always', 40],
  ['sampled', 'abstain', { sample_rate: 0.25 }, 'always', 40],
  ['friendly', 'acquit', { seats: 2 }, 'friendly-committee', 135],
])(
  'a %s match in which half %s lands on the closed form',
  async (_, lie, referees, when, duration) => {
    const { metrics } = await run({
      peers: 16,
      duration,
      game: { epoch: '250 ms', tick_rate: 20 },
      network: { signatures: 'modelled' },
      referees: { penalty: 'none', podium: 0, ...referees },
      cheaters: [{ count: 4, cheat: 'drift', start: 0, when }],
      corrupt_referees: [{ count: 8, lie }],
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
  },
);

it('with half of the roster gone, the odds are those of a match among the rest', async () => {
  const seating = { seats: 2, hiddenSeats: 1, sampleRate: 0.5 };
  const { counts } = await run({
    peers: 24,
    duration: 45,
    game: { epoch: '250 ms', tick_rate: 20 },
    network: {
      signatures: 'modelled',
      faults: [{ fault: 'crash', count: 12, start: 0.1, duration: 3600 }],
    },
    referees: { seats: 2, hidden_seats: 1, sample_rate: 0.5, penalty: 'none', podium: 0 },
    // They start once the silent peers count as gone.
    cheaters: [{ count: 6, cheat: 'drift', start: 5 }],
    corrupt_referees: [{ count: 4, lie: 'abstain' }],
  });
  const [part, whole] = counts.batch_detection_rate;
  const [low, high] = intervalOf([{ part, whole }], 0.999);
  expect(whole).toBeGreaterThan(900);
  expect(low).toBeLessThanOrEqual(catchChance(12, seating, 4));
  expect(high).toBeGreaterThanOrEqual(catchChance(12, seating, 4));
  // This would be the chance if their seats stayed empty.
  expect(low).toBeGreaterThan(catchChance(24, seating, 16));
});
