import { join } from 'node:path';
import { expect, it } from 'vitest';
import { runScenario } from '../../dist/index.js';
import { ReplaySource } from '../../dist/viewer/replay/source.js';
import { writeReplay } from '../../dist/viewer/replay/writer.js';
import { scrutineer } from '../support/cli.js';
import { scratch } from '../support/files.js';
import { run, scenarioOf, stage } from '../support/matches.js';
import { watch } from '../viewer/live.js';

const SMALL = {
  peers: 6,
  duration: 14,
  game: { tick_rate: 10 },
  churn: { joins: '30/min', stay: '12 s', abrupt: '50%' },
};
const BASELINES = ['central', 'trusted-referee', 'authoritative'];
const SOUND = { false_convictions: 0, false_suspicions: 0, verdict_agreement: 1 };

it.each([
  ['relayed envelopes', { network: { spread: 'relayed' } }],
  ['updates, through proxies', { network: { update_rate: 5 }, server: { proxies: 2 } }],
  ['collisions', { physics: { collisions: true, bounds: [60, 60, 60] } }],
  [
    'a module',
    {
      game: { module: 'hopper', tick_rate: 10 },
      cheaters: [{ count: 2, cheat: 'speed', start: 0 }],
    },
  ],
  [
    'loss, and a server that crashes',
    { network: { loss: 0.1 }, server: { crash: { start: 3, duration: 4 } } },
  ],
])('every architecture follows the roster, with %s', async (_, keys) => {
  const cheaters = [{ count: 2, cheat: 'drift', start: 0 }];
  const result = await run({
    ...SMALL,
    duration: 24,
    churn: { ...SMALL.churn, stay: 24 },
    cheaters,
    baselines: BASELINES,
    ...keys,
  });
  for (const { metrics, podium } of [result, ...Object.values(result.baselines)]) {
    expect(metrics).toMatchObject(SOUND);
    expect(metrics.timely_share).toBeGreaterThan(keys.server?.crash ? 0.7 : 0.99);
    expect(podium.map(({ peer }) => result.peers[peer].left)).not.toContain('properly');
    expect(podium).not.toHaveLength(0);
  }
  for (const { peers } of [result, result.baselines.central])
    expect(peers.slice(6).some(({ standing }) => standing === 'convicted')).toBe(true);
});

it.each(['peers', ...BASELINES])('%s: those who have gone are soon sent little', async (name) => {
  const scenario = {
    ...SMALL,
    churn: { stay: 3, abrupt: '50%' },
    network: { signatures: 'modelled' },
  };
  const cut = async (duration) =>
    (await stage({ ...scenario, duration }, undefined, name)).packets.cut;
  const [early, late, later] = [await cut(30), await cut(60), await cut(90)];
  expect(early).toBeGreaterThan(20);
  expect(later - late).toBeLessThan(early / 3);
});

it('counts traffic for the time that peers are online', async () => {
  // Each stays a quarter of the match, and as many join as leave.
  const steady = {
    peers: 12,
    duration: 120,
    game: { tick_rate: 10 },
    network: { signatures: 'modelled' },
  };
  const changing = await stage(
    { ...steady, churn: { joins: 0.4, stay: 30 } },
    undefined,
    'central',
  );
  const { roster } = changing.participants;
  const seconds =
    roster.reduce((sum, { stay }) => sum + Math.min(120_000, stay.offlineMs) - stay.joinMs, 0) /
    1000;
  const bytes = changing.links.traffic.byNode
    .slice(0, roster.length)
    .reduce((sum, one) => sum + one);
  expect(roster.length).toBeGreaterThan(40);
  expect(changing.metrics.bytes_per_peer_per_s).toBeCloseTo(bytes / seconds);
});

it('is recorded, checked, replayed and watched as it was played', async (context) => {
  const scenario = {
    ...SMALL,
    duration: 4,
    game: { tick_rate: 20, epoch: 0.2 },
    churn: { joins: 3, stay: 4, abrupt: '50%' },
    network: { latency: '10 ms' },
    cheaters: [{ count: 2, cheat: 'teleport', start: 0.2 }],
  };
  const record = join(scratch, 'churn');
  const { result } = await runScenario(scenarioOf(scenario), { record, replayWriter: writeReplay });
  const replay = new ReplaySource(record);
  const ends = replay.state(replay.newestTick).peers;
  expect(ends.map(({ targets_reached }) => targets_reached)).toEqual(
    result.peers.map(({ targets_reached }) => targets_reached),
  );
  const { peer } = replay.verdicts().find((verdict) => verdict.peer >= 6);
  expect(replay.explain(peer).segment.strayed_tick).toBe(replay.info.ships[peer].first_tick + 4);

  const checked = JSON.parse((await scrutineer(['check', record, '--json'])).stdout);
  const caught = result.metrics.cheaters;
  expect(checked.confusion).toMatchObject({ caught, missed: 0, false_alarms: 0 });

  const live = await watch(context, scenario);
  expect((await live.run).result.digest).toBe(result.digest);
  expect(await live.get('verdicts')).toEqual(replay.verdicts());
  expect((await live.get('state?tick=60')).peers).toEqual(replay.state(60).peers);
});

it('plays on libp2p, over two processes', async () => {
  const { metrics, peers, timing } = await run({
    ...SMALL,
    duration: 6,
    churn: { joins: 1.5, stay: 12, abrupt: '50%' },
    network: { transport: 'libp2p', processes: 2 },
    cheaters: [{ count: 3, cheat: 'drift', start: 0 }],
  });
  expect(timing.processes).toBe(2);
  expect(metrics).toMatchObject({ false_convictions: 0, verdict_agreement: 1 });
  expect(metrics.left).toBeGreaterThan(0);
  expect(peers.slice(6).some(({ standing }) => standing === 'convicted')).toBe(true);
});
