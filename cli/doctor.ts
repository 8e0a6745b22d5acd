import { Command, InvalidArgumentError, Option } from 'commander';
import { parse } from 'yaml';
import { diagnose } from '../backends/diagnose.js';
import { openGpu } from '../backends/gpu/gpu.js';
import { drawCompliance, drawGameReport } from '../report/compliance.js';
import { drawDiagnosis } from '../report/doctor.js';
import { asJson } from '../report/files.js';
import { checkKernelOn } from '../backends/compliance.js';
import type { Options } from '../games/options.js';
import { checkGameFile } from '../games/plug-ins/check-game.js';
import { SETTINGS } from '../games/settings.js';
import { systemCrypto } from '../net/crypto.js';
import { InputError } from '../io/input-error.js';
import type { Context } from './context.js';
import { EXIT } from './exit.js';

interface Flags {
  kernel?: string;
  flights?: string;
  game?: string;
  tickRate?: number;
  options?: Options;
  json?: boolean;
}

export function command(): Command {
  return new Command('doctor')
    .description('which backends work here, and what to install for the others')
    .option('--kernel <file>', 'instead, run this plug-in module through the compliance suite')
    .option('--flights <path>', 'with --kernel: try it on this movement file, folder or scenario')
    .addOption(
      new Option(
        '--game <file>',
        "instead, try whether this game's module always plays the same",
      ).conflicts('kernel'),
    )
    .option(
      '--tick-rate <n>',
      'ticks a second, with --game (default: 60) or --flights',
      readTickRate,
    )
    .option('--options <yaml>', 'its options, as in "{ radius: 50 }"', readOptions)
    .option('--json', 'print one JSON document');
}

function readOptions(text: string): Options {
  try {
    return parse(text, { logLevel: 'error' }) as Options;
  } catch {
    throw new InvalidArgumentError('Write them as in a scenario: "{ radius: 50 }".');
  }
}

function readTickRate(text: string): number {
  const { data, error } = SETTINGS.tickRate.safeParse(text);
  if (error) throw new InvalidArgumentError(error.issues[0].message);
  return data;
}

export async function action(
  { terminal }: Context,
  { kernel, flights, game, tickRate, options, json }: Flags,
): Promise<number> {
  const { colors } = terminal;
  if (flights !== undefined && kernel === undefined)
    throw new InputError({ source: '--flights' }, 'these are for a plug-in; name it with --kernel');
  if (game !== undefined) {
    const report = await checkGameFile(systemCrypto, openGpu, game, { options, tickRate });
    await terminal.print(json ? asJson(report) : `${drawGameReport(report, colors)}\n`);
    return report.passed ? EXIT.fine : EXIT.failed;
  }
  if (tickRate !== undefined && flights === undefined)
    throw new InputError({ source: '--tick-rate' }, 'this goes with --game or --flights');
  if (kernel !== undefined) {
    const { honestBatches } = await import('../sim/play/honest-batches.js');
    const own = flights === undefined ? undefined : await honestBatches(flights, tickRate);
    const report = await checkKernelOn(kernel, options, own);
    await terminal.print(json ? asJson(report) : `${drawCompliance(report, colors)}\n`);
    return report.passed ? EXIT.fine : EXIT.failed;
  }
  if (options !== undefined)
    throw new InputError(
      { source: '--options' },
      'these are for a plug-in or a game; name it with --kernel or --game',
    );
  const diagnosis = await diagnose();
  await terminal.print(json ? asJson(diagnosis) : `${drawDiagnosis(diagnosis, colors)}\n`);
  return EXIT.fine;
}
