import { join } from 'node:path';
import { Command } from 'commander';
import { stringify } from 'yaml';
import { CapabilityError } from '../backends/backend.js';
import { asJson, prepareFolder } from '../report/files.js';
import { Progress } from '../report/progress.js';
import { RunsProgress } from '../report/runs-progress.js';
import { note, warn } from '../report/terminal.js';
import { RUN_RECORDING } from '../trace/folder.js';
import { InputError } from '../trace/input.js';
import type { Run } from '../sim/run.js';
import { bundledScenarios, loadScenario, type Loaded } from '../sim/scenario/load.js';
import { checkRuns, VIRTUAL_BY_DEFAULT } from '../sim/sweep/grid.js';
import type { Watcher } from '../sim/watcher.js';
import { deliver, outOption, type DeliveryFlags } from './deliver.js';
import { overridesOf, runsOption, seedOption, setOption, threadsFor } from './flags.js';
import { sayAssumed, workersOption, type ScenarioFlags } from './flags.js';
import { EXIT } from './exit.js';
import { interruptible } from './interrupt.js';
import { relaunchedFor } from './relaunch.js';
import { listenOption, portOption, type ServingFlags } from './serving.js';

interface Flags extends ScenarioFlags, DeliveryFlags, ServingFlags {
  watch?: boolean;
  runs?: number;
  workers?: number;
  showConfig?: boolean;
}

export function runCommand(): Command {
  return new Command('run')
    .description('play a scenario, and compare the verdicts with the truth')
    .argument('<scenario>', `a YAML, JSON or INI file, or one of: ${bundledScenarios().join(', ')}`)
    .addOption(setOption())
    .addOption(seedOption())
    .addOption(
      runsOption('pool this many seeds, on the virtual network unless a transport is named'),
    )
    .addOption(workersOption())
    .addOption(outOption())
    .option(
      '--record',
      `keep what each peer flies too, for \`view\` and \`check\`, in ${RUN_RECORDING}/ under --out`,
    )
    .option('--watch', 'play in real time, and show it in the browser')
    .addOption(portOption())
    .addOption(listenOption())
    .option('--show-config', 'print the scenario with every default filled in, and stop')
    .option('--json', 'print one JSON document')
    .action(run);
}

async function run(file: string, flags: Flags): Promise<void> {
  const { runs = 1, out, showConfig, json } = flags;
  const loaded = loadScenario(file, [
    ...overridesOf(flags),
    ...(flags.runs !== undefined ? [VIRTUAL_BY_DEFAULT] : []),
  ]);
  checkRuns([loaded], runs);
  if (flags.record && out === undefined)
    throw new InputError({ source: '--record' }, 'name a folder for it, with --out');
  checkWatching(flags);
  if (!showConfig && (await relaunchedFor([loaded.scenario], out !== undefined))) return;
  sayAssumed([loaded]);
  if (showConfig) {
    process.stdout.write(
      json ? asJson(loaded.scenario) : stringify(loaded.scenario, { aliasDuplicateObjects: false }),
    );
    return;
  }
  if (out !== undefined) prepareFolder(out, 'proofs');

  if (flags.watch) {
    const { watching } = await import('./watch.js');
    return interruptible((signal) =>
      watching(flags, signal, async (watcher) =>
        deliver(await play(loaded, flags, signal, watcher), flags),
      ),
    );
  }
  await interruptible(async (signal) => {
    const played = await play(loaded, flags, signal);
    await deliver(played, flags);
    // One of its processes was lost, which it has warned of.
    if (played.result.interrupted && !signal.aborted) process.exitCode = EXIT.badInput;
  });
}

function checkWatching({ watch, runs = 1, port, listen }: Flags): void {
  if (watch && runs > 1)
    throw new InputError({ source: '--watch' }, 'it shows one match; leave out --runs');
  if (!watch && (port ?? listen) !== undefined) {
    const source = port === undefined ? '--listen' : '--port';
    throw new InputError({ source }, 'this is for the viewer; add --watch');
  }
}

async function play(
  { scenario, source }: Loaded,
  { runs = 1, workers, out, record }: Flags,
  signal: AbortSignal,
  watcher?: Watcher,
): Promise<Run> {
  // Loaded only now, so that a refusal or --show-config comes sooner.
  const { runScenario } = await import('../sim/run.js');
  const { runSeeds } = await import('../sim/sweep/seeds.js');
  const [one, many] = [new Progress(process.stderr), new RunsProgress(process.stderr)];
  const clear = (): void => [one, many].forEach((progress) => progress.clear());
  const options = {
    events: out !== undefined,
    record: record ? join(out!, RUN_RECORDING) : undefined,
    scribe: record ? (await import('../viewer/replay/scribe.js')).replayScribe : undefined,
    signal,
    onNote: note,
    onWarning(message: string): void {
      clear();
      warn(message);
    },
  };
  try {
    if (runs === 1)
      return await runScenario(scenario, {
        ...options,
        watcher,
        onProgress(architecture, share) {
          // A watched match prints its links as it starts, and the bar would be in their way.
          if (share > 0 || !watcher) one.show(architecture, share);
        },
      });
    return await runSeeds(scenario, {
      ...options,
      runs,
      openRunner: threadsFor([scenario], workers),
      onProgress: (done) => many.show({ done, played: done, total: runs }),
    });
  } catch (error) {
    throw error instanceof CapabilityError
      ? source.error(['referees', 'backend'], error.message)
      : error;
  } finally {
    clear();
  }
}
