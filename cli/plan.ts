import { Command, InvalidArgumentError } from 'commander';
import { LIMITS } from '../protocol/limits.js';
import { asJson } from '../report/files.js';
import { drawPlan } from '../report/plan.js';
import { RunsProgress } from '../report/runs-progress.js';
import { TICK_RATE } from '../lab/plan/capacity.js';
import { plan } from '../lab/plan/plan.js';
import { BIT_RATES } from '../sim/scenario/links.js';
import { CHECK_TIMES } from '../sim/scenario/schema.js';
import {
  BIT_RATE,
  Misfit,
  readQuantity,
  SHARE,
  TIME,
  type Dimension,
  type Range,
} from '../io/values.js';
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
  up?: number;
  down?: number;
  updateRate: number;
  checkTime: number;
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
    .description('the cheapest referees that catch a cheater in time, and how many players fit')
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
    .option('--up <rate>', 'each peer’s uplink, as in 5Mbit/s', quantity(BIT_RATE, BIT_RATES))
    .option('--down <rate>', 'each peer’s downlink', quantity(BIT_RATE, BIT_RATES))
    .option('--update-rate <n>', 'updates a second, on that link', wholeNumber(0, TICK_RATE), 20)
    .option(
      '--check-time <time>',
      'how long a peer takes to judge a segment, as in 10ms',
      quantity(TIME, CHECK_TIMES),
      0,
    )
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
  const { up = null, down = null, updateRate: update_rate, checkTime: check_time_s } = flags;
  const goal = { peers, colluders, chance, within_s: within, epoch_s: epoch };
  const question = { ...goal, up, down, update_rate, check_time_s };
  const signal = interruption();
  const planned = await plan(question, {
    runs,
    signal,
    openRunner: threadsFor([], workers),
    onProgress: (done, total) => progress.show({ done, played: done, total }),
  }).finally(() => progress.clear());
  await terminal.print(json ? asJson(planned) : `${drawPlan(planned, terminal.colors)}\n`);
  if (signal.aborted) return EXIT.interrupted;
  const { feasible, capacity, simulation } = planned;
  const refuted = [simulation, capacity.simulation].some((one) => one?.confirmed === false);
  return feasible && capacity.holds && !refuted ? EXIT.fine : EXIT.failed;
}
