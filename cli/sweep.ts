import { join } from 'node:path';
import { Command, Option } from 'commander';
import { asJson } from '../report/files.js';
import { RunsProgress } from '../report/runs-progress.js';
import { RunRows, SWEEP_OUTPUT, writeSweep } from '../report/sweep-files.js';
import { drawSweep } from '../report/sweep.js';
import { pathsIn } from '../sim/scenario/files.js';
import { bundledScenarios } from '../sim/scenario/load.js';
import { parseVariation, type Variation } from '../lab/sweep/axes.js';
import { checkRuns, gridOf } from '../lab/sweep/grid.js';
import { Journal } from '../lab/sweep/journal.js';
import { runSweep } from '../lab/sweep/sweep.js';
import type { TrialRunner } from '../lab/sweep/trial.js';
import { Output } from '../io/output.js';
import type { Context } from './context.js';
import { deliver } from './deliver.js';
import { EXIT } from './exit.js';
import { overridesOf, runsOption, seedOption, setOption, splitAssignment } from './flags.js';
import { threadsFor, sayAssumed, workersOption, type ScenarioFlags } from './flags.js';
import { relaunchIfNeeded } from './relaunch.js';

interface Flags extends ScenarioFlags {
  vary?: Variation[];
  runs: number;
  workers?: number;
  queue?: string;
  out?: string;
  json?: boolean;
}

function addVariation(text: string, earlier: Variation[] = []): Variation[] {
  const [key, values] = splitAssignment(text, 'referees.seats=1,3,5 or peers=8..32:8');
  return [...earlier, parseVariation(`--vary ${text}`, key, values)];
}

export function command(): Command {
  return new Command('sweep')
    .description('play a scenario over a grid of settings, with many seeds at each')
    .argument('<scenario>', `a YAML, JSON or INI file, or one of: ${bundledScenarios().join(', ')}`)
    .option(
      '--vary <key=a,b,c>',
      'the values of one key, or a range such as 0..28:4 (repeatable)',
      addVariation,
    )
    .addOption(setOption())
    .addOption(seedOption())
    .addOption(runsOption('how many seeds at each point').default(10))
    .addOption(workersOption())
    .addOption(
      new Option(
        '--queue <url>',
        'play on the workers of this Redis, as in redis://127.0.0.1:6379',
      ).conflicts('workers'),
    )
    .option('--out <dir>', 'write the tables and the report there; the same command then resumes')
    .option('--json', 'print one JSON document');
}

export async function action(context: Context, file: string, flags: Flags): Promise<number> {
  const { terminal, interruption } = context;
  const { vary = [], runs, queue, out } = flags;
  const grid = gridOf(file, overridesOf(flags), vary);
  checkRuns(grid.points, runs);
  const scenarios = grid.points.map(({ scenario }) => scenario);
  const relaunched = queue === undefined ? await relaunchIfNeeded(context, scenarios) : undefined;
  if (relaunched !== undefined) return relaunched;
  sayAssumed(terminal, grid.points);
  const reads = [grid.points[0].source.file, ...new Set(scenarios.flatMap(pathsIn))];
  const output = out === undefined ? undefined : new Output(out, SWEEP_OUTPUT, reads);

  const progress = new RunsProgress(terminal.stderr);
  const onWarning = (message: string): void => progress.aside(() => terminal.warn(message));
  const openRunner =
    queue === undefined
      ? threadsFor(scenarios, flags.workers)
      : async (): Promise<TrialRunner> =>
          (await import('../lab/queue/submit.js')).openQueue(queue, onWarning);
  const rows = new RunRows();
  const { sweep, failure } = await runSweep(grid, {
    runs,
    openRunner,
    signal: interruption(),
    journal: out === undefined ? undefined : new Journal(join(out, 'journal.jsonl')),
    onProgress: (counts) => progress.show(counts),
    onRun: out === undefined ? undefined : (...run) => rows.add(...run),
  }).finally(() => progress.clear());

  const finished = sweep.points.reduce((sum, point) => sum + point.runs, 0);
  if (failure && finished === 0) throw failure.error;
  sweep.warnings.forEach(terminal.warn);
  await deliver(terminal, {
    text: flags.json ? asJson(sweep) : `${drawSweep(sweep, terminal.colors)}\n`,
    output,
    what: 'the tables and the report',
    complete: !sweep.interrupted,
    write: (to) => writeSweep(to, sweep, rows),
  });
  if (sweep.interrupted) {
    const next =
      out === undefined
        ? 'With --out, a sweep can be resumed'
        : 'They are kept: the same command plays the rest, or all again if a file or the build has changed';
    terminal.say(`${finished} of ${runs * sweep.points.length} runs had finished. ${next}.`);
  }
  if (failure) throw failure.error;
  if (sweep.interrupted) return EXIT.interrupted;
  const expectations = sweep.points.flatMap((point) => point.expectations);
  return expectations.every(({ met }) => met) ? EXIT.fine : EXIT.failed;
}
