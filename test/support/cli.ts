import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { PassThrough } from 'node:stream';
import { main } from '../../dist/cli/program.js';
import { Terminal } from '../../dist/cli/terminal.js';

const MAIN = resolve('dist/cli/main.js');
const ROOT = process.cwd();

let lastCall = Promise.resolve();

/**
 * Runs the built command in this process, in the folder `cwd`. Any other option, as `started` takes
 * them, needs a process of its own, which costs about a second.
 */
export function scrutineer(args, { cwd = ROOT, ...options } = {}) {
  if (Object.keys(options).length > 0) return asProcess(args, { cwd, ...options });
  // Calls take turns, since a process has one working folder.
  const call = lastCall.then(() => inThisProcess(args, cwd));
  lastCall = call.catch(() => undefined);
  return call;
}

async function inThisProcess(args, cwd) {
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  const output = collect({ stdout, stderr });
  process.chdir(cwd);
  const code = await main(args, {
    terminal: new Terminal(stdout, stderr),
    interruption: () => new AbortController().signal,
    relaunch: () => Promise.reject(new Error('a larger heap needs a process: use `started`')),
  }).finally(() => process.chdir(ROOT));
  await Promise.all([stdout, stderr].map((stream) => once(stream.end(), 'end')));
  return { code, ...output };
}

/**
 * Starts the built command as a process, with `spawn`'s options. `onStderr(text, child)` may act on it
 * as it runs, and `main` is that of another build.
 */
export function started(args, { main = MAIN, ...options } = {}) {
  return spawned(process.execPath, [main, ...args], options);
}

/** Runs it as a process, which also shows that it ends, and all that its libraries print. */
export function asProcess(args, options = {}) {
  return started(args, options).ended;
}

/** Runs a line of `sh`, in which `scrutineer` is the built command. */
export function inShell(line, options = {}) {
  const script = `scrutineer() { "${process.execPath}" "${MAIN}" "$@"; }; ${line}`;
  return spawned('sh', ['-c', script], options).ended;
}

function spawned(file, args, { env = {}, onStderr = undefined, ...options }) {
  const child = spawn(file, args, { ...options, env: { ...process.env, ...env } });
  const output = collect(child);
  child.stderr.on('data', (text) => onStderr?.(text, child));
  return { child, ended: once(child, 'close').then(([code]) => ({ code, ...output })) };
}

/** An object that gathers the text of both streams. */
function collect(streams) {
  const output = { stdout: '', stderr: '' };
  for (const name of Object.keys(output))
    streams[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  return output;
}
