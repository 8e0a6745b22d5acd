import { Piscina } from 'piscina';
import type { Backend, BackendChoice } from '../backends/backend.js';
import type { BackendHealth } from '../backends/diagnose.js';
import { openGpu, type GpuBackend } from '../backends/gpu/gpu.js';
import { openAuto, SIMD_THREADS } from '../backends/open.js';
import { packageFile } from '../io/package-file.js';
import { openSimd } from '../backends/simd/simd.js';
import type { JsTask } from './js-worker.js';
import type { Call } from './timing.js';

/** Enough for every plane of the largest load that is timed resident. */
const ONE_TRAY = { stagingBuffers: 1, stagingBytes: 320e6 };

export interface Entrant {
  backend: Exclude<BackendChoice, 'js'>;
  threads: number;
  /** As every caller gets it. */
  streaming: Backend;
  /** With one tray, so that the GPU is left holding a whole load. */
  resident?: GpuBackend;
  /** Whether it has yet to settle on how to run such calls. */
  cold?: () => boolean;
}

/** Every way to run a kernel that this machine has, open at once. */
export class OpenBackends {
  readonly entrants: Entrant[] = [];
  readonly js = new Piscina<JsTask, Call>({
    filename: packageFile('dist', 'bench', 'js-worker.js'),
    minThreads: 1,
    maxThreads: 1,
    recordTiming: false,
    execArgv: [],
  });

  async open(health: readonly BackendHealth[]): Promise<void> {
    const works = (name: string): boolean =>
      health.some(({ backend, available }) => backend === name && available);

    for (const threads of works('simd') ? new Set([1, SIMD_THREADS]) : []) {
      this.entrants.push({ backend: 'simd', threads, streaming: await openSimd({ threads }) });
    }
    if (works('gpu')) {
      const streaming = await openGpu();
      this.entrants.push({
        backend: 'gpu',
        threads: 1,
        streaming,
        resident: await openGpu(ONE_TRAY),
      });
    }
    // A figure for `auto` after a failure would be that of its fallback.
    const auto = await openAuto((warning) => {
      throw new Error(warning);
    }).catch(() => undefined);
    if (!auto) return;
    this.entrants.push({
      backend: 'auto',
      threads: SIMD_THREADS,
      streaming: auto,
      cold: () => auto.exploring,
    });
    await auto.admit();
  }

  async close(): Promise<void> {
    await this.js.destroy();
    for (const { streaming, resident } of this.entrants)
      await Promise.all([streaming.close(), resident?.close()]);
  }
}
