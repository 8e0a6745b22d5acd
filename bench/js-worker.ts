// Times `js` on a thread of its own. Once any buffer of a thread has been detached, as a GPU's are,
// V8 checks every array access there, which would slow `js` and flatter the others.
import { openJs } from '../backends/js/js.js';
import type { KernelName } from '../games/race/kernels/kernel.js';
import { KERNELS } from '../games/race/kernels/registry.js';
import { contenderOf } from './contender.js';
import { steppedContender, type Stage } from './stepped.js';
import { Workload } from './workload.js';
import type { Call } from './timing.js';

export type JsTask = { samples: number } & ({ kernels: KernelName[] } | { stage: Stage });

const workload = new Workload();
const js = openJs();

export default function call({ samples, ...task }: JsTask): Promise<Call> {
  if ('stage' in task) return steppedContender(js, task.stage, samples).call();
  const kernels = task.kernels.map((name) => KERNELS[name]);
  return contenderOf(js, { workload, load: workload.load(samples), kernels }).call();
}
