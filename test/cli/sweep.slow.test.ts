import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { hasGpu } from '../backends/has-gpu.js';
import { scrutineer } from '../support/cli.js';
import { scratch, scratchFile } from '../support/files.js';
import { needs } from '../support/needs.js';

const file = scratchFile(
  'small.yaml',
  `peers: 8
duration: 4 s
network: { latency: 20 ms, jitter: 20 ms }
referees: { seats: 2, penalty: none }
cheaters: [{ count: 2, cheat: drift }]
corrupt_referees: [{ count: 2, lie: acquit }]
baselines: [central]`,
);
const read = (...path) => readFileSync(join(scratch, ...path), 'utf8');

it('plays on the GPU in a process of its own, to the same digest, and tells if that dies', async (context) => {
  needs(context, await hasGpu(), 'a WebGPU adapter');
  const args = ['--set', 'duration=1 s', '--vary', 'referees.backend=simd,gpu', '--runs', '1'];
  const play = (env) => scrutineer(['sweep', file, ...args, '--workers', '1', '--json'], { env });
  const [simd, gpu] = JSON.parse((await play({})).stdout).points;
  expect(gpu.digest).toBe(simd.digest);

  const crash = scratchFile('crash.cjs', "if (process.send) process.kill(process.pid, 'SIGKILL');");
  expect(await play({ NODE_OPTIONS: `--require ${crash}` })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('a run on the GPU ended early (SIGKILL)'),
  });
});

it('keeps the finished runs on Ctrl-C', async () => {
  const onStderr = (text, child) => text.includes('left') && child.kill('SIGINT');
  const long = ['--vary', 'duration=2 s,2 h', '--runs', '1', '--workers', '1'];
  const { code, stderr } = await scrutineer(
    ['sweep', file, ...long, '--out', join(scratch, 'stopped')],
    { onStderr },
  );
  expect([code, stderr]).toEqual([130, expect.stringContaining('1 of 2 runs had finished')]);
  expect(JSON.parse(read('stopped', 'sweep.json'))).toMatchObject({
    interrupted: true,
    points: [{ runs: 1 }, { runs: 0, metrics: { cheaters: null } }],
  });
});
