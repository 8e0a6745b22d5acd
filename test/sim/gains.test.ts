import { expect, it } from 'vitest';
import { run, withRole } from '../support/matches.js';

const race = { peers: 5, duration: 30, referees: { sample_rate: 0, podium: 0 } };
const fast = { cheat: 'fast-clock', start: 0 };

it('a cheat that is never caught is credited with the whole race', async () => {
  const { metrics, peers } = await run({ ...race, cheaters: [fast] });
  const targets = (role) => withRole({ peers }, role).map((peer) => peers[peer].targets_reached);
  const mean = targets('honest').reduce((a, b) => a + b) / 4;
  expect(metrics).toMatchObject({ cheater_targets: targets('cheater')[0], honest_targets: mean });
  expect(metrics.cheating_gain).toBeCloseTo(metrics.cheater_targets / mean);
  expect(metrics.cheating_gain).toBeGreaterThan(1.7);
});

it('only the span from the first cheat to the conviction counts, for both sides', async () => {
  const { metrics, peers } = await run({
    ...race,
    referees: { sample_rate: 1, penalty: 'none' },
    cheaters: [{ ...fast, start: 15 }],
  });
  expect(Math.min(...peers.map((peer) => peer.targets_reached))).toBeGreaterThan(6);
  expect(metrics.cheater_targets).toBeLessThanOrEqual(2);
  expect(metrics.honest_targets).toBeLessThanOrEqual(1);
});

it('an honest peer that stops flying is no yardstick', async () => {
  const faults = [{ fault: 'crash', start: 1, duration: 3600 }];
  const { metrics, peers } = await run({ ...race, cheaters: [fast], network: { faults } });
  const flying = peers.filter(({ role, faults }) => role === 'honest' && faults.length === 0);
  expect(metrics.honest_targets).toBe(
    flying.reduce((sum, peer) => sum + peer.targets_reached, 0) / 3,
  );
});

it('a phantom’s gain is the friend’s, for as long as it flies', async () => {
  const { metrics, peers } = await run({
    ...race,
    duration: 15,
    physics: { collisions: true },
    cheaters: [{ cheat: 'phantom', start: 0 }],
  });
  const friend = peers.find(({ role, convicted_by }) => role === 'cheater' && convicted_by === 0);
  // It may have reached one target before its first phantom was signed.
  expect(friend.targets_reached - metrics.cheater_targets).toBeOneOf([0, 1]);
  expect(metrics.cheater_targets).toBeGreaterThan(2);
});

it.each([
  ['nobody cheats', {}],
  [
    'ships fly tracks',
    { tracks: { files: ['scenarios/data/figure-eight.txt'] }, cheaters: [{ cheat: 'teleport' }] },
  ],
])('there is nothing to count where %s', async (_, scenario) => {
  const { metrics } = await run({ ...race, duration: 4, ...scenario });
  expect(metrics).toMatchObject({
    cheater_targets: null,
    honest_targets: null,
    cheating_gain: null,
  });
});
