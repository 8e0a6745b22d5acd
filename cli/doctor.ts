import { Command, InvalidArgumentError } from 'commander';
import { parse } from 'yaml';
import { diagnose } from '../backends/diagnose.js';
import { drawCompliance } from '../report/compliance.js';
import { drawDiagnosis } from '../report/doctor.js';
import { asJson } from '../report/files.js';
import { checkKernel } from '../backends/compliance.js';
import type { Options } from '../games/plug-ins/options.js';
import { InputError } from '../io/input-error.js';
import type { Context } from './context.js';
import { EXIT } from './exit.js';

interface Flags {
  kernel?: string;
  options?: Options;
  json?: boolean;
}

export function command(): Command {
  return new Command('doctor')
    .description('which backends work here, and what to install for the others')
    .option('--kernel <file>', 'instead, run this plug-in module through the compliance suite')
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

export async function action(
  { terminal }: Context,
  { kernel, options, json }: Flags,
): Promise<number> {
  const { colors } = terminal;
  if (kernel !== undefined) {
    const report = await checkKernel(kernel, options);
    await terminal.print(json ? asJson(report) : `${drawCompliance(report, colors)}\n`);
    return report.passed ? EXIT.fine : EXIT.failed;
  }
  if (options !== undefined)
    throw new InputError({ source: '--options' }, 'these are for a plug-in; name it with --kernel');
  const diagnosis = await diagnose();
  await terminal.print(json ? asJson(diagnosis) : `${drawDiagnosis(diagnosis, colors)}\n`);
  return EXIT.fine;
}
