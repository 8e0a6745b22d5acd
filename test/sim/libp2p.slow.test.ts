// Real sockets and the wall clock. What is asserted holds at any speed, or of a run that kept its clock.
import { expect, it } from 'vitest';
import { runScenario } from '../../sim/play/run.js';
import { runInTime } from '../support/in-time.js';
import { convicted, run, scenarioOf, withRole } from '../support/matches.js';

const small = { peers: 6, duration: 5, game: { epoch: '500 ms' } };
const cheaters = [{ cheat: 'teleport', start: 0.5, every: 0.5 }];

it('convicts the cheater and nobody else, as the server does', async () => {
  const result = await run({
    ...small,
    network: { transport: 'libp2p', jitter: '10 ms' },
    cheaters,
    baselines: ['central'],
  });
  for (const match of [result, result.baselines.central]) {
    expect(match.metrics).toMatchObject({ cheaters: 1, detection_rate: 1, false_convictions: 0 });
    expect(match.metrics.update_delay_p50_s).toBeGreaterThan(0.25);
  }
  expect(result.proofs.map(({ peer }) => peer)).toEqual(withRole(result, 'cheater'));
});

it.each([
  ['stall', 'held'],
  ['partition', 'cut'],
])('comes through a %s', async (fault, fate) => {
  const faults = [{ fault, count: 2, start: 0, duration: 4 }];
  const result = await run({ ...small, network: { transport: 'libp2p', faults }, cheaters });
  expect(result.packets[fate]).toBeGreaterThan(0);
  expect(result.metrics).toMatchObject({
    detection_rate: 1,
    verdict_agreement: 1,
    false_convictions: 0,
  });
  // Those who were cut off could not have known before they were back.
  expect(result.peers[convicted(result)[0]].convicted_at_s).toBeGreaterThanOrEqual(4);
});

it('says when the machine cannot keep the clock, and convicts nobody for it', async () => {
  const freeze = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1200);
  const scenario = scenarioOf({ ...small, network: { transport: 'libp2p' } });
  const { result } = await runScenario(scenario, {
    onProgress: (_, share) => share > 0 && share < 0.6 && freeze(),
  });
  expect(result.warnings).toEqual([
    expect.stringMatching(/too slow to keep the clock.*time_scale=0\.\d/),
  ]);
  expect(result.timing.clock_lag_s).toBeGreaterThan(0.5);
  expect(convicted(result)).toEqual([]);
});

it.each(['direct', 'relayed'])(
  'agrees with the virtual network at 16 peers, %s',
  async (spread) => {
    const scenario = {
      peers: 16,
      duration: 4,
      physics: { bounds: [60, 60, 60] },
      network: { spread, latency: '20 ms', jitter: '5 ms' },
      cheaters: [{ count: 2, cheat: 'drift', start: 1.3 }],
      corrupt_referees: [{ count: 2, lie: 'frame' }],
    };
    const [virtual, real] = [await run(scenario), await runInTime(scenario)];

    expect([real.spread, virtual.spread]).toEqual([spread, spread]);
    expect(convicted(real)).toEqual(convicted(virtual));
    expect(convicted(real)).toHaveLength(4);
    expect(real.podium).toEqual(virtual.podium);
    expect(real.podium[2].score).toBeGreaterThan(0);
    for (const traffic of ['bytes_per_peer_per_s', 'busiest_node_bytes_per_s'])
      expect(Math.abs(real.metrics[traffic] / virtual.metrics[traffic] - 1)).toBeLessThan(0.25);
    expect(Math.abs(real.traffic.envelope / virtual.traffic.envelope - 1)).toBeLessThan(0.15);
    expect(Math.abs(virtual.metrics.detection_p95_s - real.metrics.detection_p95_s)).toBeLessThan(
      1,
    );
  },
);

it('agrees with the virtual network at 16 peers, on a tight link', async () => {
  const bandwidth = { up: '250 kbit/s', down: '3 Mbit/s' };
  const network = { latency: '20 ms', jitter: '5 ms', update_rate: 10, bandwidth };
  const scenario = { peers: 16, duration: 3, network, referees: { sample_rate: 0.5, podium: 0 } };
  const virtual = await run(scenario);
  // Update delays are a small part of an epoch, so the clock must be kept more closely.
  const real = await runInTime({ ...scenario, network: { ...network, time_scale: 0.2 } }, 0.15);
  for (const name of [
    'bytes_per_peer_per_s',
    'upload_bytes_per_peer_per_s',
    'update_delay_p50_s',
    'update_delay_p95_s',
  ])
    expect(Math.abs(real.metrics[name] / virtual.metrics[name] - 1), name).toBeLessThan(0.25);
  for (const { metrics } of [virtual, real]) {
    expect(metrics.overflow_share).toBeGreaterThan(0.15);
    expect(metrics.false_convictions).toBe(0);
  }
});

it('runs every baseline, with updates and proxies', async () => {
  const { baselines } = await run({
    peers: 3,
    duration: 0.6,
    game: { epoch: 0.2 },
    network: { transport: 'libp2p', latency: 0, update_rate: 10 },
    cheaters: [{ cheat: 'teleport', start: 0.1 }],
    baselines: ['central', 'trusted-referee', 'authoritative', 'everyone', 'lockstep'],
    referees: { check_time: '5 ms' },
    server: { proxies: 2, bandwidth: { up: '10 Mbit/s' } },
  });
  for (const name of ['central', 'trusted-referee', 'everyone'])
    expect(baselines[name].metrics).toMatchObject({ detection_rate: 1, false_convictions: 0 });
  expect(baselines.authoritative.metrics.input_delay_mean_s).toBeGreaterThan(0);
  expect(baselines.lockstep.metrics).toMatchObject({ desync_share: 1, detection_rate: 0 });
});

it('runs a server that steps collisions, wells and asteroids', async () => {
  const { baselines } = await run({
    peers: 3,
    duration: 0.4,
    game: { epoch: 0.2 },
    ships: { radius: 4 },
    physics: {
      bounds: [60, 60, 60],
      collisions: true,
      wells: [{ radius: 5, gravity: 2 }],
      asteroids: [{ count: 12, radius: [1, 3], belt: [12, 25], thickness: 20 }],
    },
    network: { transport: 'libp2p', latency: 0, update_rate: 10 },
    baselines: ['authoritative'],
  });
  expect(baselines.authoritative.metrics.busiest_node_samples_per_s).toBe(3 * 40);
});
