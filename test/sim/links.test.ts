import { describe, expect, it } from 'vitest';
import { openJs } from '../../backends/js/js.js';
import { participantsOf } from '../../sim/participants/participants.js';
import { conditionsOf } from '../../sim/play/conditions.js';
import { play } from '../../sim/play/play.js';
import { convicted, indicesOf, run, scenarioOf, withRole } from '../support/matches.js';

const cheaters = [{ count: 2, cheat: 'drift', start: 1 }];
const onLink = (network, rest = {}) =>
  run({ peers: 8, duration: 6, cheaters, network: { update_rate: 20, ...network }, ...rest });

describe('a scenario', () => {
  const upOf = (up) => scenarioOf({ network: { bandwidth: { up } } }).network.bandwidth.up;

  it.each(['5 Mbit/s', '5Mbps', '5 mbps', '5000 kbit/s', '0.005 Gbit/s'])('reads %s', (text) => {
    expect(upOf(text)).toBe(5e6);
  });

  it.each(['5 MB/s', '5 MBps', '5 Mbit', 5, 0, '-1 Mbit/s', 'fast'])('refuses %s', (text) => {
    expect(() => upOf(text)).toThrow(/network\.bandwidth\.up/);
  });

  it('refuses more links than peers', () => {
    const links = [{ count: 6 }, { count: '50%' }];
    expect(() => scenarioOf({ network: { links } })).toThrow(/network\.links/);
  });

  it('deals classes of links, which have the network’s values for the rest', async () => {
    const participants = await participantsOf(
      scenarioOf({
        peers: 8,
        network: {
          bandwidth: { up: '5 Mbit/s', down: '50 Mbit/s' },
          jitter: '5 ms',
          links: [
            { count: '25%', bandwidth: { up: '1 Mbit/s' }, latency: '60 ms', loss: '2%' },
            { count: 1, latency: '10 ms', queue: '1 s' },
          ],
        },
        server: { bandwidth: { up: '1 Gbit/s' } },
      }),
    );
    const [slow, [fast], plain] = [0, 1, undefined].map((entry) =>
      indicesOf(participants.roster, ({ link }) => link === entry),
    );
    const { accessOf, latencyMs, pathOf } = conditionsOf(participants, 10_000);
    const server = 8;
    expect([slow.length, plain.length]).toEqual([2, 5]);
    expect([slow[0], fast, plain[0], server].map(accessOf)).toEqual([
      { up: 1e6, down: 5e7, queueMs: 250 },
      { up: 5e6, down: 5e7, queueMs: 1000 },
      { up: 5e6, down: 5e7, queueMs: 250 },
      { up: 1e9, down: Infinity, queueMs: 250 },
    ]);
    const pairs = [slow, [plain[0], slow[0]], [fast, plain[0]], [server, fast], [slow[0], server]];
    expect(pairs.map((pair) => latencyMs(...pair))).toEqual([60, 60, 40, 10, 60]);
    expect(pairs.map((pair) => pathOf(...pair).loss)).toEqual([0.02, 0.02, 0, 0, 0.02]);
    expect(pathOf(...slow).jitterMs).toBe(5);
  });
});

describe('on a link', () => {
  it('that is ample, nothing is dropped, and an update waits for those sent before it', async () => {
    const [free, { metrics, full_links, warnings }] = [
      await onLink({}, { cheaters: [] }),
      await onLink({ bandwidth: { up: '1 Mbit/s' } }, { cheaters: [] }),
    ];
    expect([free.metrics.overflow_share, metrics.overflow_share]).toEqual([null, 0]);
    expect([full_links, warnings]).toEqual([[], []]);
    // The last receiver is the seventh, at 1.9 ms an update.
    expect(metrics.update_delay_p95_s - free.metrics.update_delay_p95_s).toBeCloseTo(0.0133, 2);
    expect(metrics.bytes_per_peer_per_s).toBe(free.metrics.bytes_per_peer_per_s);
  });

  it('too narrow for its updates, a peer sheds them, is not suspected, and is named', async () => {
    const result = await onLink({
      links: [{ count: 1, bandwidth: { up: '200 kbit/s' }, queue: '500 ms' }],
    });
    const [slow] = indicesOf(result.peers, ({ link }) => link === 0);
    const { overflowed, shed } = result.packets;
    expect([shed > 100, overflowed]).toEqual([true, shed]);
    expect(result.full_links).toEqual([{ node: slow, direction: 'up', overflowed }]);
    expect(result.warnings).toEqual([
      expect.stringContaining(`dropped only updates: the uplink of peer ${slow}`),
    ]);
    expect(result.metrics).toMatchObject({ honest_suspected_share: 0, detection_rate: 1 });
    expect(convicted(result)).toEqual(withRole(result, 'cheater'));
  });

  it.each(['up', 'down'])(
    'too narrow %s for anything, no innocent is convicted',
    async (direction) => {
      const { metrics, packets, warnings } = await onLink({
        bandwidth: { [direction]: '20 kbit/s' },
      });
      expect(packets.overflowed).toBeGreaterThan(packets.shed);
      expect(metrics.honest_suspected_share).toBeGreaterThan(0);
      expect(metrics.false_convictions).toBe(0);
      if (direction === 'up')
        expect(8 * metrics.busiest_node_upload_bytes_per_s).toBeLessThanOrEqual(20_000);
      expect(warnings.join()).toContain(`the ${direction}link of every peer`);
    },
  );

  it('a server is held to its own bandwidth', async () => {
    const { baselines, full_links } = await onLink(
      {},
      { baselines: ['central', 'authoritative'], server: { bandwidth: { up: '500 kbit/s' } } },
    );
    expect(full_links).toEqual([]);
    for (const { full_links, metrics } of Object.values(baselines)) {
      expect(full_links).toMatchObject([{ node: 'server', direction: 'up' }]);
      expect((8 * metrics.busiest_node_upload_bytes_per_s) / 500_000).toBeCloseTo(0.98, 1);
      expect(metrics.false_convictions).toBe(0);
    }
  });
});

describe('a check that takes time', () => {
  const timed = (check_time, rest) =>
    run({
      duration: 3,
      cheaters: [{ cheat: 'drift', start: 0 }],
      referees: { check_time, seats: 1, hidden_seats: 0 },
      ...rest,
    });

  it('delays a conviction by the audit, and by the check of its proof', async () => {
    const [free, slow] = [await timed(0), await timed('100 ms')];
    const later = slow.metrics.detection_p50_s - free.metrics.detection_p50_s;
    expect(later).toBeGreaterThanOrEqual(0.199);
    expect(later).toBeLessThan(0.6);
  });

  it('costs a server too, less with more cores', async () => {
    const withCores = async (cores) => {
      const { baselines } = await timed('80 ms', {
        baselines: ['central'],
        server: { cores },
        cheaters: [{ count: 9, cheat: 'drift', start: 0 }],
      });
      return baselines.central.metrics.detection_p95_s;
    };
    const [one, many] = [await withCores(1), await withCores(10)];
    expect(one - many).toBeGreaterThan(0.5);
  });

  it('lets a server’s cores step its ships side by side', async () => {
    const delayWith = async (check_time) => {
      const { baselines } = await run({
        duration: 2,
        physics: { collisions: true },
        network: { update_rate: 20 },
        referees: { check_time },
        baselines: ['authoritative'],
        server: { cores: 10 },
      });
      return baselines.authoritative.metrics.input_delay_mean_s;
    };
    // Two ticks of one ship, at 2 ms each.
    expect((await delayWith('80 ms')) - (await delayWith(0))).toBeCloseTo(0.004, 2);
  });

  it('leaves the podium, which comes after play, out of the load', async () => {
    const loadWith = async (podium) =>
      (await run({ duration: 4, referees: { check_time: '50 ms', podium } })).metrics
        .busiest_node_check_share;
    expect(await loadWith(3)).toBe(await loadWith(0));
  });

  it('convicts no innocent, however long', async () => {
    const { metrics } = await timed('3 s', { referees: { check_time: '3 s' } });
    expect(metrics).toMatchObject({ false_convictions: 0, stolen_places: 0 });
  });
});

describe('a list of backends', () => {
  const scenario = (backend) => ({ duration: 4, cheaters, referees: { backend } });

  it('gives the digest of each alone, and is named', async () => {
    const [both, js, simd] = await Promise.all(
      [['js', 'simd'], 'js', 'simd'].map((backend) => run(scenario(backend))),
    );
    expect([both.backend, both.digest, both.digest]).toEqual(['js+simd', js.digest, simd.digest]);
  });

  it('has each peer judge on its own, so that a faulty one shows in just its peers’ votes', async () => {
    const faulty = {
      replay: (inputs) => openJs().replay(inputs),
      judge: async (kernels, batches) =>
        batches.map(({ lead }) => kernels.map(() => ({ firstBad: lead, checksum: 0 }))),
    };
    const accusers = new Set();
    await play(
      await participantsOf(
        scenarioOf({ duration: 2, referees: { kernels: ['thrust'], penalty: 'none', podium: 0 } }),
      ),
      'peers',
      {
        backends: [openJs(), openJs(), faulty],
        observe(node, { what, vote }) {
          if (what === 'voted' && vote.firstBadTick > 0) accusers.add(node);
        },
      },
    );
    expect([...accusers].sort()).toEqual([2, 5, 8]);
  });
});
