import { Command } from 'commander';
import { stringify } from 'yaml';
import { CapabilityError } from '../backends/backend.js';
import { asJson } from '../report/files.js';
import { Progress } from '../report/progress.js';
import { RunsProgress } from '../report/runs-progress.js';
import { RUN_RECORDING } from '../logs/folder.js';
import { InputError } from '../io/input-error.js';
import type { Output } from '../io/output.js';
import type { Run } from '../sim/play/run.js';
import { bundledScenarios, loadScenario, type Loaded } from '../sim/scenario/load.js';
import { checkRuns, VIRTUAL_BY_DEFAULT } from '../lab/sweep/grid.js';
import type { Watcher } from '../sim/play/watcher.js';
import type { Context } from './context.js';
import { deliverRun, outOption, runOutput, type DeliveryFlags } from './deliver-run.js';
import { overridesOf, runsOption, seedOption, setOption, threadsFor } from './flags.js';
import { sayAssumed, workersOption, type ScenarioFlags } from './flags.js';
import { EXIT } from './exit.js';
import { relaunchIfNeeded } from './relaunch.js';
import { listenOption, portOption, type ServingFlags } from './serving.js';
import type { Terminal } from './terminal.js';

interface Flags extends ScenarioFlags, DeliveryFlags, ServingFlags {
  watch?: boolean;
  runs?: number;
  workers?: number;
  showConfig?: boolean;
}

export function command(): Command {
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
    .option('--json', 'print one JSON document');
}

export async function action(context: Context, file: string, flags: Flags): Promise<number> {
  const { terminal, interruption } = context;
  const { runs = 1, out, showConfig, json } = flags;
  const loaded = loadScenario(file, [
    ...overridesOf(flags),
    ...(flags.runs !== undefined ? [VIRTUAL_BY_DEFAULT] : []),
  ]);
  checkRuns([loaded], runs);
  if (flags.record && out === undefined)
    throw new InputError({ source: '--record' }, 'name a folder for it, with --out');
  checkWatching(flags);
  if (showConfig) {
    sayAssumed(terminal, [loaded]);
    await terminal.print(
      json ? asJson(loaded.scenario) : stringify(loaded.scenario, { aliasDuplicateObjects: false }),
    );
    return EXIT.fine;
  }
  const keepsEvents = out !== undefined || flags.watch;
  const relaunched = await relaunchIfNeeded(context, [loaded.scenario], keepsEvents);
  if (relaunched !== undefined) return relaunched;
  sayAssumed(terminal, [loaded]);
  const output = runOutput(loaded, flags);
  const signal = interruption();
  const playAndDeliver = async (watcher?: Watcher): Promise<number> => {
    const played = await play(terminal, loaded, flags, { output, signal, watcher });
    const code = await deliverRun(terminal, played, output, flags);
    // A process was lost or a seed failed, which it has warned of.
    return played.result.interrupted && !signal.aborted ? EXIT.badInput : code;
  };
  try {
    if (!flags.watch) return await playAndDeliver();
    return await (await import('./watch.js')).watching(terminal, flags, signal, playAndDeliver);
  } finally {
    output?.close();
  }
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
  terminal: Terminal,
  { scenario, source }: Loaded,
  { runs = 1, workers, record }: Flags,
  { output, signal, watcher }: { output?: Output; signal: AbortSignal; watcher?: Watcher },
): Promise<Run> {
  // Loaded only now, so that a refusal or --show-config comes sooner.
  const { runScenario } = await import('../sim/play/run.js');
  const { runSeeds } = await import('../lab/sweep/seeds.js');
  const [one, many] = [new Progress(terminal.stderr), new RunsProgress(terminal.stderr)];
  const clear = (): void => [one, many].forEach((progress) => progress.clear());
  const options = {
    events: output !== undefined,
    record: record ? output!.pathOf(RUN_RECORDING) : undefined,
    replayWriter: record ? (await import('../viewer/replay/writer.js')).writeReplay : undefined,
    signal,
    onNote: terminal.note,
    onWarning(message: string): void {
      clear();
      terminal.warn(message);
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
