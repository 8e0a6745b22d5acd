// How the peers are divided among processes.
import { availableParallelism } from 'node:os';
import type { Architecture } from '../baselines/architectures.js';
import { baselineOf, hasServer } from '../baselines/architectures.js';
import type { Scenario } from '../scenario/schema.js';
import { hasSurroundings } from '../scenario/surroundings.js';
import { MOST_GOSSIPSUB_PEERS } from '../scenario/transport.js';

/** With `auto`, a process for each core, but fewer if each would have only a few peers. */
export function processesFor(peers: number, setting: number | 'auto'): number {
  if (setting !== 'auto') return Math.min(setting, peers);
  return Math.min(availableParallelism(), Math.ceil(peers / MOST_GOSSIPSUB_PEERS));
}

/** `count` peers from `first` on, in runs of nearly equal length. */
export function divide(first: number, count: number, runs: number): number[][] {
  const startOf = (run: number): number => first + Math.floor((run * count) / runs);
  return Array.from({ length: runs }, (_, run) =>
    Array.from({ length: startOf(run + 1) - startOf(run) }, (_, i) => startOf(run) + i),
  );
}

/** Whether the server reads its clients' claims, or a world is stepped, outside the protocol. */
export function sharesMemory({ server, physics }: Scenario, architecture: Architecture): boolean {
  if (!baselineOf(architecture)?.simulates) return false;
  return (hasServer(architecture) && server.lie === 'acquit') || hasSurroundings(physics);
}
