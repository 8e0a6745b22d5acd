// Commands in a process that has no GPU, or a small heap.
import { expect, it } from 'vitest';
import { scrutineer } from '../support/cli.js';
import { scratch, scratchFile } from '../support/files.js';
import { scenarioOf } from '../support/matches.js';
import { needs } from '../support/needs.js';
import { SPEED_ZONE } from '../support/plug-ins.js';

const NO_GPU = { VK_ICD_FILENAMES: '/nonexistent.json', VK_DRIVER_FILES: '/nonexistent.json' };

it.for([
  [
    'a GPU that is not there',
    'referees: { backend: gpu }',
    /^bad\.yaml:1:22: referees\.backend: .*adapter.*\n$/,
  ],
  [
    'a world on a GPU that is not there',
    'physics: { collisions: true, backend: gpu }\nreferees: { backend: js }\nbaselines: [authoritative]',
    /^physics.backend: no WebGPU adapter[^\n]*\n$/,
  ],
])('exits 2 with one message for %s', async ([, text, message], context) => {
  needs(context, process.platform === 'linux', 'Linux, where the GPU can be hidden');
  scratchFile('bad.yaml', text);
  expect(await scrutineer(['run', 'bad.yaml', '--json'], { cwd: scratch, env: NO_GPU })).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});

it('doctor --kernel names the shader as skipped where there is no adapter', async () => {
  const { code, stdout } = await scrutineer(['doctor', '--kernel', SPEED_ZONE], { env: NO_GPU });
  expect([code, stdout]).toEqual([0, expect.stringMatching(/skipped shader .*adapter/)]);
});

// It keeps about 200 MB, and so also shows that the estimate is enough.
it('a match with no sectors gets the heap that it needs', async () => {
  const scenario = scenarioOf({
    peers: 32,
    duration: 120,
    network: { signatures: 'modelled' },
  });
  const file = scratchFile('wide.json', JSON.stringify(scenario));
  const env = { NODE_OPTIONS: '--max-old-space-size=100' };
  const { code, stdout } = await scrutineer(['run', file, '--json'], { env });
  expect([code, JSON.parse(stdout).metrics.audited_share]).toEqual([0, 1]);
});
