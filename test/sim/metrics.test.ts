// Each figure, in a match simple enough to work it out by hand.
import { describe, expect, it } from 'vitest';
import { Histogram } from '../../sim/metrics.js';
import { run, stage } from '../support/matches.js';

it('gives null, not 0 or 1, where there is nothing to count', async () => {
  const { metrics } = await run({ referees: { sample_rate: 0 } });
  expect(metrics).toMatchObject({
    cheaters: 0,
    detection_rate: null,
    liar_detection_rate: null,
    suspicion_rate: null,
    batch_detection_rate: null,
    vote_agreement: null,
    detection_p95_s: null,
    audited_share: 0,
    busiest_node_samples_per_s: 0,
    false_suspicions: 0,
    dropped_messages: 0,
    verdict_agreement: 1,
  });
});

it('counts a cheater that no kernel can see, and none that never acted', async () => {
  const { metrics } = await run({
    referees: { kernels: ['thrust'] },
    cheaters: [
      { cheat: 'snap-turn' },
      { cheat: 'teleport', start: 60 },
      { cheat: 'thrust-boost', factor: 1 },
      { cheat: 'speed', factor: 1 },
    ],
    corrupt_referees: [{ count: 2, lie: 'acquit' }],
  });
  expect(metrics).toMatchObject({
    cheaters: 1,
    detection_rate: 0,
    cheating_batches: 3,
    batch_detection_rate: 0,
    liars: 0,
  });
});

describe('three peers 100 ms apart, and a jump at 2.5 s', async () => {
  const { metrics, baselines, peers } = await run({
    peers: 3,
    network: { latency: '100 ms' },
    referees: { penalty: 'none', kernels: ['replay'] },
    cheaters: [{ cheat: 'teleport', start: 2.5, every: 'once' }],
    baselines: ['central'],
  });
  const central = baselines.central.metrics;

  it('peers convict at the reveal, at 5 s; the server a round trip after 3 s', () => {
    expect(metrics.detection_p50_s).toBeCloseTo(2.5, 2);
    expect(central.detection_p50_s).toBeCloseTo(0.7, 2);
    expect(peers.find(({ cheat }) => cheat)).toMatchObject({ cheated_at_s: 2.5, convicted_by: 2 });
  });

  it('a tick waits for its epoch to end, then takes one hop or two', () => {
    expect(metrics.update_delay_p50_s).toBeCloseTo(0.475 + 0.1, 2);
    expect(metrics.update_delay_p95_s).toBeCloseTo(0.925 + 0.1, 2);
    expect(central.update_delay_p50_s).toBeCloseTo(0.475 + 0.2, 2);
  });

  it('a peer checks the two others, and the server all three', async () => {
    expect((await run({ peers: 3 })).metrics.busiest_node_samples_per_s).toBe(80);
    expect(central.busiest_node_samples_per_s).toBe(120);
    expect(metrics).toMatchObject({
      audited_share: 1,
      cheating_batches: 1,
      batch_detection_rate: 1,
      vote_agreement: 1,
    });
  });

  it('the server carries what all its clients do together', () => {
    expect(central.busiest_node_bytes_per_s).toBeCloseTo(3 * central.bytes_per_peer_per_s);
    // One segment up and two down, of 41 samples of 52 bytes, and their lead-ins and headers.
    expect(central.bytes_per_peer_per_s).toBeGreaterThan(3 * 41 * 52);
    expect(central.bytes_per_peer_per_s).toBeLessThan(3 * (41 * 52 + 600));
  });
});

it('sees when honest peers end in disagreement', async () => {
  const { metrics } = await run({
    peers: 7,
    network: { faults: [{ fault: 'partition', count: 2, start: 1, duration: '1 h' }] },
    cheaters: [{ cheat: 'teleport' }],
  });
  // Four honest peers convict the cheater and two never hear of it: 6 + 1 of 15 pairs agree.
  expect(metrics).toMatchObject({
    verdict_agreement: 7 / 15,
    detection_rate: 0,
    false_convictions: 0,
  });
});

it.each([
  ['sampled', { sample_rate: 0.25 }, 'always'],
  ['friendly', { seats: 2 }, 'friendly-committee'],
])('a %s match lands on the closed form', async (_, referees, when) => {
  const { metrics } = await stage({
    peers: 16,
    duration: 150,
    game: { epoch: '250 ms', tick_rate: 20 },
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

it('takes percentiles by nearest rank', () => {
  const histogram = new Histogram();
  for (let second = 20; second >= 1; second--) histogram.add(1000 * second);
  expect([50, 95, 100].map((percent) => histogram.percentile(percent))).toEqual([10, 19, 20]);
});
