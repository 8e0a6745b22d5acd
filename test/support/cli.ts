import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';

/** Runs the built command. `onStderr(text, child)` may act on it as it runs. */
export async function scrutineer(args, { env = {}, cwd = undefined, onStderr = undefined } = {}) {
  const child = spawn(process.execPath, [resolve('dist/cli/main.js'), ...args], {
    cwd,
    env: { ...process.env, ...env },
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => {
    output.stderr += text;
    onStderr?.(text, child);
  });
  const [code] = await once(child, 'close');
  return { code, ...output };
}
