import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';

const MAIN = resolve('dist/cli/main.js');

/** Runs the built command. `onStderr(text, child)` may act on it as it runs. */
export function scrutineer(args, options = {}) {
  return started(args, options).ended;
}

/** Starts it. `main` is that of another build. */
export function started(args, { main = MAIN, ...options } = {}) {
  return spawned(process.execPath, [main, ...args], options);
}

/** Runs a line of `sh`, in which `scrutineer` is the built command. */
export function inShell(line, options = {}) {
  const script = `scrutineer() { "${process.execPath}" "${MAIN}" "$@"; }; ${line}`;
  return spawned('sh', ['-c', script], options).ended;
}

function spawned(file, args, { env = {}, onStderr = undefined, ...options }) {
  const child = spawn(file, args, { ...options, env: { ...process.env, ...env } });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => {
    output.stderr += text;
    onStderr?.(text, child);
  });
  return { child, ended: once(child, 'close').then(([code]) => ({ code, ...output })) };
}
