import { Command, InvalidArgumentError } from 'commander';
import { LIMITS } from '../protocol/limits.js';
import { asJson } from '../report/files.js';
import { drawPlan } from '../report/plan.js';
import { RunsProgress } from '../report/runs-progress.js';
import { plan, TICK_RATE } from '../lab/plan/plan.js';
import { Misfit, readQuantity, SHARE, TIME, type Dimension, type Range } from '../io/values.js';
import { InputError } from '../io/input-error.js';
import type { Context } from './context.js';
import { EXIT } from './exit.js';
import { runsOption, threadsFor, wholeNumber, workersOption } from './flags.js';

interface Flags {
  peers: number;
  colluders: number;
  chance: number;
  within: number;
  epoch: number;
  runs?: number;
  workers?: number;
  json?: boolean;
}

function quantity(dimension: Dimension, range: Range): (text: string) => number {
  return (text) => {
    try {
      return readQuantity(text, dimension, range);
    } catch (error) {
      throw error instanceof Misfit ? new InvalidArgumentError(`${error.message}.`) : error;
    }
  };
}

export function command(): Command {
  return new Command('plan')
    .description('the cheapest seats and sample rate that catch a cheater in time')
    .option('--peers <n>', 'how many peers play', wholeNumber(2, LIMITS.peers), 16)
    .option(
      '--colluders <share>',
      'the share of them who cover for the cheater, as in 25%',
      quantity(SHARE, { min: 0, max: 1 }),
      0.25,
    )
    .option(
      '--chance <share>',
      'the wanted chance of a conviction',
      quantity(SHARE, { min: 0.01, max: 0.999999 }),
      0.99,
    )
    .option(
      '--within <time>',
      'how soon after the first cheat, as in 10s',
      quantity(TIME, { min: 0.1, max: 3600 }),
      10,
    )
    .option('--epoch <time>', 'the length of an epoch', quantity(TIME, { min: 0.05, max: 25 }), 1)
    .addOption(
      runsOption('how many matches confirm it; 0 for none (default: a few seconds’ worth)', 0),
    )
    .addOption(workersOption())
    .option('--json', 'print one JSON document');
}

export async function action(
  { terminal, interruption }: Context,
  { peers, chance, within, epoch, runs, workers, json, ...flags }: Flags,
): Promise<number> {
  const colluders = Math.round(flags.colluders * peers);
  if (colluders > peers - 2) {
    throw new InputError(
      { source: '--colluders' },
      `${colluders} of ${peers} peers leave no honest referee beside the cheater; the most is ${peers - 2}`,
    );
  }
  if (Math.abs(epoch * TICK_RATE - Math.round(epoch * TICK_RATE)) > 1e-6) {
    throw new InputError(
      { source: '--epoch' },
      `an epoch is a whole number of ticks; use a multiple of ${1000 / TICK_RATE} ms`,
    );
  }
  const progress = new RunsProgress(terminal.stderr);
  const question = { peers, colluders, chance, within_s: within, epoch_s: epoch };
  const signal = interruption();
  const planned = await plan(question, {
    runs,
    signal,
    openRunner: threadsFor([], workers),
    onProgress: (done, total) => progress.show({ done, played: done, total }),
  }).finally(() => progress.clear());
  await terminal.print(json ? asJson(planned) : `${drawPlan(planned, terminal.colors)}\n`);
  if (signal.aborted) return EXIT.interrupted;
  return planned.feasible && planned.simulation?.confirmed !== false ? EXIT.fine : EXIT.failed;
}
