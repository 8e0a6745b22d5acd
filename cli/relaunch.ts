import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { EXIT } from './exit.js';

/** Runs this same command again under more of Node's `flags`, and ends as that does. */
export async function relaunch(flags: string[]): Promise<void> {
  const child = spawn(process.execPath, [...process.execArgv, ...flags, ...process.argv.slice(1)], {
    stdio: 'inherit',
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
    process.on(signal, () => child.kill(signal));
  const [code, signal] = (await once(child, 'exit')) as [number | null, string | null];
  if (signal && signal !== 'SIGINT')
    console.error(`The match was ended by ${signal}; it may have run out of memory.`);
  process.exitCode = code ?? (signal === 'SIGINT' ? EXIT.interrupted : EXIT.bug);
}
