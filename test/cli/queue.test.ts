// A real Redis on loopback, and workers in processes of their own.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { join, resolve } from 'node:path';
import { Redis } from 'ioredis';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { scrutineer } from '../support/cli.js';
import { scratch, scratchFile } from '../support/files.js';
import { needs } from '../support/needs.js';

const hasRedis = spawnSync('redis-server', ['--version']).status === 0;
const file = scratchFile(
  'small.yaml',
  'peers: 6\nduration: 6 s\ncheaters: [{ count: 2, cheat: teleport }]',
);
const grid = [file, '--vary', 'referees.seats=1,3', '--runs', '10'];
const tables = (out) =>
  ['sweep.csv', 'runs.csv'].map((name) => readFileSync(join(scratch, out, name), 'utf8'));
const into = (out) => ['--out', join(scratch, out)];
const sweepHere = (args, out) => scrutineer([...args, '--workers', '1', ...into(out)]);

let children, redis, url;

/** `says(pattern)` resolves once its output matches. */
function start(command, args) {
  const child = spawn(command, args, { env: { ...process.env, TMPDIR: scratch } });
  const started = { child, output: '', ended: once(child, 'close') };
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (text) => (started.output += text));
  started.says = (pattern) =>
    expect.poll(() => started.output, { timeout: 200_000, interval: 5 }).toMatch(pattern);
  children.push(started);
  return started;
}

const cli = (args, root = '.') =>
  start(process.execPath, [resolve(root, 'dist/cli/main.js'), ...args]);
const worker = (root) => cli(['worker', '--queue', url, '--workers', '1'], root);

beforeEach(async (context) => {
  children = [];
  needs(context, hasRedis, 'redis-server');
  const spare = createServer().listen(0, '127.0.0.1');
  await once(spare, 'listening');
  const { port } = spare.address();
  await once(spare.close(), 'close');
  url = `redis://:secret@127.0.0.1:${port}`;
  redis = start('redis-server', [
    '--bind',
    '127.0.0.1',
    '--port',
    port,
    '--save',
    '',
    '--dir',
    scratch,
    '--requirepass',
    'secret',
  ]);
  await redis.says(/Ready to accept/);
});

afterEach(() => Promise.all(children.map(({ child, ended }) => (child.kill('SIGKILL'), ended))));

async function local() {
  if (!existsSync(join(scratch, 'local'))) await sweepHere(['sweep', ...grid], 'local');
  return tables('local');
}

it('gives the local table from two workers, one of them killed half-way', async () => {
  const [doomed, survivor] = [worker(), worker()];
  await Promise.all([doomed.says(/takes runs/), survivor.says(/takes runs/)]);
  const sweep = cli(['sweep', ...grid, '--queue', url, ...into('queued')]);
  await doomed.says(/Played/);
  doomed.child.kill('SIGKILL');
  expect(await sweep.ended).toEqual([0, null]);
  expect(tables('queued')).toEqual(await local());

  survivor.child.kill('SIGINT');
  expect(await survivor.ended).toEqual([0, null]);
  expect(survivor.output).toContain('Played');
  expect(survivor.output + sweep.output).not.toContain('secret');
});

it.each([
  ['is killed', () => redis.child.kill('SIGKILL')],
  ['is emptied', (client = new Redis(url)) => client.flushall().then(() => client.quit())],
])('keeps the finished runs when Redis %s, and resumes without it', async (how, lose) => {
  const lone = worker();
  const sweep = cli(['sweep', ...grid, '--queue', url, ...into(how)]);
  await sweep.says(/left/);
  lone.child.kill('SIGSTOP');
  await lose();
  expect(await sweep.ended).toEqual([2, null]);
  expect(sweep.output).toMatch(
    /They are kept.*\nlost Redis at redis:\/\/127\.0\.0\.1:\d+ \(.*\)\n$/,
  );
  const kept = tables(how)[1].trim().split('\n').length - 1;
  expect(kept).toBeGreaterThanOrEqual(2);

  const { stderr } = await sweepHere(['sweep', ...grid], how);
  expect(stderr).toContain(`${kept} of 20 runs, kept from before`);
  expect(tables(how)).toEqual(await local());
});

it('ends a worker that loses Redis, or cannot reach it, in one line', async () => {
  const lone = worker();
  await lone.says(/takes runs/);
  const refused = await scrutineer(['worker', '--queue', url.replace('secret', 'wrong')]);
  expect([refused.code, refused.stderr]).toEqual([
    2,
    expect.stringMatching(/^Redis at .* cannot be used \(WRONGPASS.*\n$/),
  ]);
  redis.child.kill('SIGKILL');
  expect(await lone.ended).toEqual([2, null]);
  expect(lone.output).toMatch(/^Worker .*\nlost Redis at .*\n$/);
  expect(await scrutineer(['sweep', file, '--queue', url])).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(/^Redis at .*ECONNREFUSED.*\n$/),
  });
});

it('refuses a worker of another build, and goes on with one of its own', async () => {
  const other = join(scratch, 'other');
  for (const part of ['dist', 'shaders', 'scenarios', 'package.json'])
    cpSync(part, join(other, part), { recursive: true });
  symlinkSync(resolve('node_modules'), join(other, 'node_modules'));
  writeFileSync(join(other, 'dist', 'index.js'), '// changed', { flag: 'a' });

  const sweep = cli(['sweep', file, '--runs', '1', '--queue', url]);
  await sweep.says(/waiting for a worker/);
  const stranger = worker(other);
  expect(await stranger.ended).toEqual([2, null]);
  expect(stranger.output).toMatch(/^Worker .*\nthis worker is refused: it is of version .*\n$/);
  await sweep.says(/a worker of version .* is refused/);
  worker();
  expect(await sweep.ended).toEqual([0, null]);
});

it('sends the workers every file that the scenario names', async () => {
  const home = join(scratch, 'home');
  mkdirSync(home);
  for (const folder of ['data', 'kernels'])
    cpSync(join('scenarios', folder), join(home, folder), { recursive: true });
  const scenario = {
    peers: 6,
    duration: 4,
    tracks: { files: ['data/figure-eight.txt'] },
    network: { latency: 'data/four-regions.csv' },
    referees: { kernels: ['thrust', 'kernels/speed-zone.js'] },
  };
  writeFileSync(join(home, 'files.yaml'), JSON.stringify(scenario));
  const args = ['sweep', join(home, 'files.yaml'), '--runs', '2'];
  await sweepHere(args, 'here');

  const sweep = cli([...args, '--queue', url, ...into('there')]);
  const client = new Redis(url);
  const waiting = async () =>
    Promise.all((await client.keys('*:wait')).map((key) => client.llen(key)));
  await expect.poll(waiting, { timeout: 200_000 }).toEqual([2]);
  rmSync(home, { recursive: true });
  worker();
  expect(await sweep.ended).toEqual([0, null]);
  expect(tables('there')).toEqual(tables('here'));
  expect(await client.keys('*:files:*').finally(() => client.quit())).toEqual([]);
});
