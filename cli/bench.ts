import { Command, InvalidArgumentError } from 'commander';
import { bench, BENCH_SAMPLES } from '../backends/bench.js';
import { drawBench } from '../report/bench.js';
import { colorsFor } from '../report/terminal.js';

function parseSamples(text: string): number {
  const samples = /^\d+(\.\d+)?(e\d+)?$/i.test(text) ? Number(text) : NaN;
  if (!Number.isInteger(samples) || samples < 1 || samples > BENCH_SAMPLES.max) {
    throw new InvalidArgumentError(`Use a whole number from 1 to ${BENCH_SAMPLES.max}.`);
  }
  return samples;
}

function showProgress(doing: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${doing}`);
}

export function benchCommand(): Command {
  return new Command('bench')
    .description('kernel and physics speed on this machine, backends side by side')
    .option(
      '--samples <n>',
      `samples for each kernel to judge, at most ${BENCH_SAMPLES.max}`,
      parseSamples,
      BENCH_SAMPLES.default,
    )
    .option('--json', 'print one JSON document')
    .action(async ({ samples, json }: { samples: number; json?: boolean }) => {
      const result = await bench(samples, showProgress).finally(() => showProgress(''));
      console.log(
        json ? JSON.stringify(result, null, 2) : drawBench(result, colorsFor(process.stdout)),
      );
    });
}
