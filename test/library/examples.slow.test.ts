import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { execute } from './execute.js';

/** For each example, lines that it must print. */
const PRINTS = {
  'add-cheat.js': ['custom:air-brake from 2 s: convicted', 'detection rate: 1'],
  'add-kernel.js': [
    'compliant: true',
    'detection rate: 1',
    /^At 2 s peer \d moves at 8\d\d.*found by speed-limit/,
  ],
  'add-lie.js': ['liars: 3, share convicted: 1', 'their victim is clear'],
  'add-strategy.js': ['detection rate: 1, after 3.5 s'],
  'attach.js': [
    ...['red', 'green', 'blue'].map((name) => `${name} convicts gold at tick 21 (valid: true)`),
    /^At 1.05 s peer \d moves at 10.0 m\/s \(found by speed-limit\)\.$/,
    'red last saw green at 24,1,0',
  ],
  'attach-game.js': [
    ...['red', 'green', 'blue'].map((name) => `${name} convicts gold (valid: true)`),
    /^red's podium: (?!.*gold)\w+, \w+, \w+$/,
  ],
  'check-samples.js': ['an honest lap needs 5.0 m/s', /^violation at 4 s: .* the limit is 6 m\/s$/],
  'run-scenario.js': [
    /^liars: [1-9]\d*, share convicted: 1$/,
    'innocent peers convicted: 0',
    'interrupted: true',
  ],
  'verify-proof.js': [
    /^valid: 12D3KooW\w+ signed a bad-segment at tick 80$/,
    /^invalid: its "peer" is not what its evidence shows/,
  ],
};

it('leaves no example out', () => {
  const examples = readdirSync('examples').filter((name) => name.endsWith('.js'));
  expect(Object.keys(PRINTS).sort()).toEqual(examples.sort());
});

it.each(Object.entries(PRINTS))('runs %s', async (name, lines) => {
  const { code, stdout, stderr } = await execute(process.execPath, [`examples/${name}`]);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  for (const line of lines)
    expect(stdout.split('\n')).toContainEqual(
      line instanceof RegExp ? expect.stringMatching(line) : line,
    );
});
