import type { Program } from '../../games/device.js';
import type { Records } from '../../games/records.js';
import type { PackedSegments } from '../../games/race/packed.js';
import type { Finding, Kernel } from '../../games/race/kernels/kernel.js';
import { batchFrom, type Samples } from '../../games/race/kernels/encoded-batch.js';
import type { Backend } from '../backend.js';
import { Calls } from '../calls.js';
import type { Capacity } from '../chunk.js';
import { tableWords, WORD_BYTES } from '../layout.js';
import { Pool } from '../pool.js';
import { judgeOn, replayOn, runRecords, type Device, type StagingOptions } from '../staging.js';
import { describeAdapter, openDevice } from './device.js';
import { Pipelines } from './pipelines.js';
import { mostWords, GpuStagingBuffer } from './staging.js';

/** One staging buffer is filled while the other is on the GPU. They are large, as each submit costs as much as copying a few megabytes. */
const DEFAULTS = { stagingBuffers: 2, stagingBytes: 1 << 24 };
/** A software adapter pays for every lane, even one with no sample. */
const LANES = { hardware: 128, software: 16 };

export interface GpuOptions extends StagingOptions {
  hardwareOnly?: boolean;
  /** The size of a workgroup. */
  lanes?: number;
  /** The most pieces in one dispatch, in place of the device's limit. */
  pieces?: number;
}

/** The GPU alone: a call that fails, rejects. `openBackend` adds the self-test and the fallback. */
export async function openGpu(options: GpuOptions = {}): Promise<GpuBackend> {
  const { adapter, device } = await openDevice(options.hardwareOnly);
  return new GpuBackend(adapter, device, options);
}

export class GpuBackend implements Backend {
  readonly name = 'gpu';
  readonly device: string;
  readonly software: boolean;
  private readonly calls = new Calls();
  private readonly current: Device<GpuStagingBuffer>;
  private closing?: Promise<void>;
  private loss?: string;

  constructor(
    adapter: GPUAdapter,
    readonly gpuDevice: GPUDevice,
    options: GpuOptions,
  ) {
    this.device = describeAdapter(adapter);
    this.software = adapter.info.isFallbackAdapter;
    const { lanes = this.software ? LANES.software : LANES.hardware } = options;
    this.current = deviceOf(gpuDevice, lanes, options);
    void gpuDevice.lost.then(({ message }) => (this.loss = message));
  }

  get capacity(): Capacity {
    return this.current.capacity;
  }

  async judge(kernels: readonly Kernel[], batches: readonly Samples[]): Promise<Finding[][]> {
    const findings = await this.call(() => judgeOn(this.current, kernels, batches));
    kernels.forEach((kernel, k) => {
      if (!kernel.failureOn || kernel.wgsl === undefined) return;
      findings.forEach((row, b) => (row[k] = kernel.failureOn!(batchFrom(batches[b])) ?? row[k]));
    });
    return findings;
  }

  replay(segments: PackedSegments): Promise<Int32Array> {
    return this.call(() => replayOn(this.current, segments));
  }

  run(program: Program, records: Records, width: number): Promise<Int32Array> {
    return this.call(() =>
      runRecords(this.current, records, width, (staging, chunk, read) =>
        staging.replay(chunk, read, program),
      ),
    );
  }

  /** Runs the last chunk again without uploading it, to time the kernels alone. */
  rerun(times: number): Promise<void> {
    return this.calls.track(this.current.stagingBuffers.use((staging) => staging.rerun(times)));
  }

  close(): Promise<void> {
    return (this.closing ??= this.calls.settled().then(async () => {
      this.gpuDevice.destroy();
      await this.gpuDevice.lost;
    }));
  }

  private async call<T>(work: () => Promise<T>): Promise<T> {
    if (this.closing) throw new Error('the GPU backend is closed');
    try {
      return await this.calls.track(work());
    } catch (error) {
      if (this.loss === undefined) throw error;
      throw new Error(`the device was lost: ${this.loss}`, { cause: error });
    }
  }
}

function deviceOf(device: GPUDevice, lanes: number, options: GpuOptions): Device<GpuStagingBuffer> {
  const { limits } = device;
  const { stagingBuffers, stagingBytes } = { ...DEFAULTS, ...options };
  const { pieces = limits.maxComputeWorkgroupsPerDimension } = options;
  const pipelines = new Pipelines(
    device,
    Math.min(lanes, limits.maxComputeInvocationsPerWorkgroup),
  );
  // A chunk's capacity does not count its headers, so leave room for them.
  const room = mostWords(device) - tableWords(0, pieces + 1024, 0);
  return {
    stagingBuffers: new Pool(
      Array.from({ length: stagingBuffers }, () => new GpuStagingBuffer(device, pipelines)),
    ),
    capacity: {
      words: Math.min(stagingBytes / WORD_BYTES, room),
      columns: Infinity,
      pieces,
      records: pieces * pipelines.lanes,
    },
    runs: (kernel) => pipelines.runs(kernel),
  };
}
