import type { Backend } from '../backends/backend.js';
import type { Batch, Kernel } from '../kernels/kernel.js';
import type { Fleet } from './load.js';
import type { Stopwatch } from './stopwatch.js';
import type { Contender } from './timing.js';

export interface Job {
  fleet: Fleet;
  stopwatch: Stopwatch;
  kernels: readonly Kernel[];
  load: readonly Batch[];
}

/** The findings of every call are checked, off the clock. */
export function contenderOf(backend: Backend, { fleet, stopwatch, kernels, load }: Job): Contender {
  return {
    async call() {
      const { result, ...call } = await stopwatch.time(() => backend.judge(kernels, load));
      fleet.verify(backend.name, kernels, load, result);
      return call;
    },
  };
}
