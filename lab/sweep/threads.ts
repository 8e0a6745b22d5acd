import { Piscina } from 'piscina';
import { packageFile } from '../../io/package-file.js';
import type { Scenario } from '../../sim/scenario/schema.js';
import { outcomeIn, type TrialReply, type TrialRunner } from './trial.js';
import { UnchangedFiles } from './unchanged.js';

/** Plays trials on this machine's worker threads. */
export function openThreads(threads: number): TrialRunner {
  const pool = new Piscina<Scenario, TrialReply>({
    filename: packageFile('dist', 'lab', 'sweep', 'thread.js'),
    minThreads: threads,
    maxThreads: threads,
    // A thread must go on serving its event loop between trials, to get its GPU process's events.
    atomics: 'disabled',
    recordTiming: false,
    execArgv: [],
  });
  // A thread that dies also rejects its trial, which is how the caller learns of it.
  pool.on('error', () => undefined);
  const unchanged = new UnchangedFiles();
  return {
    slots: threads,
    play: async ({ scenario, files }) =>
      outcomeIn(await unchanged.during(files, () => pool.run(scenario))),
    close: () => pool.destroy(),
  };
}
