import { expect, it } from 'vitest';
import { cheapest, rateSeating, segmentsWithin, worstChance } from '../../lab/plan/cheapest.js';
import { scrutineer } from '../support/cli.js';
import { run } from '../support/matches.js';

it.each([
  [1, 3.5, 1],
  [1, 3.4, 0],
  [0.99, 4.5, 1],
  [0.99, 10, 6],
])('at sample rate %d, has %d epochs hold %i audits', (rate, epochs, segments) => {
  expect(segmentsWithin(epochs, rate)).toBe(segments);
});

it.each([1, 0.99])('counts time as a match at sample rate %d does', async (sample_rate) => {
  const { metrics } = await run({
    duration: 1,
    referees: { sample_rate },
    cheaters: [{ cheat: 'drift', start: 0 }],
  });
  expect(segmentsWithin(metrics.detection_p95_s + 0.55, sample_rate)).toBe(1);
  expect(segmentsWithin(metrics.detection_p95_s, sample_rate)).toBe(0);
});

it('needs one seat, and the rate that arithmetic gives, where nobody colludes', () => {
  // 1 − 0.68⁶ = 0.901, and 1 − 0.69⁶ = 0.892.
  expect(cheapest({ peers: 16, colluders: 0, chance: 0.9, withinEpochs: 10 })).toMatchObject({
    seats: 1,
    hiddenSeats: 0,
    sampleRate: 0.32,
    votes: 0.32,
  });
});

it.each([
  [10, 3, 0.95, 8],
  [12, 8, 0.9, 6],
  [12, 2, 0.999, 4],
])(
  'finds nothing dearer than a full search does, for %i peers and %i colluders',
  (peers, colluders, chance, withinEpochs) => {
    const goal = { peers, colluders, chance, withinEpochs };
    const costs = [];
    for (let seats = 1; seats < peers; seats++) {
      for (let hiddenSeats = 0; seats + hiddenSeats < peers; hiddenSeats++) {
        for (let percent = 1; percent <= 100; percent++) {
          const choice = rateSeating(goal, { seats, hiddenSeats, sampleRate: percent / 100 });
          if (worstChance(choice) >= chance) costs.push(choice.votes);
        }
      }
    }
    expect(cheapest(goal).votes).toBe(Math.min(...costs));
  },
);

it('adds public seats where hidden ones run out', () => {
  const choice = cheapest({ peers: 256, colluders: 241, chance: 0.999, withinEpochs: 3.5 });
  expect([worstChance(choice) >= 0.999, choice.seats > 16]).toEqual([true, true]);
});

it('confirms a plan by simulation', async () => {
  const { code, stdout } = await scrutineer([
    'plan',
    '--peers',
    '10',
    '--colluders',
    '30%',
    '--chance',
    '60%',
    '--within',
    '6s',
    '--runs',
    '30',
    '--json',
  ]);
  const { feasible, predicted, simulation } = JSON.parse(stdout);
  expect([code, feasible, simulation.confirmed, simulation.counts[1]]).toEqual([
    0,
    true,
    true,
    180,
  ]);
  expect(Math.min(predicted.chance, predicted.patient_chance)).toBeGreaterThanOrEqual(0.6);
  expect(Math.abs(simulation.chance - predicted.chance)).toBeLessThan(0.1);
});

it.each([
  [['--within', '3s'], 1, 'Allow 3.5 s'],
  [['--peers', '1000', '--colluders', '99.5%', '--within', '4s'], 1, 'The surest is'],
  [['--epoch', '50ms', '--within', '175ms'], 0, 'Not simulated'],
  [['--colluders', '100%'], 2, 'no honest referee'],
  [['--chance', '100%'], 2, 'out of range'],
  [['--epoch', '70ms'], 2, '--epoch'],
])('answers %j with exit code %i', async (args, exit, words) => {
  const { code, stdout, stderr } = await scrutineer(['plan', ...args]);
  expect([code, stdout + stderr]).toEqual([exit, expect.stringContaining(words)]);
});
