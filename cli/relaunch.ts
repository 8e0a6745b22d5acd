import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Scenario } from '../sim/scenario/schema.js';
import { hasSectors } from '../sim/scenario/sectors.js';
import { EXIT } from './exit.js';

/** True if the largest of the matches needed a larger heap, and this command has been run with one. */
export async function relaunchedFor(
  scenarios: readonly Scenario[],
  keepsEvents = false,
): Promise<boolean> {
  if (!scenarios.some(hasSectors)) return false;
  const { heapFlagsFor, heapFor } = await import('../sim/footprint.js');
  const largest = scenarios.reduce((a, b) => (heapFor(b) > heapFor(a) ? b : a));
  const flags = heapFlagsFor(largest, keepsEvents);
  if (flags.length > 0) await relaunch(flags);
  return flags.length > 0;
}

/** Runs this same command again under more of Node's `flags`, and ends as that does. */
async function relaunch(flags: string[]): Promise<void> {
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
