import { Command } from 'commander';
import { thisBuild } from '../io/build.js';
import { plural } from '../report/figures.js';
import { inert } from '../report/terminal.js';
import type { Context } from './context.js';
import { EXIT } from './exit.js';
import { threadCount, workersOption } from './flags.js';

interface Flags {
  queue: string;
  workers?: number;
  allow?: string[];
}

export function command(): Command {
  return new Command('worker')
    .description("play the runs of other machines' sweeps, until Ctrl-C")
    .requiredOption('--queue <url>', 'the Redis that the sweeps use, as in redis://127.0.0.1:6379')
    .option('--allow <files...>', 'your copies of the plug-ins that it may run')
    .addOption(workersOption());
}

export async function action(
  { terminal, interruption }: Context,
  { queue, workers, allow = [] }: Flags,
): Promise<number> {
  const threads = threadCount(workers);
  const { runWorker } = await import('../lab/queue/worker.js');
  await runWorker(queue, {
    threads,
    allow,
    signal: interruption(),
    onReady: (address) =>
      terminal.say(
        `Worker ${thisBuild()} takes runs from ${address}, on ${plural(threads, 'thread')}`,
      ),
    onPlayed: ({ name, seed }) => terminal.say(inert(`Played ${name}, seed ${seed}`)),
    onProblem: (problem) => terminal.say(inert(problem)),
  });
  return EXIT.fine;
}
