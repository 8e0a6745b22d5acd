import { isDeepStrictEqual } from 'node:util';
import { sampleAt, type Batch, type Finding, type Kernel } from '../kernels/kernel.js';
import { KERNELS } from '../kernels/registry.js';
import { step } from '../physics/step.js';
import type { Backend, BackendName } from './backend.js';
import { surveyBackends, type BackendHealth } from './diagnose.js';
import { flyFleet } from './fleet.js';
import { time, type Timing } from './timing.js';

/** A sample is 52 bytes, so the most is about 1 GB. */
export const BENCH_SAMPLES = { default: 1_000_000, max: 20_000_000 } as const;

export interface KernelTiming extends Timing {
  kernel: string;
  backend: BackendName;
  /** The threads that this program gives the backend. A driver may start more. */
  threads: number;
  samples: number;
}

export interface BenchResult {
  format: 1;
  samples: number;
  results: KernelTiming[];
  backends: BackendHealth[];
  physics: Timing & { steps_per_s: number };
}

/** Throws if a backend's findings differ from the reference's. */
export async function bench(
  samples: number,
  progress: (doing: string) => void,
): Promise<BenchResult> {
  progress('flying the ships');
  const fleet = flyFleet(samples);
  const kernels = Object.values(KERNELS);
  const expected = kernels.map((kernel) => fleet.map((batch) => [kernel.judge(batch)]));

  const results: KernelTiming[] = [];
  const backends = await surveyBackends(async (backend, name) => {
    for (const [k, kernel] of kernels.entries()) {
      progress(`timing ${kernel.name} on ${name}`);
      const timing = await timeKernel(backend, kernel, fleet, expected[k]);
      results.push({ kernel: kernel.name, backend: name, threads: 1, samples, ...timing });
    }
  });

  progress('timing the physics');
  const timing = await time(() => fleet.forEach(flyAgain));
  const physics = { ...timing, steps_per_s: Math.round(samples / (timing.median_ms / 1000)) };
  return { format: 1, samples, results, backends, physics };
}

/** From samples in host memory to findings in host memory. */
export async function timeKernel(
  backend: Backend,
  kernel: Kernel,
  batches: readonly Batch[],
  expected: Finding[][],
): Promise<Timing> {
  let findings: Finding[][] = [];
  const timing = await time(async () => (findings = await backend.judge([kernel], batches)));
  if (!isDeepStrictEqual(findings, expected)) {
    throw new Error(`${kernel.name} on ${backend.name} disagrees with the reference`);
  }
  return timing;
}

/** The physics alone: the recorded controls stand in for the pilot. */
function flyAgain({ planes, limits, length }: Batch): void {
  const ship = sampleAt(planes, 0);
  for (let tick = 1; tick < length; tick++) {
    ship.controls = planes.controls[tick];
    step(ship, limits);
  }
  if (ship.px !== planes.px[length - 1]) throw new Error('the same controls gave another flight');
}
