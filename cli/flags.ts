// The flags that several commands share.
import { availableParallelism } from 'node:os';
import { InvalidArgumentError, Option } from 'commander';
import type { Loaded } from '../sim/scenario/load.js';
import type { Scenario } from '../sim/scenario/schema.js';
import type { Override } from '../sim/scenario/source.js';
import { MOST_RUNS } from '../lab/sweep/grid.js';
import type { TrialRunner } from '../lab/sweep/trial.js';
import type { Terminal } from './terminal.js';

const MOST_WORKERS = 256;

export interface ScenarioFlags {
  set?: Override[];
  seed?: string;
}

export function splitAssignment(text: string, example: string): [key: string, value: string] {
  const [key, ...value] = text.split('=');
  if (key.trim() === '' || value.length === 0)
    throw new InvalidArgumentError(`Write it as in ${example}.`);
  return [key.trim(), value.join('=')];
}

export function setOption(): Option {
  return new Option(
    '--set <key=value>',
    'change a key, as in referees.seats=3 (repeatable)',
  ).argParser((text, earlier: Override[] = []) => {
    const [key, value] = splitAssignment(text, 'peers=32, which is KEY=VALUE');
    return [...earlier, { flag: `--set ${text}`, key, value }];
  });
}

export function seedOption(): Option {
  return new Option('--seed <n>', "use this seed in place of the scenario's");
}

export function overridesOf({ set = [], seed }: ScenarioFlags): Override[] {
  return seed === undefined ? set : [...set, { flag: `--seed ${seed}`, key: 'seed', value: seed }];
}

/** Says on stderr what was assumed in reading a scenario, each thing once. */
export function sayAssumed(terminal: Terminal, loaded: readonly Loaded[]): void {
  for (const text of new Set(loaded.flatMap(({ source }) => source.notes))) terminal.note(text);
}

export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Use a whole number from ${min} to ${max}.`);
  };
}

export function runsOption(description: string, least = 1): Option {
  return new Option('--runs <n>', description).argParser(wholeNumber(least, MOST_RUNS));
}

export function workersOption(): Option {
  return new Option(
    '--workers <n>',
    'how many threads play at once (default: one for each core)',
  ).argParser(wholeNumber(1, MOST_WORKERS));
}

export function threadCount(workers?: number): number {
  return workers ?? Math.min(availableParallelism(), MOST_WORKERS);
}

/** Real peers keep the wall clock, so unless told otherwise their matches take turns. So do those too large to fit together. */
export function threadsFor(
  scenarios: readonly Scenario[],
  workers?: number,
): (left: number) => Promise<TrialRunner> {
  const real = scenarios.some(({ network }) => network.transport === 'libp2p');
  const most = threadCount(workers ?? (real ? 1 : undefined));
  return async (left) => {
    const fit =
      workers === undefined
        ? (await import('../sim/play/footprint.js')).matchesThatFit(scenarios)
        : Infinity;
    return (await import('../lab/sweep/threads.js')).openThreads(Math.min(most, fit, left));
  };
}
