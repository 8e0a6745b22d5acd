// The package's own build, in a copy of the clone.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { minVersion, satisfies, subset } from 'semver';
import { beforeAll, expect, it } from 'vitest';
import { scratch } from '../support/files.js';
import { execute } from './execute.js';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const clone = join(scratch, 'clone');
const dist = join(clone, 'dist');
const offline = ['--offline', '--no-update-notifier', '--cache', join(scratch, 'cache')];

/** Changes if any file of dist/ is added, removed or written again. */
const built = () =>
  readdirSync(dist, { recursive: true }).map((name) => [name, statSync(join(dist, name)).mtimeMs]);

beforeAll(() => {
  for (const name of readdirSync('.'))
    if (!/^(node_modules|results|\..*)$/.test(name))
      cpSync(name, join(clone, name), { recursive: true });
  symlinkSync(resolve('node_modules'), join(clone, 'node_modules'), 'junction');
  writeFileSync(join(dist, 'stale.js'), '');
});

it('does not build for the first `npx scrutineer`', async () => {
  const before = built();
  const { stdout } = await execute('npx', [...offline, 'scrutineer', '--version'], clone);
  expect(stdout).toBe(`${manifest.version}\n`);
  expect(built()).toEqual(before);
});

it('leaves dist/ as it was on Ctrl-C', async () => {
  const before = built();
  const build = spawn('npm', ['run', 'build', ...offline], { cwd: clone, detached: true });
  const ended = once(build, 'close');
  await new Promise((resolve) =>
    build.stderr.on('data', (text) => text.includes('Building the world') && resolve()),
  );
  build.stdout.resume();
  process.kill(-build.pid, 'SIGINT');
  expect(await ended).not.toEqual([0, null]);
  expect(built()).toEqual(before);
});

it('packs a fresh build, whose command can be run', async () => {
  const { stdout } = await execute('npm', ['pack', '--dry-run', '--json', ...offline], clone);
  const packed = JSON.parse(stdout)[0].files.map(({ path }) => path);
  expect(packed).toEqual(expect.arrayContaining(['dist/world.wasm', 'dist/index.js']));
  expect(packed).not.toContain('dist/stale.js');
  expect(existsSync(join(clone, '.build'))).toBe(false);
  const command = await execute(join(clone, manifest.bin.scrutineer), ['--version']);
  expect(command.stdout).toBe(`${manifest.version}\n`);
});

it('claims no Node that a locked dependency refuses, and has CI play on the oldest', () => {
  const { packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'));
  const claimed = manifest.engines.node;
  const refusing = Object.entries(packages)
    .filter(([, { dev, engines }]) => !dev && engines?.node && !subset(claimed, engines.node))
    .map(([name]) => name);
  expect(refusing).toEqual([]);
  const [, oldestInCi] = /^NODES=\((\S+)/m.exec(readFileSync('.ci/play', 'utf8'));
  expect(satisfies(oldestInCi, `~${minVersion(claimed)}`)).toBe(true);
});
