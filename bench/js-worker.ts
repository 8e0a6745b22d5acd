// Times `js` on a thread of its own. Once any buffer of a thread has been detached, as a GPU's are,
// V8 checks every array access there, which would slow `js` and flatter the others.
import { openJs } from '../backends/js/js.js';
import type { KernelName } from '../games/race/kernels/kernel.js';
import { KERNELS } from '../games/race/kernels/registry.js';
import { contenderOf } from './contender.js';
import { Workload } from './workload.js';
import type { Call } from './timing.js';

export interface JsTask {
  kernels: KernelName[];
  samples: number;
}

const workload = new Workload();
const js = openJs();

export default function call({ kernels, samples }: JsTask): Promise<Call> {
  const load = workload.load(samples);
  return contenderOf(js, { workload, load, kernels: kernels.map((name) => KERNELS[name]) }).call();
}
