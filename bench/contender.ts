import type { Backend } from '../backends/backend.js';
import type { Batch, Kernel } from '../games/race/kernels/kernel.js';
import type { Workload } from './workload.js';
import { timed, type Contender } from './timing.js';

export interface BenchJob {
  workload: Workload;
  kernels: readonly Kernel[];
  load: readonly Batch[];
}

/** The findings of every call are checked, off the clock. */
export function contenderOf(backend: Backend, { workload, kernels, load }: BenchJob): Contender {
  return {
    async call() {
      const { result, ...call } = await timed(() => backend.judge(kernels, load));
      workload.verify(backend.name, kernels, load, result);
      return call;
    },
  };
}
