import { describe, expect, it } from 'vitest';
import { PooledRuns } from '../../lab/sweep/pooled-runs.js';
import { outcomeOf } from '../../lab/sweep/trial.js';
import { runAndMeasure } from '../../sim/play/run.js';
import { spreadOf } from '../../sim/scenario/transport.js';
import { convicted, kindsIn, run, scenarioOf, totalOf, withRole } from '../support/matches.js';

describe('traffic', async () => {
  const result = await run({
    peers: 8,
    duration: 4,
    network: { loss: 0.05, duplicates: 0.05, update_rate: 5 },
    cheaters: [{ cheat: 'teleport', start: 1 }],
    baselines: ['central', 'trusted-referee', 'authoritative'],
    server: { proxies: 2 },
  });
  const { traffic, metrics, baselines } = result;

  it("adds up to a peer's, under every architecture", () => {
    for (const match of [result, ...Object.values(baselines)])
      expect(totalOf(match.traffic)).toBeCloseTo(match.metrics.bytes_per_peer_per_s, 6);
    expect(metrics.proof_bytes_per_peer_per_s).toBeCloseTo(traffic.proof + traffic.notice, 6);
  });

  it('names every packet that an honest node sends', () => {
    expect(kindsIn(traffic)).toEqual(expect.arrayContaining(['envelope', 'proof', 'update']));
    expect(kindsIn(baselines.authoritative.traffic)).toEqual(
      expect.arrayContaining(['inputs', 'state']),
    );
    for (const match of [result, ...Object.values(baselines)])
      expect(match.traffic).toMatchObject({ junk: 0, framing: 0, gossip_control: 0 });
  });

  it('pools as all bytes over all seconds', async () => {
    const pooled = new PooledRuns([]);
    const results = [];
    for (const duration of [2, 6]) {
      const measured = await runAndMeasure(scenarioOf({ peers: 4, duration }));
      pooled.add(duration, outcomeOf(measured));
      results.push(measured.run.result.traffic);
    }
    const { traffic, metrics } = pooled.compared;
    expect(traffic.envelope).toBeCloseTo((2 * results[0].envelope + 6 * results[1].envelope) / 8);
    expect(totalOf(traffic)).toBeCloseTo(metrics.bytes_per_peer_per_s, 6);
    expect(new PooledRuns([]).compared.traffic).toBeNull();
  });
});

describe('network.spread', () => {
  it.each([
    [16, {}, 'direct'],
    [256, {}, 'direct'],
    [16, { transport: 'libp2p' }, 'direct'],
    [32, { transport: 'libp2p' }, 'direct'],
    [33, { transport: 'libp2p' }, 'relayed'],
    [64, { transport: 'libp2p', spread: 'direct' }, 'direct'],
    [64, { transport: 'libp2p', sectors: 'on' }, 'direct'],
    [16, { spread: 'relayed' }, 'relayed'],
  ])('with %i peers and %j is %s', (peers, network, spread) => {
    expect(spreadOf(scenarioOf({ peers, network }))).toBe(spread);
  });

  it('gives the same verdicts either way, and relaying costs its duplicates', async () => {
    const [direct, relayed] = await Promise.all(
      ['direct', 'relayed'].map((spread) =>
        run({
          duration: 5,
          network: { spread },
          cheaters: [{ cheat: 'teleport' }],
          baselines: ['central', 'trusted-referee'],
        }),
      ),
    );
    for (const [spread, result] of Object.entries({ direct, relayed })) {
      expect(result).toMatchObject({
        spread,
        baselines: { central: { spread: null }, 'trusted-referee': { spread } },
      });
      for (const match of [result, ...Object.values(result.baselines)])
        expect(convicted(match)).toEqual(withRole(direct, 'cheater'));
    }
    for (const of of [(result) => result, (result) => result.baselines['trusted-referee']])
      expect(of(relayed).traffic.envelope).toBeGreaterThan(2 * of(direct).traffic.envelope);
    expect(relayed.baselines.central.traffic).toEqual(direct.baselines.central.traffic);
  });

  it('is direct with sectors, and warns if it was told otherwise', async () => {
    expect(await run({ duration: 2, network: { sectors: 'on', spread: 'relayed' } })).toMatchObject(
      {
        spread: 'direct',
        warnings: [expect.stringContaining('network.spread')],
      },
    );
  });
});
