import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { inShell, scrutineer, started } from '../support/cli.js';
import { folderWith } from '../support/folders.js';
import { needs } from '../support/needs.js';
import { plugInFile } from '../support/plug-ins.js';

const SMALL = resolve('test/released/257012e/small.yaml');
const jsonAt = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));

beforeEach((context) => needs(context, process.platform !== 'win32', 'POSIX signals'));

describe('a plug-in that loops', () => {
  const module = plugInFile({
    before: "import { writeSync } from 'node:fs';",
    judge: "() => { writeSync(2, 'looping'); for (;;); }",
  });
  const kernels = ['--set', `referees.kernels=[{ module: ${module} }]`];
  const looping = (args, act) =>
    scrutineer(args, { onStderr: (text, child) => text.includes('looping') && act(child) });
  const insist = (signal) => (child) => {
    const timer = setInterval(() => child.kill(signal), 300);
    onTestFinished(() => clearInterval(timer));
  };

  it.each([
    ['SIGINT', ['run', SMALL, ...kernels]],
    ['SIGTERM', ['run', SMALL, ...kernels]],
    ['SIGHUP', ['run', SMALL, ...kernels]],
    ['SIGINT', ['sweep', SMALL, ...kernels, '--workers', '1']],
    ['SIGTERM', ['doctor', '--kernel', module]],
  ])('is ended by %s, given again: %j', async (signal, args) => {
    expect(await looping(args, insist(signal))).toMatchObject({ code: 130 });
  });

  // A command counts as ended only once no process holds its stdout.
  it('does not outlive a command that is killed', async () => {
    const ended = await looping(['run', SMALL, ...kernels], (child) => child.kill('SIGKILL'));
    expect(ended.code).toBeNull();
  });
});

it.each(['virtual', 'libp2p'])('keeps what was played on Ctrl-C, on %s', async (transport) => {
  const out = folderWith();
  const args = [
    'run',
    'demo',
    '--set',
    `network.transport=${transport}`,
    '--set',
    'duration=2 h',
    '--out',
    out,
  ];
  const { code } = await scrutineer(args, {
    onStderr: (text, child) => text.includes('Playing') && child.kill('SIGINT'),
  });
  expect(code).toBe(130);
  expect(jsonAt(out, 'result.json')).toMatchObject({
    interrupted: true,
    expectations: [],
    metrics: { false_convictions: 0 },
  });
});

it('one Ctrl-C that comes by two ways keeps the match', async () => {
  const cwd = folderWith();
  const { child, ended } = started(['run', SMALL, '--set', 'duration=24 h', '--out', 'r'], {
    cwd,
    detached: true,
    onStderr(text) {
      if (!text.includes('Playing')) return;
      // The terminal tells every process, and npm its child.
      process.kill(-child.pid, 'SIGINT');
      child.kill('SIGINT');
    },
  });
  expect((await ended).code).toBe(130);
  expect(jsonAt(cwd, 'r', 'result.json').interrupted).toBe(true);
});

it('a terminal that closes keeps the match, though nothing can be printed', async () => {
  const cwd = folderWith();
  const { code } = await scrutineer(['run', SMALL, '--set', 'duration=24 h', '--out', 'r'], {
    cwd,
    onStderr(_, child) {
      for (const stream of [child.stdout, child.stderr]) stream.destroy();
      child.kill('SIGHUP');
    },
  });
  expect([code, existsSync(join(cwd, 'r', 'report.html'))]).toEqual([130, true]);
});

it('a sweep goes on to its end when its reader leaves', async () => {
  const cwd = folderWith();
  const sweep = `scrutineer sweep ${SMALL} --runs 4 --workers 1 --out s`;
  await inShell(`{ ${sweep}; echo $? >code; } 2>&1 | head -1`, { cwd });
  expect([jsonAt(cwd, 'code'), jsonAt(cwd, 's', 'sweep.json').points[0].runs]).toEqual([0, 4]);
});

it('reads a descriptor that its shell has opened for it', async () => {
  const line = resolve('test/released/257012e/line.csv');
  const { stdout } = await inShell(`scrutineer check /dev/fd/7 --json 7<${line}`);
  expect(JSON.parse(stdout).tracks[0].samples).toBe(31);
  const table = `--set network.latency=/dev/fd/7 7<${join(line, '..', 'regions.csv')}`;
  expect(await inShell(`scrutineer run ${SMALL} --show-config ${table}`)).toMatchObject({
    code: 0,
  });
});
