import type { Backend } from '../backends/backend.js';
import type { Batch, Kernel } from '../games/race/kernels/kernel.js';
import type { Fleet } from './load.js';
import { timed, type Contender } from './timing.js';

export interface Job {
  fleet: Fleet;
  kernels: readonly Kernel[];
  load: readonly Batch[];
}

/** The findings of every call are checked, off the clock. */
export function contenderOf(backend: Backend, { fleet, kernels, load }: Job): Contender {
  return {
    async call() {
      const { result, ...call } = await timed(() => backend.judge(kernels, load));
      fleet.verify(backend.name, kernels, load, result);
      return call;
    },
  };
}
