import { expect, it } from 'vitest';
import { capacityOf } from '../../lab/plan/capacity.js';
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
  [20, 700_000],
  [0, 400_000],
])(
  'at %i updates a second, fits about as many on %i bit/s as a match does',
  async (update_rate, up) => {
    const load = { peers: 2, epoch_s: 1, up, down: null, update_rate, check_time_s: 0 };
    const { players } = capacityOf(load, 3.5).link;
    const among = async (peers) => {
      const { queue_s: queue } = capacityOf({ ...load, peers: players }, 3.5).link;
      const network = {
        update_rate,
        queue,
        bandwidth: { up: `${up} bit/s` },
        signatures: 'modelled',
      };
      return (
        await run({ peers, duration: 12, network, referees: { sample_rate: 0.5, podium: 0 } })
      ).metrics;
    };
    const [fitting, more] = [await among(players), await among(Math.ceil(1.3 * players))];
    expect(fitting).toMatchObject({ overflow_share: 0, honest_suspected_share: 0 });
    expect(more.overflow_share).toBeGreaterThan(0);
    const { share } = capacityOf({ ...load, peers: players }, 3.5).link;
    // The first envelopes of a match hold no votes yet.
    const ratio = (8 * fitting.upload_bytes_per_peer_per_s) / up / share;
    expect([ratio > 0.75, ratio < 1]).toEqual([true, true]);
  },
);

it('takes the time of checks out of the time allowed, and plays a match with them', async () => {
  const planned = async (...flags) =>
    JSON.parse(
      (await scrutineer(['plan', '--peers', '8', '--runs', '1', '--json', ...flags])).stdout,
    );
  const [free, slow] = [await planned(), await planned('--check-time', '200ms', '--up', '1Mbps')];
  expect(free.capacity).toMatchObject({
    link: null,
    checks: null,
    slowdown_s: 0,
    simulation: null,
  });
  expect(slow.predicted.segments).toBeLessThan(free.predicted.segments);
  expect(slow.capacity).toMatchObject({
    holds: true,
    checks: { share: 0.2 * slow.predicted.votes_per_segment, players_if_everyone_checks: 5 },
    simulation: { confirmed: true, scenario: { referees: { check_time: 0.2 } } },
  });
});

it.each([
  [
    ['--peers', '64', '--up', '1Mbit/s', '--runs', '0'],
    1,
    'network: { update_rate: 5, queue: 0.4 s }',
  ],
  [['--peers', '200', '--up', '1Mbit/s', '--runs', '0'], 1, 'network: { sectors: on }'],
  [['--peers', '64', '--up', '5Mbit/s', '--runs', '0'], 0, '64 take 5'],
  [['--check-time', '800ms', '--within', '12s', '--runs', '0'], 1, 'which is too much'],
  [['--check-time', '2s', '--runs', '0'], 1, 'takes all of that time'],
  [['--peers', '1000', '--up', '5Mbit/s', '--runs', '0'], 0, 'Run a scenario'],
  [
    ['--peers', '12', '--up', '300kbit/s', '--update-rate', '10', '--runs', '1'],
    0,
    'A match agrees',
  ],
  [['--up', '1kbit/s', '--runs', '0'], 1, 'holds no match'],
  [
    [
      '--peers',
      '20',
      '--up',
      '40kbit/s',
      '--epoch',
      '25',
      '--within',
      '200',
      '--update-rate',
      '0',
      '--runs',
      '1',
    ],
    1,
    'do not fit',
  ],
  [['--up', '5MB/s'], 2, '--up'],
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
