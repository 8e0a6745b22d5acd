import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { onTestFinished } from 'vitest';

export const startView = (args, main = undefined) => startServing(['view', ...args], main);

/** Starts a command that serves, and waits for its address. `stop` is Ctrl-C, and gives the exit code. */
export async function startServing(args, main = resolve('dist/cli/main.js')) {
  const child = spawn(process.execPath, [main, ...args]);
  const closed = once(child, 'close');
  onTestFinished(() => void child.kill());
  let stderr = '';
  child.stderr.on('data', (text) => (stderr += text));
  const [line] = await Promise.race([
    once(child.stdout, 'data'),
    closed.then(() => Promise.reject(new Error(stderr))),
  ]);
  const stop = async () => child.kill('SIGINT') && (await closed)[0];
  return { url: String(line).trim(), stop, said: () => stderr };
}
