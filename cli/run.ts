import { Command, InvalidArgumentError } from 'commander';
import { stringify } from 'yaml';
import { CapabilityError } from '../backends/backend.js';
import { asJson, prepareFolder, writeRun } from '../report/files.js';
import { Progress } from '../report/progress.js';
import { drawSummary } from '../report/summary.js';
import { colorsFor, inert } from '../report/terminal.js';
import { runScenario, type Run } from '../sim/run.js';
import { bundledScenarios, loadScenario, type Loaded } from '../sim/scenario/load.js';
import type { Override } from '../sim/scenario/source.js';
import { EXIT } from './exit.js';
import { interruptible } from './interrupt.js';

interface Flags {
  set?: Override[];
  seed?: string;
  out?: string;
  showConfig?: boolean;
  json?: boolean;
}

export function runCommand(): Command {
  return new Command('run')
    .description('play a scenario, and compare the verdicts with the truth')
    .argument('<scenario>', `a YAML file, or one of: ${bundledScenarios().join(', ')}`)
    .option('--set <key=value>', 'change a key, as in referees.seats=3 (repeatable)', addOverride)
    .option('--seed <n>', "use this seed in place of the scenario's")
    .option('--out <dir>', 'write result.json, events.jsonl and proofs/ there')
    .option('--show-config', 'print the scenario with every default filled in, and stop')
    .option('--json', 'print one JSON document')
    .action(run);
}

function addOverride(text: string, earlier: Override[] = []): Override[] {
  const [key, ...value] = text.split('=');
  if (key === '' || value.length === 0)
    throw new InvalidArgumentError('Write it as KEY=VALUE, as in peers=32.');
  return [...earlier, { flag: `--set ${text}`, key: key.trim(), value: value.join('=') }];
}

async function run(file: string, { set = [], seed, out, showConfig, json }: Flags): Promise<void> {
  const seeded = seed === undefined ? [] : [{ flag: `--seed ${seed}`, key: 'seed', value: seed }];
  const loaded = loadScenario(file, [...set, ...seeded]);
  if (showConfig) {
    process.stdout.write(
      json ? asJson(loaded.scenario) : stringify(loaded.scenario, { aliasDuplicateObjects: false }),
    );
    return;
  }
  if (out !== undefined) prepareFolder(out, 'proofs');

  const played = await interruptible((signal) => play(loaded, out !== undefined, signal));
  const { result } = played;
  try {
    if (out !== undefined) writeRun(out, played);
  } finally {
    process.stdout.write(
      json ? asJson(result) : `${drawSummary(result, colorsFor(process.stdout))}\n`,
    );
  }
  if (out !== undefined)
    console.error(`Wrote the result, the events and the proofs to ${inert(out)}`);
  if (result.interrupted) process.exitCode = EXIT.interrupted;
  else if (result.expectations.some(({ met }) => !met)) process.exitCode = EXIT.failed;
}

async function play(
  { scenario, source }: Loaded,
  events: boolean,
  signal: AbortSignal,
): Promise<Run> {
  const progress = new Progress(process.stderr);
  try {
    return await runScenario(scenario, {
      events,
      signal,
      onProgress: (architecture, share) => progress.show(architecture, share),
      onWarning(message) {
        progress.clear();
        console.error(`${colorsFor(process.stderr).yellow('warning')}: ${inert(message)}`);
      },
    });
  } catch (error) {
    throw error instanceof CapabilityError
      ? source.error(['referees', 'backend'], error.message)
      : error;
  } finally {
    progress.clear();
  }
}
