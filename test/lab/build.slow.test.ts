// Runs are pooled only if they ran the same code.
import { appendFileSync, cpSync, symlinkSync, utimesSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { scrutineer } from '../support/cli.js';
import { folderWith } from '../support/folders.js';

describe('a build', () => {
  const cwd = folderWith({ 'match.yaml': 'peers: 4\nduration: 2 s' });
  for (const name of ['dist', 'shaders', 'scenarios', 'package.json'])
    cpSync(name, join(cwd, name), { recursive: true });
  symlinkSync(resolve('node_modules'), join(cwd, 'node_modules'), 'junction');
  const code = join(cwd, 'dist', 'sim', 'score', 'metrics.js');
  const sweep = (runs, act = () => {}) =>
    scrutineer(['sweep', 'match.yaml', '--runs', runs, '--workers', '1', '--out', 'out'], {
      cwd,
      main: join(cwd, 'dist', 'cli', 'main.js'),
      onStderr: (text) => /^[0-3] of \d+ runs(, kept from before)?$/m.test(text) && act(),
    });

  it('that is made again, the same, disturbs no sweep', async () => {
    expect(await sweep('2', () => utimesSync(code, 1, 1))).toMatchObject({ code: 0 });
    expect((await sweep('3')).stderr).toContain('2 of 3 runs, kept from before');
  });

  it("that changes stops the sweep, and then takes none of the old one's runs", async () => {
    expect(await sweep('500', () => appendFileSync(code, '// Changed.\n'))).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('rebuilt or upgraded while it ran'),
    });
    expect((await sweep('3')).stderr).toMatch(/^0 of 3 runs$/m);
  });
});
