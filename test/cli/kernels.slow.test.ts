import { expect, it } from 'vitest';
import { asProcess } from '../support/cli.js';
import { scratchFile } from '../support/files.js';
import { ambush } from '../support/plug-ins.js';

it('a module that throws in mid-match on libp2p is named, and the match goes on', async () => {
  const { module, track } = ambush('throw new Error("here")');
  const file = scratchFile(
    'with.yaml',
    `peers: 4
duration: 3
network: { transport: libp2p }
referees: { sample_rate: 1, kernels: [${module}] }
tracks: { files: [${track}] }`,
  );
  const { code, stderr } = await asProcess(['run', file]);
  expect(code).toBe(0);
  expect(stderr).toMatch(/^warning: .*\.js:8:\d+: judge\(\) failed: here; .* counts as bad$/m);
});
