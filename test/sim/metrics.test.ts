// Each figure, in a match simple enough to work it out by hand.
import { describe, expect, it } from 'vitest';
import { run } from '../support/matches.js';

it('gives null, not 0 or 1, where there is nothing to count', async () => {
  const { metrics } = await run({ referees: { sample_rate: 0, podium: 0 } });
  expect(metrics).toMatchObject({
    cheaters: 0,
    detection_rate: null,
    liar_detection_rate: null,
    suspicion_rate: null,
    batch_detection_rate: null,
    vote_agreement: null,
    detection_p95_s: null,
    stolen_places: null,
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

  it('peers convict one hop after 3 s, and a server’s clients a round trip after', () => {
    expect(metrics.detection_p50_s).toBeCloseTo(0.6, 2);
    expect(central.detection_p50_s).toBeCloseTo(0.7, 2);
    expect(peers.find(({ cheat }) => cheat)).toMatchObject({ cheated_at_s: 2.5, convicted_by: 2 });
  });

  it('a tick waits for its epoch to end, then takes one hop or two', () => {
    expect(metrics.update_delay_p50_s).toBeCloseTo(0.475 + 0.1, 2);
    expect(metrics.update_delay_p95_s).toBeCloseTo(0.925 + 0.1, 2);
    expect(central.update_delay_p50_s).toBeCloseTo(0.475 + 0.2, 2);
  });

  it('a peer checks the two others, and the server all three', async () => {
    const checked = async (podium) =>
      (await run({ peers: 3, referees: { podium } })).metrics.busiest_node_samples_per_s;
    // Each place on the podium is one more chain to replay.
    expect([await checked(0), await checked(3)]).toEqual([80, 80 + 120]);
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
    // One envelope up and two down, each with a signature, two hashes, a pose and a start state.
    const least = 64 + 2 * 32 + 24 + 24;
    expect(central.bytes_per_peer_per_s).toBeGreaterThan(3 * least);
    expect(central.bytes_per_peer_per_s).toBeLessThan(3 * (least + 160));
  });
});

it('sees when honest peers end in disagreement', async () => {
  const { metrics } = await run({
    peers: 7,
    network: { faults: [{ fault: 'partition', count: 2, start: 1, duration: '1 h' }] },
    cheaters: [{ cheat: 'teleport' }],
  });
  // Four honest peers convict the cheater and two, offline, never hear of it: 6 + 1 of 15 pairs agree.
  expect(metrics).toMatchObject({
    verdict_agreement: 7 / 15,
    detection_rate: 1,
    false_convictions: 0,
  });
});

it('predicts nothing where segments come too late to be called', async () => {
  const slow = {
    game: { epoch: '100 ms' },
    duration: 3,
    referees: { penalty: 'none' },
    cheaters: [{ cheat: 'drift' }],
  };
  expect(
    (await run({ ...slow, network: { latency: '5 ms' } })).metrics.predicted_batch_detection_rate,
  ).toBe(1);
  expect(
    (await run({ ...slow, network: { latency: '160 ms' } })).metrics.predicted_batch_detection_rate,
  ).toBeNull();
});

it('a conviction is false if it comes before the first offence', async () => {
  const { metrics, peers } = await run({
    peers: 6,
    referees: { tally: 'majority', penalty: 'none' },
    cheaters: [{ cheat: 'teleport', start: 9 }],
    corrupt_referees: [{ count: 4, lie: 'frame' }],
  });
  expect(peers.find(({ cheat }) => cheat)).toMatchObject({
    cheated_at_s: 9,
    falsely_convicted: true,
  });
  expect(metrics).toMatchObject({ false_convictions: 2, detection_p50_s: null });
});

it('a cheater whose clock is ahead is not convicted before its time', async () => {
  const { metrics } = await run({
    peers: 4,
    network: { faults: [{ fault: 'clock-skew', count: 4, start: 0, offset: 4 }] },
    cheaters: [{ cheat: 'teleport', start: 4 }],
  });
  expect(metrics).toMatchObject({ detection_rate: 1, false_convictions: 0 });
});

describe('the server is held to the same standard as the peers', () => {
  const both = async (scenario) => {
    const result = await run({ baselines: ['central'], ...scenario });
    return [result, result.baselines.central];
  };

  it('a client that was cut off still learns of a conviction in the last epoch', async () => {
    const faults = [{ fault: 'partition', start: 9.9, duration: 3 }];
    for (const { metrics } of await both({
      network: { faults },
      cheaters: [{ cheat: 'teleport', start: 9.5 }],
    })) {
      expect(metrics.detection_rate).toBe(1);
    }
  });

  it('updates that a client missed count with their whole delay', async () => {
    const faults = [{ fault: 'partition', start: 1, duration: 8 }];
    const [peers, central] = (await both({ network: { faults } })).map(
      ({ metrics }) => metrics.update_delay_p95_s,
    );
    expect(peers).toBeGreaterThan(4);
    expect(Math.abs(central - peers)).toBeLessThan(1);
  });

  it("the network's duplicates are held against nobody", async () => {
    for (const { metrics, peers } of await both({ network: { duplicates: '30%' } })) {
      expect(metrics.dropped_messages).toBe(0);
      expect(peers.filter((peer) => peer.ever_suspected)).toEqual([]);
    }
  });

  it('a cheat that a server makes impossible is not one that it missed', async () => {
    const rates = (await both({ cheaters: [{ cheat: 'blind-opponent' }] })).map(
      ({ metrics }) => metrics.suspicion_rate,
    );
    expect(rates).toEqual([1, null]);
  });

  it('a client that crashes goes on with its chain', async () => {
    for (const { metrics } of await both({
      network: { faults: [{ fault: 'crash', start: 2.5, duration: 3 }] },
    })) {
      expect(metrics).toMatchObject({ false_convictions: 0, false_suspicions: 0 });
      expect(metrics.timely_share).toBeLessThan(1);
    }
  });
});
