// The podium, suspicion and liars in a result, each in a match simple enough to work out by hand.
import { describe, expect, it } from 'vitest';
import { pool } from '../../sim/score/pool.js';
import { addLiars } from '../../sim/score/liars.js';
import { runAndMeasure } from '../../dist/sim/play/run.js';
import { indicesOf, run, scenarioOf, withRole } from '../support/matches.js';

const BASELINES = ['central', 'trusted-referee', 'authoritative'];

const placed = ({ podium }) => podium.map(({ peer }) => peer);

describe('the podium', () => {
  it('is the same under every architecture, where all are honest', async () => {
    const result = await run({ peers: 5, referees: { podium: 'all' }, baselines: BASELINES });
    const scores = result.peers.map(({ targets_reached }) => targets_reached);
    expect(Math.max(...scores)).toBeGreaterThan(0);
    expect(result.podium.map(({ score }) => score)).toEqual(scores.toSorted((a, b) => b - a));
    expect(result.metrics.podium_agreement).toBe(1);
    for (const { podium, peers, metrics } of [result, ...Object.values(result.baselines)]) {
      expect(podium).toEqual(result.podium);
      expect(peers.map(({ score }) => score)).toEqual(scores);
      expect(metrics.stolen_places).toBe(0);
    }
  });

  it('has a stolen place for a cheat that no kernel sees, among peers and under a server', async () => {
    const result = await run({
      peers: 3,
      duration: 4,
      referees: { kernels: ['thrust'] },
      cheaters: [{ cheat: 'snap-turn' }],
      baselines: BASELINES,
    });
    const stolen = [result, ...Object.values(result.baselines)].map((m) => m.metrics.stolen_places);
    // A server that flies the ship itself gives the cheat no effect.
    expect(stolen).toEqual([1, 1, 1, 0]);
  });

  it('is lost to a cheater under a corrupt server, and not among peers', async () => {
    const result = await run({
      peers: 5,
      duration: 4,
      cheaters: [{ cheat: 'hop', start: 3 }],
      server: { lie: 'acquit' },
      baselines: ['central'],
    });
    const [cheater] = withRole(result, 'cheater');
    const { central } = result.baselines;
    expect([placed(central)[0], central.metrics.stolen_places]).toEqual([cheater, 1]);
    expect([placed(result).includes(cheater), result.metrics.stolen_places]).toEqual([false, 0]);
  });

  it("outlives a server's crash", async () => {
    const server = { crash: { start: 7, duration: 1 } };
    const { podium, baselines } = await run({ peers: 4, server, baselines: BASELINES });
    for (const baseline of Object.values(baselines)) expect(baseline.podium).toEqual(podium);
  });

  it('is not agreed on by peers that are cut off for good', async () => {
    const faults = [{ fault: 'partition', count: 1, start: 1, duration: '1 h' }];
    const result = await run({ peers: 5, duration: 3, network: { faults } });
    // The four that stay agree: 6 of 10 pairs.
    expect(result.metrics.podium_agreement).toBe(0.6);
    expect(placed(result)).toHaveLength(3);
    expect(placed(result)).not.toContain(indicesOf(result.peers, (peer) => peer.faults.length)[0]);
  });

  it('gives null, and not a flattering 0, where there is none', async () => {
    const scenario = scenarioOf({ peers: 3, duration: 2, referees: { podium: 0 } });
    const { run: played, measures } = await runAndMeasure(scenario);
    expect(played.result.podium).toEqual([]);
    for (const { metrics } of [played.result, pool([...measures, ...measures], [])])
      expect(metrics).toMatchObject({ stolen_places: null, podium_agreement: null });
  });
});

describe('suspicion', () => {
  const verdictsIn = ({ events }) => events.filter(({ event }) => event === 'verdict');

  it('is counted for as long as the events show it', async () => {
    const faults = [{ fault: 'stall', count: 1, start: 2, duration: 4 }];
    const result = await run({ peers: 4, duration: 14, network: { faults } });
    const open = new Map();
    let suspectedS = 0;
    for (const { peer, about, standing, t_s } of verdictsIn(result)) {
      const pair = `${peer}/${about}`;
      expect(open.has(pair)).toBe(standing === 'clear');
      suspectedS += t_s - (open.get(pair) ?? t_s);
      if (standing === 'suspected') open.set(pair, t_s);
      else open.delete(pair);
    }
    expect([open.size, suspectedS > 0]).toEqual([0, true]);
    // Twelve pairs look at each other for the 14 epochs of play, and the four after it.
    const [part, whole] = result.counts.honest_suspected_share;
    expect(part).toBeCloseTo(suspectedS, 1);
    expect(whole).toBe(12 * 18);
  });

  it('of a cheater is no part of it', async () => {
    const result = await run({ peers: 5, cheaters: [{ cheat: 'suppress' }] });
    expect(verdictsIn(result).some(({ standing }) => standing === 'suspected')).toBe(true);
    expect(result.metrics.honest_suspected_share).toBe(0);
  });

  it('ends when the peer that holds it crashes', async () => {
    const faults = [
      { fault: 'crash', count: 1, start: 1, duration: '1 h' },
      { fault: 'crash', count: 1, start: 7, duration: '1 h' },
    ];
    const result = await run({ peers: 5, network: { faults } });
    expect(verdictsIn(result).filter(({ standing }) => standing === 'clear')).toMatchObject([
      { t_s: 7, reason: 'crash' },
    ]);
  });
});

it('counts liars by kind, and adds them up over runs', async () => {
  const { liars_by_kind: liars } = await run({
    duration: 6,
    corrupt_referees: [
      { count: 2, lie: 'frame' },
      { count: 1, lie: 'withhold' },
      { count: 1, lie: 'acquit', start: 100 },
    ],
  });
  expect(liars).toEqual([
    { lie: 'acquit', referees: 1, acted: 0, convicted: 0, suspected: 0 },
    { lie: 'frame', referees: 2, acted: 2, convicted: 2, suspected: 0 },
    { lie: 'withhold', referees: 1, acted: 1, convicted: 0, suspected: 1 },
  ]);
  expect(addLiars([...liars, ...liars])[1]).toMatchObject({ referees: 4, convicted: 4 });
});
