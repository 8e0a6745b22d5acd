// Myrseth's experiment: how many of each client's samples to gather for one launch, against the size
// of a workgroup. Larger launches cost less a sample, and leave a cheat unseen for longer.
import type { Backend } from '../backends/backend.js';
import { openGpu } from '../backends/gpu/gpu.js';
import { KERNELS } from '../games/race/kernels/registry.js';
import { contenderOf } from './contender.js';
import { CLIENT_TICKS, type Workload } from './workload.js';
import { residentMs } from './sizes.js';
import { timeAll, type Timing } from './timing.js';

const SAMPLES_PER_CLIENT = [10, 40, 160, 640, CLIENT_TICKS];
const WORKGROUP_SIZES = [32, 64, 128, 256, 512];

export interface LaunchTiming extends Timing {
  clients: number;
  samples_per_client: number;
  /** Null for the rows of `simd` on one thread, which are there for comparison. */
  workgroup_size: number | null;
  resident_ms: number | null;
  /** The longest that a cheat goes unseen: the time to fly the samples, and then to judge them. */
  delay_s: number;
}

export async function timeLaunches(
  clients: number,
  simd: Backend | undefined,
  workload: Workload,
  signal?: AbortSignal,
): Promise<LaunchTiming[]> {
  const rows: LaunchTiming[] = [];
  async function sweep(
    backend: Backend,
    lanes: number | null,
    resident?: () => Promise<number>,
  ): Promise<void> {
    for (const ticks of SAMPLES_PER_CLIENT) {
      const load = workload.starts(clients, ticks);
      const job = { workload, kernels: [KERNELS.thrust], load };
      const [timing] = await timeAll([contenderOf(backend, job)], signal);
      rows.push({
        clients,
        samples_per_client: ticks,
        workgroup_size: lanes,
        ...timing,
        resident_ms: (await resident?.()) ?? null,
        delay_s: ticks / load[0].limits.tickRate + timing.median_ms / 1000,
      });
    }
  }

  for (const lanes of WORKGROUP_SIZES) {
    // One staging buffer that holds it all, so that a call is one launch.
    const gpu = await openGpu({ lanes, stagingBuffers: 1, stagingBytes: Infinity });
    try {
      if (lanes > gpu.gpuDevice.limits.maxComputeInvocationsPerWorkgroup) break;
      await sweep(gpu, lanes, () => residentMs(gpu));
    } finally {
      await gpu.close();
    }
  }
  if (simd) await sweep(simd, null);
  return rows;
}
