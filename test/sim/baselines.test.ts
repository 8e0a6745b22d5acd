import { createColors } from 'picocolors';
import { describe, expect, it } from 'vitest';
import { packageFile } from '../../io/package-file.js';
import { drawComparison } from '../../report/comparison.js';
import { layoutOf } from '../../sim/baselines/layout.js';
import { raceSimulation } from '../../sim/baselines/race-simulation.js';
import { conditionsOf } from '../../sim/play/conditions.js';
import { run, scenarioOf, stage } from '../support/matches.js';

const ALL = ['central', 'trusted-referee', 'authoritative'];
const cheaters = [{ cheat: 'thrust-boost', start: 2.3 }];

/** Each baseline's metrics, by name. */
async function compare(scenario) {
  const network = { signatures: 'modelled', ...scenario.network };
  const { baselines } = await run({ peers: 6, duration: 8, baselines: ALL, ...scenario, network });
  return Object.fromEntries(
    Object.entries(baselines).map(([name, { metrics }]) => [name, metrics]),
  );
}

describe('with an update every tick and 40 ms a hop', async () => {
  const result = await run({
    peers: 6,
    duration: 8,
    network: { update_rate: 40, signatures: 'modelled' },
    cheaters,
    baselines: ALL,
  });
  const [central, referee, authority] = ALL.map((name) => result.baselines[name].metrics);

  it('a tick takes one hop between peers, and two through a server', () => {
    const delays = [result.metrics, referee, central, authority].map((m) => m.update_delay_p95_s);
    expect(delays).toEqual([0.04, 0.04, 0.08, 0.08]);
  });

  it('only the authoritative server delays an input, by a round trip', () => {
    expect(authority.input_delay_mean_s).toBeCloseTo(0.08, 6);
    expect([result.metrics, central, referee].map((m) => m.input_delay_mean_s)).toEqual([
      null,
      null,
      null,
    ]);
  });

  it('a node that checks convicts as soon as the segment is there', () => {
    expect(central.detection_p50_s).toBeCloseTo(0.7 + 0.08, 2);
    expect(referee.detection_p50_s).toBeGreaterThanOrEqual(central.detection_p50_s);
    expect(referee.detection_p50_s).toBeLessThan(0.7 + 0.17);
    expect(referee.busiest_node_samples_per_s).toBe(central.busiest_node_samples_per_s);
  });

  it('the authoritative server flies every tick of every ship, and no cheat', () => {
    expect(authority).toMatchObject({
      cheaters: 0,
      detection_rate: null,
      cheating_gain: null,
      busiest_node_samples_per_s: 6 * 40,
    });
  });

  it('the table has a column for each, and says why one has no cheaters', () => {
    const table = drawComparison(result, createColors(false));
    expect(table).toMatch(/Peers.*Central server.*Trusted referee.*Authoritative/);
    expect(table).toMatch(/no cheater to miss/);
  });
});

it('all fly the same race, whatever the network', async () => {
  const faults = [{ fault: 'crash', start: 2.5, duration: 1 }];
  const network = { update_rate: 10, loss: 0.2, duplicates: 0.1, jitter: 0.1, faults };
  const result = await run({ peers: 4, duration: 12, network, baselines: ALL });
  const targets = ({ peers }) => peers.map((peer) => peer.targets_reached);
  expect(Math.min(...targets(result))).toBeGreaterThan(0);
  for (const baseline of Object.values(result.baselines)) {
    expect(targets(baseline)).toEqual(targets(result));
    expect(baseline.metrics).toMatchObject({ false_convictions: 0 });
  }
  expect(result.baselines.authoritative.metrics.busiest_node_samples_per_s).toBe(4 * 40);
});

it('an authoritative server flies no tick long before its time', async () => {
  const faults = [{ fault: 'clock-skew', count: 6, offset: 5, start: 0, duration: 60 }];
  const { notes, metrics } = await stage(
    { peers: 6, duration: 8, network: { update_rate: 40, faults } },
    undefined,
    'authoritative',
  );
  const earlyMs = notes.filter(({ tick }) => tick).map(({ tick, atMs }) => 25 * tick - atMs);
  expect(Math.max(...earlyMs)).toSatisfy((ms) => ms > 0 && ms <= 500);
  expect(metrics.busiest_node_samples_per_s).toBe(6 * 40);
});

it("an authoritative server's clients pack their controls, whatever those are", () => {
  const { pack, unpack } = raceSimulation({});
  const odd = [0, 32, -1, 63 << 24, 5];
  expect([unpack(pack(odd), 5), unpack(pack(odd), 4)]).toEqual([odd, undefined]);
  const steady = pack(Array(40).fill(32 << 24));
  expect(steady.length).toBeLessThan(30);
  for (const controls of [steady.slice(0, -2), Uint8Array.of(31, 255, 255, 255, 15)])
    expect(unpack(controls, Infinity)).toBeUndefined();
});

describe('a corrupt trusted node', () => {
  it('that acquits lets every cheat stand, and counts as a liar at large', async () => {
    for (const metrics of Object.values(await compare({ cheaters, server: { lie: 'acquit' } })))
      expect(metrics).toMatchObject({
        cheaters: 1,
        detection_rate: 0,
        liars: 1,
        liar_detection_rate: 0,
        false_convictions: 0,
      });
  });

  it('is no liar where it had no occasion', async () => {
    for (const metrics of Object.values(await compare({ duration: 2, server: { lie: 'acquit' } })))
      expect(metrics.liars).toBe(0);
  });

  it('that frames convicts every honest client', async () => {
    for (const metrics of Object.values(await compare({ cheaters, server: { lie: 'frame' } }))) {
      expect(metrics).toMatchObject({ false_convictions: 5, liars: 1 });
      expect(metrics.timely_share).toBeLessThan(0.2);
    }
  });
});

describe('a trusted node that crashes', () => {
  const crashed = (duration, proxies = 0) =>
    compare({
      cheaters,
      network: { update_rate: 40 },
      server: { proxies, crash: { start: 2.01, duration } },
    });

  it.each([0, 2])('catches up when it is back, behind %d proxies', async (proxies) => {
    const { central, 'trusted-referee': referee, authoritative } = await crashed(4, proxies);
    for (const metrics of [central, referee]) {
      expect(metrics).toMatchObject({
        detection_rate: 1,
        false_convictions: 0,
        false_suspicions: 0,
        dropped_messages: 0,
      });
      expect(metrics.detection_p50_s).toBeGreaterThan(6.01 - 2.3);
    }
    // The ticks of the outage's first two seconds, of eight, come more than two epochs late.
    for (const metrics of [central, authoritative])
      expect(metrics.timely_share).toBeCloseTo(0.73, 1);
    expect(referee.timely_share).toBe(1);
    expect(authoritative.busiest_node_samples_per_s).toBe(6 * 40);
  });

  it('for longer than history is kept checks all that it missed', async () => {
    const checking = await compare({
      peers: 3,
      duration: 135,
      game: { tick_rate: 10 },
      cheaters: [{ cheat: 'teleport', start: 3, every: 'once' }],
      baselines: ['central', 'trusted-referee'],
      referees: { penalty: 'none' },
      server: { crash: { start: 2, duration: 125 } },
    });
    for (const metrics of Object.values(checking))
      expect(metrics).toMatchObject({ detection_rate: 1, audited_share: 1, false_suspicions: 0 });
  });

  it('for good is not flattered by what arrived before', async () => {
    const { central, 'trusted-referee': referee, authoritative } = await crashed(3600);
    for (const metrics of [central, authoritative]) {
      expect(metrics.timely_share).toBeCloseTo(0.245, 2);
      expect(metrics.update_delay_p50_s).toBeGreaterThan(10);
    }
    expect(authoritative.input_delay_mean_s).toBeGreaterThan(5);
    expect(referee).toMatchObject({ detection_rate: 0, timely_share: 1, update_delay_p95_s: 0.04 });
  });
});

describe("a central server's client", () => {
  it('that was cut off for longer than history is kept sees the others again at once', async () => {
    const faults = [{ fault: 'partition', start: 4.5, duration: 125 }];
    const { notes, peers } = await stage(
      { peers: 3, duration: 135, game: { tick_rate: 10 }, network: { faults } },
      undefined,
      'central',
    );
    const client = peers.findIndex((peer) => peer.faults.length > 0);
    const held = notes.filter(
      ({ what, node, epoch }) => what === 'holds' && node === client && epoch >= 129,
    );
    // Six epochs of two others, each after two hops and the millisecond in which checks gather.
    expect(held.map(({ epoch, atMs }) => atMs - 1000 * (epoch + 1))).toEqual(Array(12).fill(81));
  });

  it('is sent every update, and so replays nothing', async () => {
    const { notes } = await stage(
      { peers: 3, duration: 3, network: { update_rate: 10 } },
      undefined,
      'central',
    );
    const checkers = notes.filter(({ what }) => what === 'checked').map(({ node }) => node);
    expect(checkers).toEqual(Array(3 * 3).fill(3));
  });

  it('with a slow clock takes all that the server sends, as it comes', async () => {
    const faults = [{ fault: 'clock-skew', offset: -0.2, start: 0, duration: 60 }];
    const { central } = await compare({
      duration: 2,
      game: { tick_rate: 240 },
      network: { update_rate: 240, faults },
      baselines: ['central'],
    });
    expect(central).toMatchObject({ dropped_messages: 0, update_delay_p95_s: 0.08 });
  });
});

describe('proxies', () => {
  it('take traffic off the server, and none of its checking, for two more hops', async () => {
    const behind = async (proxies) =>
      (
        await compare({
          peers: 12,
          duration: 4,
          cheaters,
          network: { update_rate: 4 },
          baselines: ['central'],
          server: { proxies },
        })
      ).central;
    const [direct, proxied] = [await behind(0), await behind(3)];
    expect(proxied.busiest_node_bytes_per_s).toBeLessThan(0.5 * direct.busiest_node_bytes_per_s);
    expect(proxied.busiest_node_samples_per_s).toBe(direct.busiest_node_samples_per_s);
    expect(proxied.update_delay_p50_s).toBeCloseTo(direct.update_delay_p50_s + 0.08, 6);
    expect(proxied).toMatchObject({ detection_rate: 1, dropped_messages: 0, timely_share: 1 });
  });

  it("stand in their clients' regions", () => {
    const latency = packageFile('scenarios', 'data', 'four-regions.csv');
    const scenario = scenarioOf({
      peers: 8,
      network: { latency },
      baselines: ['central'],
      server: { proxies: 4 },
    });
    const { served, gateways } = layoutOf(scenario, 'central');
    const { latencyMs } = conditionsOf({ scenario, roster: [] }, Infinity, served);
    expect(gateways.map((proxy, client) => latencyMs(client, proxy))).toEqual(Array(8).fill(2));
  });
});

it.each([
  [{ server: { proxies: 2 }, baselines: ['authoritative'] }, /add central to baselines/],
  [{ server: { proxies: 11 }, baselines: ['central'] }, /at most 10/],
  [{ server: { lie: 'frame' } }, /only a baseline has a trusted node/],
  [{ server: { lie: 'lazy' }, baselines: ['central'] }, /acquit/],
  [
    { tracks: { files: ['scenarios/data/figure-eight.txt'] }, baselines: ['authoritative'] },
    /tracks have none/,
  ],
])('%j is refused', (scenario, message) => {
  expect(() => scenarioOf(scenario)).toThrow(message);
});
