import { Command, InvalidArgumentError, Option } from 'commander';
import { MAX_BODIES } from '../backends/world/capacity.js';
import { MOST_SAMPLES, PARTS, SIZES } from '../bench/workload.js';
import { drawBench, type Benchmarks } from '../report/bench.js';
import { asJson, jsonHead, PLOT_HEAD } from '../report/files.js';
import { InputError } from '../io/input-error.js';
import { LIMITS } from '../protocol/limits.js';
import { Output, type OutputKind } from '../io/output.js';
import type { Context } from './context.js';
import { deliver } from './deliver.js';
import { EXIT } from './exit.js';
import { relaunchIfNeeded } from './relaunch.js';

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
  only?: (typeof PARTS)[number];
  peers?: number[];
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
    .description('the speed of kernels, collisions and whole matches on this machine')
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
    .option(
      '--peers <n,...>',
      'with --only matches: how many peers they have (default: 32,300,1200)',
      (list) => parseSizes(list, LIMITS.peers, '1200'),
    )
    .addOption(
      new Option('--only <part>', 'time one part alone; matches are timed only so').choices(PARTS),
    )
    .option('--launches', 'time launches by batch and workgroup size, even on a software GPU')
    .option('--no-launches', 'leave the launches out')
    .option('--out <dir>', 'write bench.json and the plots there')
    .option('--json', 'print one JSON document');
}

export async function action(
  context: Context,
  { samples: sizes, peers, out, json, ...choices }: Flags,
): Promise<number> {
  const { terminal, interruption } = context;
  if (peers && choices.only !== 'matches')
    throw new InputError({ source: '--peers' }, 'this goes with --only matches');
  // Loaded only now, so that the other commands start sooner.
  const lab = choices.only === 'matches' ? await import('../lab/time-matches.js') : undefined;
  const scenarios = lab?.matchesOf(peers ?? lab.MATCH_PEERS);
  const relaunched = scenarios && (await relaunchIfNeeded(context, scenarios));
  if (relaunched !== undefined) return relaunched;

  const progress = (doing: string): void => {
    if (terminal.stderr.isTTY) terminal.stderr.write(`\r\x1b[K${doing}`);
  };
  const output = out === undefined ? undefined : new Output(out, BENCH_OUTPUT);
  const { bench } = await import('../bench/bench.js');
  const options = { sizes, ...choices, signal: interruption(), progress };
  const measure = async (): Promise<Benchmarks> => {
    // First, since opening a GPU to describe it slows this thread's arrays.
    const matches = lab ? await lab.timeMatches(scenarios!, options) : null;
    const rest = await bench(options);
    return {
      ...rest,
      matches,
      interrupted: rest.interrupted || matches?.length !== scenarios?.length,
    };
  };
  const result = await measure().finally(() => progress(''));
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
