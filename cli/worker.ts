import { Command } from 'commander';
import { plural } from '../report/figures.js';
import { inert } from '../report/terminal.js';
import { thisBuild } from '../lab/build.js';
import { threadCount, workersOption } from './flags.js';
import { interruption } from './interrupt.js';

interface Flags {
  queue: string;
  workers?: number;
  allow?: string[];
}

export function workerCommand(): Command {
  return new Command('worker')
    .description("play the runs of other machines' sweeps, until Ctrl-C")
    .requiredOption('--queue <url>', 'the Redis that the sweeps use, as in redis://127.0.0.1:6379')
    .option('--allow <files...>', 'your copies of the plug-ins that it may run')
    .addOption(workersOption())
    .action(work);
}

async function work({ queue, workers, allow = [] }: Flags): Promise<void> {
  const threads = threadCount(workers);
  const { serve } = await import('../lab/queue/serve.js');
  await serve(queue, {
    threads,
    allow,
    signal: interruption(),
    onReady: (address) =>
      console.error(
        `Worker ${thisBuild()} takes runs from ${address}, on ${plural(threads, 'thread')}`,
      ),
    onPlayed: ({ name, seed }) => console.error(inert(`Played ${name}, seed ${seed}`)),
    onProblem: (problem) => console.error(inert(problem)),
  });
}
