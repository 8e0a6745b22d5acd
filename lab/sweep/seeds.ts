import { checkBuild } from '../../io/build.js';
import { InputError } from '../../io/input-error.js';
import { type RunOptions } from '../../sim/play/options.js';
import { runAndMeasure, type Run } from '../../sim/play/run.js';
import { FileIndex } from '../../sim/scenario/files.js';
import type { Scenario } from '../../sim/scenario/schema.js';
import { checkExpectations } from '../../sim/score/expect.js';
import type { Result } from '../../sim/score/result.js';
import { playAll } from './play-all.js';
import { PooledRuns } from './pooled-runs.js';
import { outcomeOf, type Outcome, type Trial, type TrialRunner } from './trial.js';
import { Warnings } from './warnings.js';

export interface SeedsOptions extends Omit<RunOptions, 'onProgress'> {
  runs: number;
  openRunner(left: number): TrialRunner | Promise<TrialRunner>;
  onProgress?(done: number): void;
}

/** The trials of a scenario's seeds, from the `first` after its own up to `runs`. */
export function* seedsOf(
  { scenario, files }: Trial,
  first: number,
  runs: number,
): Generator<Trial, void> {
  for (let run = first; run < runs; run++)
    yield { scenario: { ...scenario, seed: scenario.seed + run }, files };
}

/** Pools the figures of many seeds. The peers, podium, proofs and events are those of the first. */
export async function runSeeds(scenario: Scenario, options: SeedsOptions): Promise<Run> {
  const startedMs = performance.now();
  const { runs, signal } = options;
  options.onProgress?.(0);
  // Hash the files and the code before the first seed, so that a later change is noticed.
  const trial = { scenario, files: await new FileIndex().of(scenario) };
  checkBuild();
  const first = await runAndMeasure(scenario, { ...options, onProgress: undefined });
  const { result } = first.run;
  if (runs === 1 || result.interrupted) return first.run;

  const pool = new PooledRuns(scenario.baselines);
  const warnings = new Warnings();
  const backends = new Set<string>();
  const finished = ({ scenario: { seed } }: Trial, outcome: Outcome): void => {
    pool.add(seed, outcome);
    warnings.add(seed, outcome.warnings);
    for (const name of outcome.backend.split('+')) backends.add(name);
    options.onProgress?.(pool.runs);
  };
  finished(trial, outcomeOf(first));
  const runner = await options.openRunner(runs - 1);
  const failures = await playAll(runner, seedsOf(trial, 1, runs), finished, signal).then(
    () => [],
    warningsFor,
  );
  const allWarnings = [...warnings.list, ...failures];

  const { baselines, ...pooled } = pool.compared;
  const interrupted = pool.runs < runs;
  for (const warning of allWarnings)
    if (!result.warnings.includes(warning)) options.onWarning?.(warning);
  const all: Result = {
    ...result,
    ...pooled,
    runs: pool.runs,
    backend: [...backends].join('+'),
    baselines: Object.fromEntries(
      scenario.baselines.map((name) => [name, { ...result.baselines[name], ...baselines[name] }]),
    ),
    expectations: interrupted
      ? []
      : checkExpectations(scenario.expect, scenario.baselines, { ...pooled, baselines }),
    interrupted,
    warnings: allWarnings,
    timing: { ...result.timing, wall_s: Math.round(performance.now() - startedMs) / 1000 },
  };
  return { ...first.run, result: all };
}

/** The seeds that had finished are kept when a later one cannot be played. A bug is thrown. */
function warningsFor(error: unknown): string[] {
  if (!(error instanceof InputError)) throw error;
  return [`a later seed is left out, and no more were played: ${error.message}`];
}
