import type { Backend, BackendChoice } from '../backends/backend.js';
import { chunksOf } from '../backends/chunk.js';
import type { GpuBackend } from '../backends/gpu/gpu.js';
import { bytesMoved } from '../backends/gpu/staging.js';
import { WORD_BYTES } from '../backends/layout.js';
import { recordChunksOf } from '../backends/record-chunk.js';
import { judgedIn } from '../games/race/kernels/encoded-batch.js';
import type { KernelName } from '../games/race/kernels/kernel.js';
import { VERDICT_WORDS } from '../games/race/packed.js';
import { contenderOf, type BenchJob } from './contender.js';
import type { OpenBackends } from './backends.js';
import type { JsTask } from './js-worker.js';
import { raceLoad } from './segments.js';
import { steppedContender, type Stage } from './stepped.js';
import { FULL_LOAD } from './workload.js';
import { timeAll, timed, type Contender, type Timing } from './timing.js';

/** A software GPU would take minutes over more samples than this. */
const MOST_ON_SOFTWARE = 1_000_000;
const RERUNS = 20;
/** A GPU that has had little to do lowers its clock, and is given this long to raise it. */
export const CLOCK_RISE_MS = 700;

/** The time from samples or wire bytes in the caller's own arrays to findings in host memory. */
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
  const kernels = job.kernels.map(({ name }) => name as KernelName);
  const contender = (backend: Backend): Contender => contenderOf(backend, job);
  const rows = await timeEach(backends, { kernels, samples }, contender, signal);
  const [row, gpu] = [rows.find(({ backend }) => backend === 'gpu'), backends.resident];
  if (row && gpu && samples <= FULL_LOAD) {
    const chunks = [...chunksOf(job.kernels, job.load, gpu.capacity)];
    row.bytes_moved = chunks.reduce((sum, chunk) => sum + bytesMoved(chunk), 0);
    await contender(gpu).call();
    if (chunks.length === 1)
      row.resident_ms = await residentMs(gpu, samples >= 1e6 ? CLOCK_RISE_MS : 0);
  }
  return rows;
}

export async function timeStage(
  backends: OpenBackends,
  stage: Stage,
  ticks: number,
  signal?: AbortSignal,
): Promise<KernelTiming[]> {
  const contender = (backend: Backend): Contender => steppedContender(backend, stage, ticks);
  const rows = await timeEach(backends, { stage, samples: ticks }, contender, signal);
  const [row, gpu] = [rows.find(({ backend }) => backend === 'gpu'), backends.resident];
  if (row && gpu && stage === 'stepped') {
    const chunks = recordChunksOf(raceLoad(ticks).packed, VERDICT_WORDS, gpu.capacity);
    row.bytes_moved =
      WORD_BYTES * chunks.reduce((sum, one) => sum + one.words + one.reportWords, 0);
    await contender(gpu).call();
    if (chunks.length === 1)
      row.resident_ms = await residentMs(gpu, ticks >= 1e6 ? CLOCK_RISE_MS : 0);
  }
  return rows;
}

async function timeEach(
  backends: OpenBackends,
  task: JsTask,
  contender: (backend: Backend) => Contender,
  signal?: AbortSignal,
): Promise<KernelTiming[]> {
  const { samples } = task;
  const kernel = 'stage' in task ? task.stage : task.kernels.join('+');
  const opened = backends.opened.filter(({ resident }) =>
    // A module runs on `js` or on `gpu`.
    resident ? !resident.software || samples <= MOST_ON_SOFTWARE : kernel !== 'hopper',
  );
  const timings = await timeAll(
    [
      { call: () => backends.js.run(task) },
      ...opened.map(({ streaming, cold }) => ({ ...contender(streaming), cold })),
    ],
    signal,
  );
  return [{ backend: 'js' as const, threads: 1 }, ...opened].map(({ backend, threads }, i) => ({
    kernel,
    backend,
    threads,
    samples,
    ...timings[i],
  }));
}

/** Many launches in one submit, so that the round trip hardly counts. */
export async function residentMs(gpu: GpuBackend, warmUpMs = 0): Promise<number> {
  const reruns = gpu.software ? 1 : RERUNS;
  const warmAt = performance.now() + (gpu.software ? 0 : warmUpMs);
  const cold = (): boolean => performance.now() < warmAt;
  const [timing] = await timeAll([{ call: () => timed(() => gpu.rerun(reruns)), cold }]);
  return timing.median_ms / reruns;
}
