import { expect, it } from 'vitest';
import { cheapest, rateSeating, segmentsWithin, worstChance } from '../../lab/plan/cheapest.js';
import { scrutineer } from '../support/cli.js';
import { run } from '../support/matches.js';

it.each([
  [16, 1.5, 1],
  [16, 1.4, 0],
  [256, 10, 9],
  [257, 10, 8],
  [257, 2.4, 0],
])('among %i peers, has %d epochs hold %i audits', (peers, epochs, segments) => {
  expect(segmentsWithin(epochs, peers)).toBe(segments);
});

it.each([1, 0.99])('counts time as a match at sample rate %d does', async (sample_rate) => {
  const { metrics } = await run({
    duration: 1,
    referees: { sample_rate, podium: 0 },
    cheaters: [{ cheat: 'drift', start: 0 }],
  });
  expect(segmentsWithin(metrics.detection_p95_s + 0.5, 10)).toBe(1);
  expect(segmentsWithin(metrics.detection_p95_s, 10)).toBe(0);
});

it('counts time as a hidden seat does with sectors', async () => {
  const { events } = await run({
    peers: 40,
    duration: 1,
    game: { course: 'scattered' },
    physics: { bounds: [4000, 4000, 4000] },
    network: { sectors: 'on', signatures: 'modelled' },
    referees: { seats: 1, hidden_seats: 8, podium: 0 },
    cheaters: [{ count: 10, cheat: 'drift', start: 0 }],
    corrupt_referees: [{ count: 20, lie: 'abstain' }],
  });
  const convictions = events.filter(({ standing }) => standing === 'convicted');
  const firstS = new Map(convictions.toReversed().map(({ about, t_s }) => [about, t_s]));
  const slowestS = Math.max(...firstS.values());
  expect(firstS.size).toBe(10);
  expect([segmentsWithin(slowestS, 1000), segmentsWithin(slowestS + 0.5, 1000)]).toEqual([0, 1]);
});

it('needs one seat, and the rate that arithmetic gives, where nobody colludes', () => {
  // 1 − 0.77⁹ = 0.905, and 1 − 0.78⁹ = 0.893.
  expect(cheapest({ peers: 16, colluders: 0, chance: 0.9, withinEpochs: 10 })).toMatchObject({
    seats: 1,
    hiddenSeats: 0,
    sampleRate: 0.23,
    votes: 0.23,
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
  const choice = cheapest({ peers: 256, colluders: 241, chance: 0.999, withinEpochs: 1.5 });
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
  expect(simulation.scenario.referees.podium).toBe(0);
  expect(Math.min(predicted.chance, predicted.patient_chance)).toBeGreaterThanOrEqual(0.6);
  expect(Math.abs(simulation.chance - predicted.chance)).toBeLessThan(0.1);
});

it.each([
  [['--within', '1s'], 1, 'Allow 1.5 s'],
  [['--peers', '1000', '--within', '2s'], 1, 'Allow 2.5 s'],
  [['--peers', '1000', '--colluders', '99.5%', '--within', '4s'], 1, 'The surest is'],
  [['--epoch', '50ms', '--within', '100ms'], 0, 'Not simulated'],
  [['--colluders', '100%'], 2, 'no honest referee'],
  [['--chance', '100%'], 2, 'out of range'],
  [['--epoch', '70ms'], 2, '--epoch'],
])('answers %j with exit code %i', async (args, exit, words) => {
  const { code, stdout, stderr } = await scrutineer(['plan', ...args]);
  expect([code, stdout + stderr]).toEqual([exit, expect.stringContaining(words)]);
});
