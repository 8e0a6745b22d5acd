import { once } from 'node:events';
import type { Outcome, TrialRunner, Trial } from './trial.js';

/**
 * Keeps the runner's slots full until the trials run out, one fails or `signal` aborts, and then
 * closes it. No outcome is reported after that.
 */
export async function playAll<T extends Trial>(
  runner: TrialRunner,
  trials: Iterator<T, void>,
  finished: (trial: T, outcome: Outcome) => void,
  signal?: AbortSignal,
): Promise<void> {
  const over = new AbortController();
  async function keepBusy(): Promise<void> {
    for (let trial = trials.next().value; trial; trial = trials.next().value) {
      const outcome = await runner.play(trial);
      if (over.signal.aborted) return;
      finished(trial, outcome);
    }
  }
  try {
    if (signal?.aborted) return;
    const all = Promise.all(Array.from({ length: runner.slots }, keepBusy));
    await Promise.race(signal ? [all, once(signal, 'abort', { signal: over.signal })] : [all]);
  } finally {
    over.abort();
    await runner.close();
  }
}
