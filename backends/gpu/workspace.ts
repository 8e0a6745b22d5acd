import type { Kernel, KernelName } from '../../kernels/kernel.js';
import type { Capacity, Chunk } from '../chunk.js';
import { pack, reportWords, WORD_BYTES, type Gatherer } from '../layout.js';
import { checked } from './checked.js';
import type { Pipelines } from './pipelines.js';

// The values of GPUBufferUsage and GPUMapMode, which Node does not have as globals.
const USAGE = { mapRead: 0x1, mapWrite: 0x2, copySource: 0x4, copyTarget: 0x8, storage: 0x80 };
const MAP = { read: 0x1, write: 0x2 };

interface Buffers {
  holds: Capacity;
  /** Mapped between chunks, so that the next is packed straight into memory that the GPU can read. */
  staging: GPUBuffer;
  chunk: GPUBuffer;
  reports: GPUBuffer;
  readback: GPUBuffer;
  bindGroup: GPUBindGroup;
}

/** Buffers for one chunk at a time. They grow to fit, and are used again. */
export class Workspace {
  private buffers?: Buffers;

  constructor(
    private readonly device: GPUDevice,
    private readonly pipelines: Pipelines,
    private readonly capacity: Capacity,
  ) {}

  async judge(kernels: readonly Kernel[], chunk: Chunk, gatherer: Gatherer): Promise<void> {
    const reportBytes = reportWords(chunk.pieces.length) * WORD_BYTES;
    try {
      const buffers = await this.buffersFor(chunk);
      const { staging, readback } = buffers;
      const stamp = pack(
        chunk,
        new Int32Array(staging.getMappedRange(0, chunk.words * WORD_BYTES)),
      );
      await checked(this.device, () => {
        staging.unmap();
        this.device.queue.submit([this.encode(kernels, chunk, buffers)]);
        return Promise.all([
          readback.mapAsync(MAP.read, 0, reportBytes),
          staging.mapAsync(MAP.write),
        ]);
      });
      gatherer.add(chunk, new Int32Array(readback.getMappedRange(0, reportBytes)), stamp);
      readback.unmap();
    } catch (error) {
      // Which of them are still mapped is unknown.
      this.discard();
      throw error;
    }
  }

  private encode(kernels: readonly Kernel[], chunk: Chunk, buffers: Buffers): GPUCommandBuffer {
    const pieces = chunk.pieces.length;
    const encoder = this.device.createCommandEncoder();
    encoder.copyBufferToBuffer(buffers.staging, 0, buffers.chunk, 0, chunk.words * WORD_BYTES);
    const pass = encoder.beginComputePass();
    pass.setBindGroup(0, buffers.bindGroup);
    for (const { name } of kernels) {
      pass.setPipeline(this.pipelines.byKernel[name as KernelName]);
      pass.dispatchWorkgroups(pieces);
    }
    pass.end();
    encoder.copyBufferToBuffer(
      buffers.reports,
      0,
      buffers.readback,
      0,
      reportWords(pieces) * WORD_BYTES,
    );
    return encoder.finish();
  }

  private async buffersFor({ words, pieces }: Chunk): Promise<Buffers> {
    const holds = this.buffers?.holds ?? { words: 0, pieces: 0 };
    if (this.buffers && words <= holds.words && pieces.length <= holds.pieces) return this.buffers;
    this.discard();
    const larger = {
      words: grown(holds.words, words, this.capacity.words),
      pieces: grown(holds.pieces, pieces.length, this.capacity.pieces),
    };
    return (this.buffers = await checked(this.device, () => this.allocate(larger)));
  }

  private allocate(holds: Capacity): Buffers {
    const create = (words: number, usage: number, mappedAtCreation = false): GPUBuffer =>
      this.device.createBuffer({ size: words * WORD_BYTES, usage, mappedAtCreation });
    const staging = create(holds.words, USAGE.mapWrite | USAGE.copySource, true);
    const chunk = create(holds.words, USAGE.storage | USAGE.copyTarget);
    const reports = create(reportWords(holds.pieces), USAGE.storage | USAGE.copySource);
    const readback = create(reportWords(holds.pieces), USAGE.mapRead | USAGE.copyTarget);
    const bindGroup = this.device.createBindGroup({
      layout: this.pipelines.bindings,
      entries: [chunk, reports].map((buffer, binding) => ({ binding, resource: { buffer } })),
    });
    return { holds, staging, chunk, reports, readback, bindGroup };
  }

  private discard(): void {
    if (!this.buffers) return;
    const { staging, chunk, reports, readback } = this.buffers;
    this.buffers = undefined;
    for (const buffer of [staging, chunk, reports, readback]) buffer.destroy();
  }
}

/** Up to the next power of two, so that calls of slowly rising size seldom allocate. */
function grown(had: number, needed: number, most: number): number {
  return Math.max(had, needed, Math.min(most, 2 ** Math.ceil(Math.log2(needed))));
}
