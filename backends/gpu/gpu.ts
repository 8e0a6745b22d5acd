import type { Batch, Finding, Kernel } from '../../kernels/kernel.js';
import { CapabilityError, type Backend } from '../backend.js';
import { chunksOf, type Capacity } from '../chunk.js';
import { Gatherer, WORD_BYTES } from '../layout.js';
import { describeAdapter, findAdapter, type Found } from './adapter.js';
import { compilePipelines, type Pipelines } from './pipelines.js';
import { Pool } from './pool.js';
import { probeAdapter } from './probe.js';
import { Workspace } from './workspace.js';

/** One chunk is packed while the other is on the GPU. */
const WORKSPACES = 2;

export interface GpuOptions {
  hardwareOnly?: boolean;
  /** The most that one submit may hold, in place of the device's limits. */
  capacity?: Capacity;
}

/** The GPU alone: a call that fails, rejects. `openBackend` adds the self-test and the fallback. */
export async function openGpu({ hardwareOnly, capacity }: GpuOptions = {}): Promise<GpuBackend> {
  const { software } = await probeAdapter();
  if (software && hardwareOnly) throw new CapabilityError('the only WebGPU adapter is software');
  const found = await findAdapter();
  const device = await found.adapter.requestDevice();
  try {
    const pipelines = await compilePipelines(device);
    return new GpuBackend(found, device, pipelines, capacity ?? capacityOf(device));
  } catch (error) {
    device.destroy();
    throw error;
  }
}

function capacityOf({ limits }: GPUDevice): Capacity {
  const bytes = Math.min(limits.maxBufferSize, limits.maxStorageBufferBindingSize);
  return { words: Math.floor(bytes / WORD_BYTES), pieces: limits.maxComputeWorkgroupsPerDimension };
}

export class GpuBackend implements Backend {
  readonly name = 'gpu';
  readonly device: string;
  readonly software: boolean;
  private readonly workspaces: Pool<Workspace>;
  private readonly calls = new Set<Promise<unknown>>();
  private dawn?: GPU;
  private closing?: Promise<void>;
  private loss?: string;

  constructor(
    { dawn, adapter }: Found,
    readonly gpuDevice: GPUDevice,
    pipelines: Pipelines,
    private readonly capacity: Capacity,
  ) {
    this.dawn = dawn;
    this.device = describeAdapter(adapter);
    this.software = adapter.info.isFallbackAdapter;
    this.workspaces = new Pool(
      Array.from({ length: WORKSPACES }, () => new Workspace(gpuDevice, pipelines, capacity)),
    );
    void gpuDevice.lost.then(({ message }) => (this.loss = message));
  }

  async judge(kernels: readonly Kernel[], batches: readonly Batch[]): Promise<Finding[][]> {
    if (this.closing) throw new Error('the GPU backend is closed');
    const call = this.judgeChunks(kernels, batches);
    this.calls.add(call);
    try {
      return await call;
    } catch (error) {
      if (this.loss === undefined) throw error;
      throw new Error(`the device was lost: ${this.loss}`, { cause: error });
    } finally {
      this.calls.delete(call);
    }
  }

  close(): Promise<void> {
    return (this.closing ??= Promise.allSettled(this.calls).then(async () => {
      this.gpuDevice.destroy();
      await this.gpuDevice.lost;
      this.dawn = undefined;
    }));
  }

  private async judgeChunks(
    kernels: readonly Kernel[],
    batches: readonly Batch[],
  ): Promise<Finding[][]> {
    const gatherer = new Gatherer(kernels, batches);
    const runs = [...chunksOf(kernels, batches, this.capacity)].map((chunk) =>
      this.workspaces.use((workspace) => workspace.judge(kernels, chunk, gatherer)),
    );
    // Even after a failure, so that `close` never destroys the device under a running chunk.
    await Promise.allSettled(runs);
    await Promise.all(runs);
    return gatherer.findings;
  }
}
