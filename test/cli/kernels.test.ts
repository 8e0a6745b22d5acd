import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scrutineer } from '../support/cli.js';
import { scratch, scratchFile } from '../support/files.js';
import { ambush, plugInFile, SPEED_ZONE } from '../support/plug-ins.js';

const scenarioWith = (module, more = '') =>
  scratchFile(
    'with.yaml',
    `peers: 4\nduration: 3\nreferees: { sample_rate: 1, kernels: [${module}] }\n${more}`,
  );

it('runs the example, plays its result again, and verifies its proofs only with the module', async () => {
  const out = join(scratch, 'zone');
  const played = await scrutineer(['run', 'speed-zone', '--out', out, '--json'], { cwd: scratch });
  expect(played.code).toBe(0);
  const { scenario, digest } = JSON.parse(played.stdout);
  const again = await scrutineer(['run', scratchFile('again.json', JSON.stringify(scenario))]);
  expect(again.stdout).toContain(`speed-zone.js (from epoch 10) ran on`);
  expect(again.stdout).toContain(digest.slice(0, 16));

  const proofs = join(out, 'proofs');
  const bare = await scrutineer(['verify', proofs, '--json']);
  expect(bare).toMatchObject({ code: 2, stdout: '' });
  expect(bare.stderr).toMatch(/peer-\d+.json: .*plug-in "speed-zone".*--kernel FILE/);
  const both = ['--kernel', plugInFile(), '--kernel', SPEED_ZONE];
  const verified = await scrutineer(['verify', proofs, '--json', ...both]);
  expect(verified.code).toBe(0);
  expect(JSON.parse(verified.stdout).convicts).toHaveLength(2);
});

it('--show-config runs no module', async () => {
  const mark = join(scratch, 'ran');
  const before = `import { writeFileSync } from 'node:fs'; writeFileSync(${JSON.stringify(mark)}, '');`;
  const file = scenarioWith(plugInFile({ before }), 'network: { transport: virtual }');
  expect((await scrutineer(['run', file, '--show-config'])).code).toBe(0);
  expect(existsSync(mark)).toBe(false);
  expect((await scrutineer(['run', file])).code).toBe(0);
  expect(existsSync(mark)).toBe(true);
});

it('a module that throws in mid-match is named, and the match goes on', async () => {
  const { module, track } = ambush('throw new Error("here")');
  const file = scenarioWith(
    module,
    `network: { transport: virtual }\ntracks: { files: [${track}] }`,
  );
  const { code, stderr } = await scrutineer(['run', file]);
  expect(code).toBe(0);
  expect(stderr).toMatch(/^warning: .*\.js:8:\d+: judge\(\) failed: here; .* counts as bad$/m);
});

it('doctor --kernel exits with 0, 1 or 2', async () => {
  const doctor = (file, ...flags) => scrutineer(['doctor', '--kernel', file, ...flags]);
  const sound = await doctor(plugInFile(), '--json', '--options', '{ most: 9 }');
  expect([sound.code, JSON.parse(sound.stdout).passed]).toEqual([0, true]);
  const lazy = await doctor(plugInFile({ judge: '() => ({ bad: false, evidence: 0 })' }));
  expect(lazy).toMatchObject({ code: 1, stdout: expect.stringMatching(/FAILED +checksum/) });
  expect(await doctor('gone.js')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/gone.js: there is no such file\n$/),
  });
  expect((await doctor(plugInFile(), '--options', '7')).code).toBe(2);
  expect((await scrutineer(['doctor', '--options', '{}'])).code).toBe(2);
});
