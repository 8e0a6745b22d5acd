import { Command, InvalidArgumentError, Option } from 'commander';
import { MAX_BODIES } from '../backends/world/capacity.js';
import { MOST_SAMPLES, SIZES } from '../bench/workload.js';
import { drawBench } from '../report/bench.js';
import { asJson, jsonHead, PLOT_HEAD } from '../report/files.js';
import { Output, type OutputKind } from '../io/output.js';
import type { Context } from './context.js';
import { deliver } from './deliver.js';
import { EXIT } from './exit.js';

const BENCH_OUTPUT: OutputKind = {
  command: '`bench`',
  files: [
    { name: 'bench.json', head: jsonHead('samples') },
    { name: /^(speed|launches)\.svg$/, head: PLOT_HEAD },
  ],
};

interface Flags {
  samples: number[];
  bodies?: number[];
  only?: 'kernels' | 'stepped' | 'worlds';
  launches?: boolean;
  out?: string;
  json?: boolean;
}

function parseSizes(list: string, most: number, example: string): number[] {
  return list.split(',').map((text) => {
    const size = /^[1-9]\d*(\.\d+)?(e\d+)?$/i.test(text) ? Number(text) : NaN;
    if (Number.isInteger(size) && size <= most) return size;
    throw new InvalidArgumentError(
      `Use whole numbers from 1 to ${most}, as in ${example} or 1e4,1e6. A comma separates two sizes.`,
    );
  });
}

export function command(): Command {
  return new Command('bench')
    .description('kernel, physics and collision speed on this machine, backends side by side')
    .option(
      '--samples <n,...>',
      'how many samples to judge in one call',
      (list) => parseSizes(list, MOST_SAMPLES, '5760000'),
      SIZES,
    )
    .option(
      '--bodies <n,...>',
      'how many bodies the worlds have (default: 200,1500,1e5,1e6)',
      (list) => parseSizes(list, MAX_BODIES, '1500'),
    )
    .addOption(new Option('--only <part>', 'time one part alone').choices(['kernels', 'stepped', 'worlds']))
    .option('--launches', 'time launches by batch and workgroup size, even on a software GPU')
    .option('--no-launches', 'leave the launches out')
    .option('--out <dir>', 'write bench.json and the plots there')
    .option('--json', 'print one JSON document');
}

export async function action(
  { terminal, interruption }: Context,
  { samples: sizes, out, json, ...choices }: Flags,
): Promise<number> {
  const showProgress = (doing: string): void => {
    if (terminal.stderr.isTTY) terminal.stderr.write(`\r\x1b[K${doing}`);
  };
  const output = out === undefined ? undefined : new Output(out, BENCH_OUTPUT);
  // Loaded only now, so that the other commands start sooner.
  const { bench } = await import('../bench/bench.js');
  const options = { sizes, ...choices, signal: interruption(), progress: showProgress };
  const result = await bench(options).finally(() => showProgress(''));
  await deliver(terminal, {
    text: json ? asJson(result) : `${drawBench(result, terminal.colors)}\n`,
    output,
    what: 'bench.json and the plots',
    complete: !result.interrupted,
    async write(to) {
      to.write('bench.json', asJson(result));
      const { plotsOf } = await import('../report/bench-plots.js');
      for (const [name, svg] of Object.entries(plotsOf(result))) to.write(name, svg);
    },
  });
  return result.interrupted ? EXIT.interrupted : EXIT.fine;
}
