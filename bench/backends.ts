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
const ONE_BUFFER = { stagingBuffers: 1, stagingBytes: 320e6 };

export interface OpenedBackend {
  backend: Exclude<BackendChoice, 'js'>;
  threads: number;
  /** The backend as ordinary callers get it. */
  streaming: Backend;
  /** The GPU with one staging buffer, so that it is left holding a whole load. */
  resident?: GpuBackend;
  /** Whether the autotuner is still trying backends for such calls. */
  cold?: () => boolean;
}

/** Every way to run a kernel that this machine has, open at once. */
export class OpenBackends {
  readonly opened: OpenedBackend[] = [];
  readonly js = new Piscina<JsTask, Call>({
    filename: packageFile('dist', 'bench', 'js-worker.js'),
    minThreads: 1,
    maxThreads: 1,
    recordTiming: false,
    execArgv: [],
  });

  get resident(): GpuBackend | undefined {
    return this.opened.find(({ resident }) => resident)?.resident;
  }

  async open(health: readonly BackendHealth[]): Promise<void> {
    const works = (name: string): boolean =>
      health.some(({ backend, available }) => backend === name && available);

    for (const threads of works('simd') ? new Set([1, SIMD_THREADS]) : []) {
      this.opened.push({ backend: 'simd', threads, streaming: await openSimd({ threads }) });
    }
    if (works('gpu')) {
      const streaming = await openGpu();
      this.opened.push({
        backend: 'gpu',
        threads: 1,
        streaming,
        resident: await openGpu(ONE_BUFFER),
      });
    }
    // A figure for `auto` after a failure would be that of its fallback.
    const auto = await openAuto((warning) => {
      throw new Error(warning);
    }).catch(() => undefined);
    if (!auto) return;
    this.opened.push({
      backend: 'auto',
      threads: SIMD_THREADS,
      streaming: auto,
      cold: () => auto.exploring,
    });
    await auto.startAlternatives();
  }

  async close(): Promise<void> {
    await this.js.destroy();
    for (const { streaming, resident } of this.opened)
      await Promise.all([streaming.close(), resident?.close()]);
  }
}
