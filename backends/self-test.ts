import { isDeepStrictEqual } from 'node:util';
import { allocatePlanes, type Batch, type Finding, type Kernel } from '../kernels/kernel.js';
import { KERNELS } from '../kernels/registry.js';
import { METRE } from '../physics/fixed.js';
import { FIELDS } from '../physics/ship.js';
import type { Backend } from './backend.js';
import { flyShip } from './fleet.js';

/** More than one workgroup's width, and no multiple of four. */
const TICKS = 301;

function trialBatches(): Batch[] {
  const clean = flyShip(0, TICKS, { drag: 0.1 });

  const teleporting = flyShip(1, TICKS);
  teleporting.planes.px[101] += METRE;

  const junk = { ...clean, lead: 32, planes: allocatePlanes(clean.length) };
  const { wallX, wallZ } = clean.limits;
  const extremes = [-(2 ** 31), 2 ** 31 - 1, wallX, -wallZ];
  let noise = 1;
  for (const field of FIELDS) {
    for (let i = 0; i < junk.length; i++) {
      noise = (Math.imul(noise, 1_664_525) + 1_013_904_223) | 0;
      junk.planes[field][i] = extremes[noise >>> 28] ?? noise >> (i % 32);
    }
  }
  return [clean, teleporting, junk];
}

let batches: Batch[] | undefined;
const references = new WeakMap<Kernel, Finding[]>();

/** Worked out once, as a process may test several backends. */
function referenceOf(kernel: Kernel, trials: readonly Batch[]): Finding[] {
  if (!references.has(kernel))
    references.set(
      kernel,
      trials.map((batch) => kernel.judge(batch)),
    );
  return references.get(kernel)!;
}

/** Returns `backend` if it gives the reference's findings. Otherwise closes it, and throws. */
export async function selfTested(
  backend: Backend,
  others: readonly Kernel[] = [],
): Promise<Backend> {
  const kernels = [...new Set([...Object.values(KERNELS), ...others])];
  const trials = (batches ??= trialBatches());
  try {
    const findings = await backend.judge(kernels, trials);
    const wrong = kernels.find((kernel, k) =>
      referenceOf(kernel, trials).some((due, b) => !isDeepStrictEqual(findings[b][k], due)),
    );
    if (wrong)
      throw new Error(`its ${wrong.name} kernel differs from the reference in the self-test`);
    return backend;
  } catch (error) {
    await backend.close();
    throw error;
  }
}
