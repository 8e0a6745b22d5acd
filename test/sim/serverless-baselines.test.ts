import { describe, expect, it } from 'vitest';
import { convicted, run, scenarioOf, withRole } from '../support/matches.js';

const cheaters = [{ count: 2, cheat: 'drift', start: 1.5 }];
const played = async (name, scenario) => {
  const result = await run({ peers: 6, duration: 5, baselines: [name], ...scenario });
  return { ...result.baselines[name], beside: result };
};
const HOPPER = { game: { module: 'hopper' } };
const CRASH = { fault: 'crash', count: 1, start: 1.2, duration: 1.5 };

describe('everyone', () => {
  it('checks every segment of every other peer, whatever the sample rate, and sends no votes', async () => {
    const { metrics, beside } = await played('everyone', { referees: { sample_rate: 0.1 } });
    expect(metrics).toMatchObject({ audited_share: 1, vote_agreement: null, podium_agreement: 1 });
    // Five others; and the podium's replay of its own chain, if it is placed.
    expect(metrics.busiest_node_samples_per_s).toBe(6 * 40);
    expect(metrics.bytes_per_peer_per_s).toBeLessThan(beside.metrics.bytes_per_peer_per_s);
  });

  it('convicts one hop after the segment ends, however many collude', async () => {
    const everyone = await played('everyone', {
      cheaters: [{ cheat: 'drift', start: 1.5 }],
      corrupt_referees: [{ count: 4, lie: 'acquit' }],
      referees: { seats: 1, hidden_seats: 0 },
    });
    expect(convicted(everyone)).toEqual(withRole(everyone, 'cheater'));
    expect(everyone.metrics.detection_p95_s).toBeCloseTo(0.5 + 0.04, 1);
  });

  it.each([
    ['under loss and a crash', { network: { loss: 0.2, update_rate: 10, faults: [CRASH] } }],
    [
      'with sectors',
      {
        peers: 16,
        network: { sectors: 'on' },
        game: { course: 'scattered' },
        physics: { bounds: [2000, 2000, 2000] },
      },
    ],
    ['under churn', { duration: 10, churn: { joins: '30/min', stay: 'forever' } }],
    ['with collisions', { physics: { collisions: true, bounds: [50, 50, 50] } }],
    [
      'in a game from a module',
      { ...HOPPER, cheaters: [{ count: 2, cheat: 'speed', start: 1.5 }] },
    ],
    ['against equivocation', { cheaters: [{ count: 2, cheat: 'equivocate', start: 1.5 }] }],
    ['under the majority tally', { referees: { tally: 'majority' } }],
  ])('convicts the cheaters and nobody else, %s', async (_, scenario) => {
    const { metrics } = await played('everyone', { cheaters, ...scenario });
    expect(metrics).toMatchObject({ detection_rate: 1, false_convictions: 0, stolen_places: 0 });
  });

  it('falls behind once checks take more than an epoch holds, where referees do not', async () => {
    const { metrics, beside } = await played('everyone', {
      peers: 21,
      duration: 12,
      cheaters: [{ count: 2, cheat: 'drift', start: 10.5 }],
      referees: { check_time: '100 ms', seats: 3, hidden_seats: 0, podium: 0 },
    });
    expect(beside.metrics.detection_p95_s).toBeLessThan(2);
    expect(metrics.detection_p50_s).toBeGreaterThan(5);
    expect(metrics.busiest_node_check_share).toBeCloseTo(20 * 0.1, 1);
    expect(beside.metrics.busiest_node_check_share).toBeLessThan(0.5);
  });
});

describe('lockstep', () => {
  it.each([
    ['on a calm network', {}],
    [
      'under loss, duplicates and reordering',
      { network: { loss: 0.2, duplicates: 0.1, reordering: 0.1, update_rate: 20 } },
    ],
    ['through a crash', { network: { faults: [CRASH], update_rate: 20 } }],
    ['with collisions', { physics: { collisions: true, bounds: [50, 50, 50] } }],
    ['in a game from a module', HOPPER],
  ])('keeps honest worlds alike %s', async (_, scenario) => {
    const { metrics, podium } = await played('lockstep', scenario);
    expect(metrics).toMatchObject({ desync_share: 0, podium_agreement: 1, false_convictions: 0 });
    expect(podium).toHaveLength(3);
  });

  it('ends with the scores that the peers flew, where nothing collides', async () => {
    const { podium, beside } = await played('lockstep', { duration: 15 });
    expect([podium, podium[0].score > 0]).toEqual([beside.podium, true]);
  });

  it.each([[{ cheaters }], [{ ...HOPPER, cheaters: [{ count: 2, cheat: 'speed', start: 1.5 }] }]])(
    'shows a cheat as a desync, and blames nobody (%#)',
    async (scenario) => {
      const lockstep = await played('lockstep', scenario);
      expect(lockstep.metrics).toMatchObject({
        cheaters: 2,
        desync_share: 1,
        detection_rate: 0,
        stolen_places: 0,
      });
      expect([convicted(lockstep), lockstep.podium]).toEqual([[], []]);
      expect(lockstep.metrics.podium_agreement).toBeNull();
    },
  );

  it('makes everyone wait for the slowest', async () => {
    const network = { update_rate: 40, links: [{ count: 1, latency: '300 ms' }] };
    const { metrics, beside } = await played('lockstep', { network });
    expect(metrics.input_delay_mean_s).toBeCloseTo(0.3, 1);
    expect(metrics.update_delay_p50_s).toBeCloseTo(0.3, 1);
    expect(beside.metrics.update_delay_p50_s).toBeCloseTo(0.04, 2);
  });

  it('sheds stale turns on a tight link, as peers do updates', async () => {
    const network = { update_rate: 20, bandwidth: { up: '200 kbit/s' } };
    const { metrics, podium } = await played('lockstep', { peers: 12, network });
    expect([metrics.overflow_share > 0.1, metrics.timely_share, podium.length]).toEqual([
      true,
      1,
      3,
    ]);
    expect(metrics.update_delay_p95_s).toBeLessThan(0.5);
  });

  it('stops for everyone when one is gone', async () => {
    const faults = [{ fault: 'partition', count: 1, start: 1, duration: '1 h' }];
    const { metrics, podium, beside } = await played('lockstep', {
      network: { faults, update_rate: 20 },
    });
    expect([podium, metrics.timely_share]).toEqual([[], expect.closeTo(0.2, 1)]);
    expect(beside.metrics.timely_share).toBeGreaterThan(0.7);
  });

  it.each([
    [{ churn: { joins: '1/min' } }, /lockstep/],
    [{ peers: 300 }, /lockstep/],
  ])('is refused with %j', (scenario, words) => {
    expect(() => scenarioOf({ baselines: ['lockstep'], ...scenario })).toThrow(words);
  });
});
