import { idleWait } from '#webgpu';
import type { Program } from '../../games/device.js';
import type { Chunk } from '../chunk.js';
import { pack, planeWords, reportWords, tableWords, WORD_BYTES } from '../layout.js';
import { copyRecords, type RecordChunk } from '../record-chunk.js';
import type { ReadReports, StagingBuffer } from '../staging.js';
import { checked } from './checked.js';
import { MAP, USAGE } from './flags.js';
import type { Pipelines } from './pipelines.js';

/** In words. */
interface Sizes {
  chunk: number;
  reports: number;
}

interface Buffers {
  holds: Sizes;
  /** Mapped between chunks, so that the next is decoded straight into memory that the GPU can read. */
  staging: GPUBuffer;
  chunk: GPUBuffer;
  reports: GPUBuffer;
  readback: GPUBuffer;
  bindGroup: GPUBindGroup;
}

function tableOf({ kernels, pieces, settingsWords }: Chunk): number {
  return tableWords(kernels.length, pieces.length, settingsWords);
}

function sizesOf(chunk: Chunk): Sizes {
  return {
    chunk: tableOf(chunk) + planeWords(chunk),
    reports: reportWords(chunk.kernels.length, chunk.pieces.length),
  };
}

/** How many bytes cross the bus for a chunk, both ways. */
export function bytesMoved(chunk: Chunk): number {
  const sizes = sizesOf(chunk);
  return (sizes.chunk + sizes.reports) * WORD_BYTES;
}

/** A staging buffer on the GPU. Its GPU buffers grow to fit, and are reused. */
export class GpuStagingBuffer implements StagingBuffer {
  private buffers?: Buffers;
  private passes = new Set<GPUComputePipeline>();
  /** How many workgroups judge the chunk that the GPU holds. */
  private resident?: number;

  constructor(
    private readonly device: GPUDevice,
    private readonly pipelines: Pipelines,
  ) {}

  async prepare(chunk: Chunk): Promise<void> {
    this.passes = await this.pipelines.for(chunk);
    await this.reserve(sizesOf(chunk));
  }

  fill(chunk: Chunk): number {
    const codeOf = this.pipelines.codeOf.bind(this.pipelines);
    const placement = { table: 0, planes: tableOf(chunk), codeOf };
    return this.write(sizesOf(chunk), (words) => pack(chunk, words, placement));
  }

  judge(chunk: Chunk): Promise<Int32Array> {
    return this.submit(sizesOf(chunk), chunk.pieces.length, (reports) => reports.slice());
  }

  /** With the race's shader, unless it is given a game's own. */
  async replay(chunk: RecordChunk, read: ReadReports, program?: Program): Promise<void> {
    const sizes = { chunk: chunk.words, reports: chunk.reportWords };
    this.passes = new Set([await this.pipelines.stepped(program)]);
    await this.reserve(sizes);
    this.write(sizes, (words) => copyRecords(chunk, words, 0));
    await this.submit(sizes, Math.ceil(chunk.count / this.pipelines.lanes), read);
  }

  /** Runs the kernels again, `times` over, on the chunk that the GPU still holds. */
  async rerun(times: number): Promise<void> {
    const workgroups = this.resident;
    if (!workgroups) throw new Error('the GPU holds no chunk');
    await checked(this.device, () => {
      const encoder = this.device.createCommandEncoder();
      for (let i = 0; i < times; i++) this.dispatch(encoder, workgroups);
      this.device.queue.submit([encoder.finish()]);
      return this.device.queue.onSubmittedWorkDone();
    });
  }

  private async reserve(needs: Sizes): Promise<void> {
    const holds = this.buffers?.holds ?? { chunk: 0, reports: 0 };
    if (needs.chunk <= holds.chunk && needs.reports <= holds.reports) return;
    this.discard();
    const larger = {
      chunk: this.grown(holds.chunk, needs.chunk),
      reports: this.grown(holds.reports, needs.reports),
    };
    this.buffers = await checked(this.device, () => this.allocate(larger));
  }

  private write<T>(sizes: Sizes, packInto: (words: Int32Array) => T): T {
    try {
      const { staging } = this.buffers!;
      const packed = packInto(new Int32Array(staging.getMappedRange(0, sizes.chunk * WORD_BYTES)));
      // Unmap at once: V8 counts mapped memory as its own, and collects garbage at 64 MB of it.
      staging.unmap();
      return packed;
    } catch (error) {
      this.discard();
      throw error;
    }
  }

  private async submit<T>(
    sizes: Sizes,
    workgroups: number,
    read: (reports: Int32Array) => T,
  ): Promise<T> {
    const { staging, readback, ...buffers } = this.buffers!;
    const reportBytes = sizes.reports * WORD_BYTES;
    try {
      const mapped = checked(
        this.device,
        () => {
          const encoder = this.device.createCommandEncoder();
          encoder.copyBufferToBuffer(staging, 0, buffers.chunk, 0, sizes.chunk * WORD_BYTES);
          this.dispatch(encoder, workgroups);
          encoder.copyBufferToBuffer(buffers.reports, 0, readback, 0, reportBytes);
          this.device.queue.submit([encoder.finish()]);
          return Promise.all([
            readback.mapAsync(MAP.read, 0, reportBytes),
            staging.mapAsync(MAP.write),
          ]);
        },
        ['validation'],
      );
      await idleWait(mapped);
      const result = read(new Int32Array(readback.getMappedRange(0, reportBytes)));
      readback.unmap();
      this.resident = workgroups;
      return result;
    } catch (error) {
      // Which of the buffers are still mapped is unknown.
      this.discard();
      throw error;
    }
  }

  private dispatch(encoder: GPUCommandEncoder, workgroups: number): void {
    const pass = encoder.beginComputePass();
    pass.setBindGroup(0, this.buffers!.bindGroup);
    for (const pipeline of this.passes) {
      pass.setPipeline(pipeline);
      pass.dispatchWorkgroups(workgroups);
    }
    pass.end();
  }

  private allocate(holds: Sizes): Buffers {
    const create = (words: number, usage: number, mappedAtCreation = false): GPUBuffer =>
      this.device.createBuffer({ size: words * WORD_BYTES, usage, mappedAtCreation });
    const staging = create(holds.chunk, USAGE.mapWrite | USAGE.copySource, true);
    const chunk = create(holds.chunk, USAGE.storage | USAGE.copyTarget);
    const reports = create(holds.reports, USAGE.storage | USAGE.copySource);
    const readback = create(holds.reports, USAGE.mapRead | USAGE.copyTarget);
    const bindGroup = this.device.createBindGroup({
      layout: this.pipelines.bindings,
      entries: [chunk, reports].map((buffer, binding) => ({ binding, resource: { buffer } })),
    });
    return { holds, staging, chunk, reports, readback, bindGroup };
  }

  /** Rounds up to a power of two, so that calls of slowly rising size seldom allocate. */
  private grown(had: number, needed: number): number {
    return Math.max(
      had,
      needed,
      Math.min(mostWords(this.device), 2 ** Math.ceil(Math.log2(needed))),
    );
  }

  private discard(): void {
    if (!this.buffers) return;
    const { staging, chunk, reports, readback } = this.buffers;
    this.buffers = this.resident = undefined;
    for (const buffer of [staging, chunk, reports, readback]) buffer.destroy();
  }
}

/** The largest buffer that a shader can be given. */
export function mostWords({ limits }: GPUDevice): number {
  return Math.floor(
    Math.min(limits.maxBufferSize, limits.maxStorageBufferBindingSize) / WORD_BYTES,
  );
}
