// Long delays, long outages and a shrinking roster: refereeing goes on, and nobody honest pays for it.
import { expect, it } from 'vitest';
import { run } from '../support/matches.js';

/** A cheap match, with the default sampling. */
function played({ network = {}, ...scenario }) {
  return run({
    game: { tick_rate: 10 },
    referees: { sample_rate: 0.5 },
    ...scenario,
    network: { signatures: 'modelled', ...network },
  });
}

const ALL_CLEAR = { false_convictions: 0, false_suspicions: 0, verdict_agreement: 1 };
const standingsOf = ({ peers }) => new Set(peers.map(({ standing }) => standing));

it.each(['350 ms', '500 ms'])(
  'at %s a hop, half is audited and nobody is ever suspected',
  async (latency) => {
    const { metrics, peers } = await played({ duration: 30, network: { latency } });
    expect(peers.filter(({ ever_suspected }) => ever_suspected)).toEqual([]);
    // Of 300 segments, three standard deviations are 9%.
    expect(Math.abs(metrics.audited_share - 0.5)).toBeLessThan(0.09);
  },
);

it('with half the roster ejected, half of what the rest sign is still audited', async () => {
  const cheaters = [{ count: 8, cheat: 'thrust-boost', start: 0 }];
  const { metrics, events } = await played({ peers: 16, duration: 60, cheaters });
  expect(metrics).toMatchObject({ detection_rate: 1, ...ALL_CLEAR });
  expect(events.findLast(({ standing }) => standing === 'convicted').t_s).toBeLessThan(15);
  const audited = events
    .filter(({ event, epoch }) => event === 'vote' && epoch >= 15)
    .map(({ mover, epoch }) => `${mover}/${epoch}`);
  expect(Math.abs(new Set(audited).size / (8 * 45) - 0.5)).toBeLessThan(0.08);
});

it('a cheat after a partition that outlasts history is convicted, by peers and by a server', async () => {
  const { metrics, baselines } = await played({
    peers: 4,
    duration: 150,
    network: { faults: [{ fault: 'partition', count: 3, start: 2, duration: 125 }] },
    cheaters: [{ cheat: 'thrust-boost', start: 135 }],
    // The podium's replay would convict it even if no audit could.
    referees: { sample_rate: 0.5, podium: 0 },
    baselines: ['central'],
  });
  for (const figures of [metrics, baselines.central.metrics]) {
    expect(figures).toMatchObject({ detection_rate: 1, ...ALL_CLEAR });
    expect(figures.detection_p50_s).toBeLessThan(10);
  }
});

it.each([
  [
    'two partitions that together outlast history',
    { peers: 3, duration: 150 },
    [
      { fault: 'partition', count: 1, start: 2, duration: 65 },
      { fault: 'partition', count: 2, start: 67, duration: 65 },
    ],
  ],
  [
    'a crash that outlasts history',
    { peers: 3, duration: 150 },
    [{ fault: 'crash', start: 20, duration: 125 }],
  ],
  [
    'a clock that is 30 s ahead for half a second',
    { peers: 6, duration: 30 },
    [{ fault: 'clock-skew', offset: 30, duration: 0.5 }],
  ],
])('everyone ends clear after %s', async (_, scenario, faults) => {
  const result = await played({ ...scenario, network: { faults } });
  expect(result.peers.some(({ ever_suspected }) => ever_suspected)).toBe(true);
  expect(standingsOf(result)).toEqual(new Set(['clear']));
  expect(result.metrics).toMatchObject(ALL_CLEAR);
});

it('a stall among duplicates has no packet refused, and each return to clear is logged', async () => {
  const faults = [{ fault: 'stall', start: 2, duration: 20 }];
  const network = { update_rate: 10, duplicates: '50%', faults };
  const { metrics, events } = await played({ peers: 4, duration: 22, network });
  expect(metrics).toMatchObject({ dropped_messages: 0, ...ALL_CLEAR });
  const verdicts = events.filter(({ event }) => event === 'verdict');
  const pairs = new Set(verdicts.map(({ peer, about }) => `${peer}/${about}`));
  expect(pairs.size).toBeGreaterThanOrEqual(3);
  for (const pair of pairs) {
    const standings = verdicts.filter(({ peer, about }) => `${peer}/${about}` === pair);
    expect(standings.map(({ standing }) => standing).join(' ')).toMatch(/^(suspected clear ?)+$/);
  }
});

it('a peer that restarts after play has ended still places everyone', async () => {
  // As epoch 15 ends, peers store the others' envelopes of epoch 14, which follow the final ones.
  const { metrics, podium } = await played({
    peers: 4,
    duration: 14,
    network: { faults: [{ fault: 'crash', count: 2, start: 16.2, duration: 0.3 }] },
    referees: { podium: 'all' },
  });
  expect([podium.length, metrics.podium_agreement]).toEqual([4, 1]);
});

it('with updates, nobody is suspected for leaving out a ship whose envelope could not have come', async () => {
  const { metrics } = await played({
    duration: 6,
    physics: { bounds: [50, 50, 50], collisions: true, contact_lag: 1 },
    ships: { radius: 8 },
    network: { update_rate: 10, latency: '150 ms' },
  });
  expect(metrics.honest_suspected_share).toBe(0);
});

it.each([
  ['in play', 2.9, true],
  ['after play', 5.9, false],
])('an envelope and its first fetch are lost %s', async (_, start, suspected) => {
  const faults = [{ fault: 'partition', start, duration: 0.9 }];
  const { peers, metrics } = await played({ peers: 4, duration: 5, network: { faults } });
  expect(peers.some(({ ever_suspected }) => ever_suspected)).toBe(suspected);
  expect(metrics).toMatchObject(ALL_CLEAR);
});
