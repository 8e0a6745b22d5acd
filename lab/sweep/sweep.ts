import { FileIndex } from '../../sim/scenario/files.js';
import { spreadOf } from '../../sim/scenario/transport.js';
import { checkExpectations } from '../../sim/score/expect.js';
import type { GridPoint, SweepGrid } from './grid.js';
import { trialKey, type Journal } from './journal.js';
import { playAll } from './play-all.js';
import { PooledRuns } from './pooled-runs.js';
import { SWEEP_FORMAT, type Sweep } from './result.js';
import type { Outcome, Trial, TrialRunner } from './trial.js';
import { Warnings } from './warnings.js';

export interface SweepOptions {
  runs: number;
  /** Called only if there is anything left to play. */
  openRunner(left: number): TrialRunner | Promise<TrialRunner>;
  journal?: Journal;
  signal?: AbortSignal;
  /** `played` leaves out the runs that the journal had. */
  onProgress?(progress: { done: number; played: number; total: number }): void;
  onRun?(point: number, seed: number, outcome: Outcome): void;
}

/** The sweep includes every finished run, even if `failure` then stopped it. */
export async function runSweep(
  { axes, points }: SweepGrid,
  options: SweepOptions,
): Promise<{ sweep: Sweep; failure?: { error: unknown } }> {
  const { runs, journal, signal } = options;
  const pools = points.map(({ scenario }) => new PooledRuns(scenario.baselines));
  const warnings = new Warnings();
  const progress = { done: 0, played: 0, total: points.length * runs };
  const waiting = await trialsOf(points, runs);

  function record(key: string, outcome: Outcome): void {
    for (const { point, seed } of waiting.get(key)?.places ?? []) {
      pools[point].add(seed, outcome);
      warnings.add(point * runs + seed - points[point].scenario.seed, outcome.warnings);
      options.onRun?.(point, seed, outcome);
      progress.done++;
    }
    waiting.delete(key);
  }

  for await (const [key, outcome] of journal?.read() ?? []) record(key, outcome);
  let failure;
  try {
    if (waiting.size > 0) {
      const runner = await options.openRunner(waiting.size);
      options.onProgress?.(progress);
      const finished = ({ key }: PlannedTrial, outcome: Outcome): void => {
        record(key, outcome);
        journal?.add(key, outcome);
        progress.played++;
        options.onProgress?.(progress);
      };
      await playAll(runner, [...waiting.values()].values(), finished, signal);
    }
  } catch (error) {
    failure = { error };
  }

  const sweep: Sweep = {
    format: SWEEP_FORMAT,
    scenario: points[0].scenario,
    axes,
    runs,
    points: points.map(({ values, scenario }, p) => {
      const { compared, runs: finished } = pools[p];
      const expectations =
        finished === runs ? checkExpectations(scenario.expect, scenario.baselines, compared) : [];
      return { values, runs: finished, spread: spreadOf(scenario), ...compared, expectations };
    }),
    interrupted: waiting.size > 0,
    warnings: warnings.list,
  };
  return { sweep, failure };
}

interface PlannedTrial extends Trial {
  key: string;
  /** More than one where two points come to the same scenario. */
  places: { point: number; seed: number }[];
}

/** Ordered by seed and then by point, so that an interrupted sweep has runs at every point. */
async function trialsOf(
  points: readonly GridPoint[],
  runs: number,
): Promise<Map<string, PlannedTrial>> {
  const index = new FileIndex();
  const files = [];
  for (const { scenario } of points) files.push(await index.of(scenario));
  const trials = new Map<string, PlannedTrial>();
  for (let run = 0; run < runs; run++) {
    for (const [point, { scenario }] of points.entries()) {
      const seed = scenario.seed + run;
      const trial = { scenario: { ...scenario, seed }, files: files[point] };
      const key = trialKey(trial);
      if (!trials.has(key)) trials.set(key, { ...trial, key, places: [] });
      trials.get(key)!.places.push({ point, seed });
    }
  }
  return trials;
}
