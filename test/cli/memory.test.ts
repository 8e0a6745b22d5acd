import { expect, it } from 'vitest';
import { runScenario } from '../../index.js';
import { scrutineer } from '../support/cli.js';
import { scratchFile } from '../support/files.js';
import { scenarioOf } from '../support/matches.js';

const fileOf = (name, scenario) => scratchFile(name, JSON.stringify(scenarioOf(scenario)));

it.each([
  ['is too long', { peers: 256, duration: '24 h' }, /22118400 segments, and the most is 16000000/],
  [
    'keeps too many votes',
    { peers: 256, duration: '2 min', game: { epoch: '50 ms' }, referees: { seats: 128 } },
    /needs about \d+ GB, and the machine has \d+/,
  ],
])('a match that %s is refused before it is played', async (_, scenario, problem) => {
  const file = fileOf('huge.json', scenario);
  for (const command of ['run', 'sweep']) {
    const { code, stderr } = await scrutineer([command, file]);
    expect([code, stderr]).toEqual([2, expect.stringMatching(problem)]);
  }
  await expect(runScenario(scenarioOf(scenario))).rejects.toThrow(problem);
});
