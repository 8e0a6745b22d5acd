import type { Backend } from './backend.js';

/** A trial lasts until the backend is warm, which for a GPU takes several calls and some time. */
const TRIAL = { leastCalls: 4, leastMs: 10, mostCalls: 24, mostMs: 200 };
/** Of a trial, only so many last calls count, as the earlier ones warm the backend up. */
const WARM_CALLS = 3;
/** A backend's time is the median of this many of its latest calls, so that a short slow spell does not unseat it. */
const RECENT_CALLS = 9;
/** Slower backends are tried again after this many calls, in case they were slow by chance. */
const RETRIAL_AFTER = { first: 64, most: 1024 };

interface CallTimes {
  /** The number of calls since its trial began. */
  calls: number;
  totalMs: number;
  /** The times of the latest calls, in ms a sample. */
  latest: number[];
}

/** Which backend is fastest at one kind of call, and which should get the next call. */
export class Timings {
  private readonly callTimes = new Map<Backend, CallTimes>();
  /** The calls since the last retrial. The next comes after `retrialAfter` calls, which doubles. */
  private callsSinceRetrial = 0;
  private retrialAfter = RETRIAL_AFTER.first;

  pick(backends: readonly Backend[]): { backend: Backend; trial: boolean } {
    const onTrial = backends.find((backend) => !trialIsOver(this.timesOf(backend)));
    if (onTrial) return { backend: onTrial, trial: true };

    const time = (backend: Backend): number => lowMedian(this.timesOf(backend).latest);
    const [fastest, ...slower] = backends.toSorted((a, b) => time(a) - time(b));
    if (++this.callsSinceRetrial === this.retrialAfter) {
      for (const backend of slower) this.callTimes.delete(backend);
      this.callsSinceRetrial = 0;
      this.retrialAfter = Math.min(2 * this.retrialAfter, RETRIAL_AFTER.most);
    }
    return { backend: fastest, trial: false };
  }

  record(backend: Backend, ms: number, samples: number): void {
    const times = this.timesOf(backend);
    const kept = trialIsOver(times) ? RECENT_CALLS : WARM_CALLS;
    times.calls++;
    times.totalMs += ms;
    if (times.latest.push(ms / samples) > kept) times.latest.shift();
  }

  private timesOf(backend: Backend): CallTimes {
    let times = this.callTimes.get(backend);
    if (!times) this.callTimes.set(backend, (times = { calls: 0, totalMs: 0, latest: [] }));
    return times;
  }
}

function trialIsOver({ calls, totalMs }: CallTimes): boolean {
  if (calls >= TRIAL.mostCalls || totalMs >= TRIAL.mostMs) return true;
  return calls >= TRIAL.leastCalls && totalMs >= TRIAL.leastMs;
}

function lowMedian(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[(values.length - 1) >> 1];
}
