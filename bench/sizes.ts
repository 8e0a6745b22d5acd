import type { BackendChoice } from '../backends/backend.js';
import { chunksOf } from '../backends/chunk.js';
import type { GpuBackend } from '../backends/gpu/gpu.js';
import { bytesMoved } from '../backends/gpu/staging.js';
import { judgedIn } from '../games/race/kernels/encoded-batch.js';
import type { KernelName } from '../games/race/kernels/kernel.js';
import { contenderOf, type BenchJob } from './contender.js';
import type { OpenBackends } from './backends.js';
import { FULL_LOAD } from './workload.js';
import { timeAll, timed, type Timing } from './timing.js';

/** A software GPU would take minutes over more samples than this. */
const MOST_ON_SOFTWARE = 1_000_000;
const RERUNS = 20;
/** A GPU that has had little to do lowers its clock, and is given this long to raise it. */
export const CLOCK_RISE_MS = 700;

/** The time from samples in the caller's own arrays to findings in host memory. */
export interface KernelTiming extends Timing {
  kernel: string;
  backend: BackendChoice;
  /** The threads that this program gives the backend. A driver may start more. */
  threads: number;
  samples: number;
  /** The kernel alone, on samples that the GPU already holds. */
  resident_ms?: number;
  /** The bytes that cross the bus, both ways. */
  bytes_moved?: number;
}

/** Times one job on every open backend. */
export async function timeJob(
  backends: OpenBackends,
  job: BenchJob,
  signal?: AbortSignal,
): Promise<KernelTiming[]> {
  const samples = judgedIn(job.load);
  const names = job.kernels.map(({ name }) => name as KernelName);
  const opened = backends.opened.filter(
    ({ resident }) => !resident?.software || samples <= MOST_ON_SOFTWARE,
  );
  const [js, ...timings] = await timeAll(
    [
      { call: () => backends.js.run({ kernels: names, samples }) },
      ...opened.map(({ streaming, cold }) => ({ ...contenderOf(streaming, job), cold })),
    ],
    signal,
  );

  const kernel = names.join('+');
  const rows: KernelTiming[] = [{ kernel, backend: 'js', threads: 1, samples, ...js }];
  for (const [e, one] of opened.entries()) {
    const { backend, threads, resident: gpu } = one;
    const row: KernelTiming = { kernel, backend, threads, samples, ...timings[e] };
    if (gpu && samples <= FULL_LOAD) {
      const chunks = [...chunksOf(job.kernels, job.load, gpu.capacity)];
      row.bytes_moved = chunks.reduce((sum, chunk) => sum + bytesMoved(chunk), 0);
      await contenderOf(gpu, job).call();
      if (chunks.length === 1)
        row.resident_ms = await residentMs(gpu, samples >= 1e6 ? CLOCK_RISE_MS : 0);
    }
    rows.push(row);
  }
  return rows;
}

/** Many launches in one submit, so that the round trip hardly counts. */
export async function residentMs(gpu: GpuBackend, warmUpMs = 0): Promise<number> {
  const reruns = gpu.software ? 1 : RERUNS;
  const warmAt = performance.now() + (gpu.software ? 0 : warmUpMs);
  const cold = (): boolean => performance.now() < warmAt;
  const [timing] = await timeAll([{ call: () => timed(() => gpu.rerun(reruns)), cold }]);
  return timing.median_ms / reruns;
}
