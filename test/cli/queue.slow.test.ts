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
import { connect, createServer } from 'node:net';
import { join, resolve } from 'node:path';
import { Redis } from 'ioredis';
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { hashOf } from '../../sim/scenario/files.js';
import { openQueue } from '../../lab/queue/submit.js';
import { asProcess, scrutineer } from '../support/cli.js';
import { scratch, scratchFile } from '../support/files.js';
import { scenarioOf } from '../support/matches.js';
import { needs } from '../support/needs.js';

const hasRedis = spawnSync('redis-server', ['--version']).status === 0;
const hasOpenSsl = spawnSync('openssl', ['version']).status === 0;
const certificate = join(scratch, 'certificate.pem');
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
function start(command, args, env = {}) {
  const child = spawn(command, args, {
    env: { ...process.env, TMPDIR: scratch, ...env },
    detached: true,
  });
  // A command is two processes, so a pause is for its whole group.
  const signalAll = (signal) => process.kill(-child.pid, signal);
  const started = { child, signalAll, output: '', ended: once(child, 'close') };
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (text) => (started.output += text));
  started.says = (pattern) =>
    expect.poll(() => started.output, { timeout: 200_000, interval: 5 }).toMatch(pattern);
  children.push(started);
  return started;
}

const cli = (args, root = '.') =>
  start(process.execPath, [resolve(root, 'dist/cli/main.js'), ...args]);
const worker = (root, flags = []) =>
  cli(['worker', '--queue', url, '--workers', '1', ...flags], root);

async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

/** `flagsFor(port)` says how it listens. */
async function startRedis(flagsFor = (port) => ['--port', port]) {
  const spare = createServer();
  const port = await listening(spare);
  await once(spare.close(), 'close');
  url = `redis://:secret@127.0.0.1:${port}`;
  const flags = ['--bind', '127.0.0.1', '--save', '', '--dir', scratch, '--requirepass', 'secret'];
  redis = start('redis-server', [...flags, ...flagsFor(port)]);
  await redis.says(/Ready to accept/);
}

async function ask(...command) {
  const client = new Redis(url);
  return client.call(...command).finally(() => client.disconnect());
}

/** The id of the connection that waits in `command`, once there is one. */
async function blockedIn(command) {
  const line = new RegExp(`^id=(\\d+) .* flags=b .* cmd=${command} `, 'm');
  return vi.waitUntil(async () => line.exec(await ask('client', 'list'))?.[1], 200_000);
}

beforeEach(async (context) => {
  children = [];
  needs(context, hasRedis, 'redis-server');
  await startRedis();
});

afterEach(async () => {
  for (const { child, signalAll } of children)
    if (child.exitCode === null && child.signalCode === null) signalAll('SIGKILL');
  await Promise.all(children.map(({ ended }) => ended));
});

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
  lone.signalAll('SIGSTOP');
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
  const refused = await asProcess(['worker', '--queue', url.replace('secret', 'wrong')]);
  expect([refused.code, refused.stderr]).toEqual([
    2,
    expect.stringMatching(/^Redis at .* cannot be used \(WRONGPASS.*\n$/),
  ]);
  redis.child.kill('SIGKILL');
  expect(await lone.ended).toEqual([2, null]);
  expect(lone.output).toMatch(/^Worker .*\nlost Redis at .*\n$/);
  expect(await asProcess(['sweep', file, '--queue', url])).toEqual({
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

it('sends the workers the tracks and the latency table, and no plug-in', async () => {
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
  expect(await client.hlen((await client.keys('*:files:*'))[0])).toBe(2);
  rmSync(home, { recursive: true });
  worker('.', ['--allow', 'scenarios/kernels/speed-zone.js']);
  expect(await sweep.ended).toEqual([0, null]);
  expect(tables('there')).toEqual(tables('here'));
  expect(await client.keys('*:files:*').finally(() => client.quit())).toEqual([]);
});

it('goes on when only the connections that wait are dropped', async () => {
  const lone = worker();
  await ask('client', 'kill', 'id', await blockedIn('bzpopmin'));
  lone.signalAll('SIGSTOP');
  const sweep = cli(['sweep', ...grid, '--queue', url, ...into('dropped')]);
  await ask('client', 'kill', 'id', await blockedIn('xread'));
  lone.signalAll('SIGCONT');
  expect(await sweep.ended).toEqual([0, null]);
  expect(tables('dropped')).toEqual(await local());
});

it('plays a run again if its answer was trimmed while the sweep was not listening', async () => {
  const sweep = cli(['sweep', file, '--runs', '1', '--queue', url]);
  const listener = await blockedIn('xread');
  await expect.poll(() => ask('keys', '*:wait'), { timeout: 200_000 }).toHaveLength(1);
  sweep.signalAll('SIGSTOP');
  await ask('client', 'kill', 'id', listener);
  await worker().says(/Played/);
  await ask('xtrim', (await ask('keys', '*:events'))[0], 'maxlen', 0);
  sweep.signalAll('SIGCONT');
  expect(await sweep.ended).toEqual([0, null]);
});

it('goes on when the event connection falls silent, and never closes', async () => {
  let silenced = false;
  const proxy = createServer((near) => {
    const far = connect(new URL(url).port, '127.0.0.1');
    for (const socket of [near, far]) socket.on('error', () => undefined);
    near.pipe(far).pipe(near);
    near.on('data', (bytes) => {
      if (silenced || !/xread/i.test(bytes)) return;
      silenced = true;
      far.unpipe(near);
    });
  });
  onTestFinished(() => proxy.close());
  const proxied = url.replace(/\d+$/, await listening(proxy));
  worker();
  expect(await cli(['sweep', file, '--runs', '1', '--queue', proxied]).ended).toEqual([0, null]);
  expect(silenced).toBe(true);
});

it.each([
  ['sweep', 'xread', () => cli(['sweep', file, '--queue', url])],
  ['worker', 'bzpopmin', () => worker()],
])('ends a %s whose waiting connection cannot be opened again', async (_, command, begin) => {
  const started = begin();
  const waiting = await blockedIn(command);
  const client = new Redis(url);
  await client.config('SET', 'requirepass', 'another');
  await client.client('KILL', 'ID', waiting).finally(() => client.disconnect());
  expect(await started.ended).toEqual([2, null]);
  expect(started.output).toMatch(/\nlost Redis at .*WRONGPASS.*\n$/);
});

it('speaks TLS however the scheme is spelt', async (context) => {
  needs(context, hasOpenSsl, 'openssl');
  const key = join(scratch, 'key.pem');
  const request =
    'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  spawnSync('openssl', [...request.split(' '), '-keyout', key, '-out', certificate]);
  const tls = ['--tls-cert-file', certificate, '--tls-key-file', key, '--tls-auth-clients', 'no'];
  await startRedis((port) => ['--port', 0, '--tls-port', port, ...tls]);
  const queue = ['--queue', url.replace('redis', ' REDISS')];
  const trusting = (args) =>
    start(process.execPath, ['dist/cli/main.js', ...args, ...queue], {
      NODE_EXTRA_CA_CERTS: certificate,
    });
  trusting(['worker', '--workers', '1']);
  expect(await trusting(['sweep', file, '--runs', '1']).ended).toEqual([0, null]);
  expect((await asProcess(['worker', ...queue])).stderr).toMatch(/cannot be used \(self.signed/);
});

it('refuses a database that Redis lacks, and keeps the password out of what Redis says', async () => {
  const refusal = async (address) => (await asProcess(['worker', '--queue', address])).stderr;
  expect(await refusal(`${url}/99`)).toMatch(/^Redis at .*\/99 cannot be used \(.*out of range/);
  const unknown = ['hello', 'auth'].flatMap((command) => ['--rename-command', command, '']);
  await startRedis((port) => ['--port', port, ...unknown]);
  const quoting = await refusal(url);
  expect(quoting).toMatch(/cannot be used \(ERR unknown command/);
  expect(quoting).not.toContain('secret');
});

it('prints a worker command that works, once it has the password', async () => {
  await ask('acl', 'setuser', "o'neil", 'on', '>hidden', '~*', '&*', '+@all');
  const address = `${url.replace(':secret', "o'neil:hidden")}/3`;
  const kernels = `referees.kernels=[thrust, ${resolve('scenarios/kernels/speed-zone.js')}]`;
  const sweep = cli(['sweep', file, '--runs', '1', '--set', kernels, '--queue', address]);
  await sweep.says(/start one with: .*\n/);
  const [, words] = /start one with: scrutineer (.*)/.exec(sweep.output);
  const command = `exec "$0" dist/cli/main.js ${words.replace('PASSWORD', 'hidden')}`;
  const started = start('sh', ['-c', command, process.execPath]);
  expect(await sweep.ended).toEqual([0, null]);
  expect(sweep.output + started.output).not.toContain('hidden');
});

describe('a plug-in', () => {
  const [trusted, shader] = ['js', 'wgsl'].map((type) => `scenarios/kernels/speed-zone.${type}`);
  const traced = join(scratch, 'it ran');
  const code = `import { writeFileSync } from 'node:fs';
    writeFileSync(${JSON.stringify(traced)}, '');`;
  const [stranger, table] = ['stranger.js', 'table.csv'].map((name) => scratchFile(name, code));
  const hashes = (...paths) =>
    Object.fromEntries(paths.map((path) => [path, hashOf(readFileSync(path))]));

  it('is refused by a worker that was not given it, and both ends name the flag', async () => {
    const lone = worker();
    const kernels = `referees.kernels=[thrust, ${resolve(trusted)}]`;
    const refusal = /the worker on .* may not run the plug-in "speed-zone.js": .* --allow FILE\n/;
    const sweep = await asProcess(['sweep', file, '--set', kernels, '--queue', url]);
    expect([sweep.code, sweep.stderr]).toEqual([2, expect.stringMatching(refusal)]);
    await lone.says(refusal);
    expect(lone.output).not.toContain('Played');
    expect((await asProcess(['sweep', file, '--runs', '1', '--queue', url])).code).toBe(0);
  });

  it('cannot be smuggled in, or be other than the one that was allowed', async () => {
    const own = join(scratch, 'own');
    cpSync('scenarios/kernels', own, { recursive: true });
    worker('.', ['--allow', join(own, 'speed-zone.js'), table]);
    const queue = await openQueue(url, () => undefined);
    onTestFinished(() => queue.close());
    const base = scenarioOf({ peers: 4, duration: 1 });
    const play = (kernels, files, more = {}) =>
      queue.play({
        scenario: { ...base, ...more, referees: { ...base.referees, kernels } },
        files,
      });
    const allowed = hashes(trusted, shader);
    const disguised = { ...allowed, [stranger]: hashOf('other code') };

    const notAllowed = /may not run the plug-in "stranger.js"/;
    await expect(play([stranger], disguised)).rejects.toThrow(notAllowed);
    await expect(play([{ module: stranger }], {})).rejects.toThrow(/did not come with its trial/);
    await expect(play([trusted, stranger], disguised)).rejects.toThrow(notAllowed);
    const asTrack = { tracks: { files: [stranger] } };
    await expect(play([{ module: stranger }], disguised, asTrack)).rejects.toThrow(notAllowed);
    await expect(play([{ module: table }], hashes(table))).rejects.toThrow(/run as a plug-in/);
    // Under an allowed hash, the worker's own copy is what runs.
    await play([{ module: stranger }], { ...allowed, [stranger]: allowed[trusted] });
    expect(existsSync(traced)).toBe(false);

    const kernels = [{ module: trusted }];
    writeFileSync(join(own, 'speed-zone.wgsl'), '// changed', { flag: 'a' });
    await expect(play(kernels, allowed)).rejects.toThrow(/has another shader/);
    writeFileSync(join(own, 'speed-zone.js'), code);
    await expect(play(kernels, allowed)).rejects.toThrow(/may not run the plug-in.*copy the/);
    expect(existsSync(traced)).toBe(false);
  });
});
