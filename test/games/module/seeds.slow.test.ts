// Whole games, on many seeds of a bad network.
import { resolve } from 'node:path';
import { expect, it } from 'vitest';
import { loadScenario, runScenario } from '../../../dist/index.js';
import { scrutineer } from '../../support/cli.js';
import { scratchFile } from '../../support/files.js';

const MARBLE = resolve('examples/games/marble.mjs');
const network = {
  transport: 'virtual',
  latency: '60 ms',
  jitter: '30 ms',
  loss: '3%',
  faults: [
    { fault: 'crash', start: 2.3, duration: 2 },
    { fault: 'partition', count: 2, start: 3, duration: 2 },
    { fault: 'clock-skew', start: 1, duration: 3 },
  ],
};

async function expectEveryCheatConvicted(name, set, game) {
  const { result, proofs, podium } = await runScenario(loadScenario(name, { ...set, network }));
  expect(result.metrics).toMatchObject({
    cheaters: result.scenario.cheaters.length,
    detection_rate: 1,
    false_convictions: 0,
    stolen_places: 0,
  });
  const files = [...proofs, podium].map((one, i) => scratchFile(`${i}.json`, JSON.stringify(one)));
  expect(await scrutineer(['verify', '--game', game, ...files])).toMatchObject({ code: 0 });
}

const seeds = (count) => Array.from({ length: count }, (_, i) => i + 1);

it.each(seeds(20))('hopper, seed %i', (seed) =>
  expectEveryCheatConvicted('hopper', { seed }, 'hopper'),
);

it.each(seeds(2))('a marble on Rapier, seed %i', (seed) => {
  const set = { seed, duration: 8, 'game.options.crates': 2, 'referees.sample_rate': 1 };
  return expectEveryCheatConvicted('examples/games/marble.yaml', set, MARBLE);
});

it('Rapier passes the doctor', async () => {
  const { code, stdout } = await scrutineer([
    'doctor',
    '--game',
    MARBLE,
    '--options',
    '{ crates: 2 }',
  ]);
  expect([code, stdout]).toEqual([0, expect.stringContaining('travels as its hash')]);
});
