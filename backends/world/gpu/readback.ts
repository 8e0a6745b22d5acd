import { MAP, USAGE } from '../../gpu/flags.js';
import { idleWait } from '../../gpu/idle-wait.js';
import { WORD_BYTES } from '../../layout.js';
import type { Program } from './program.js';

/** Copying this much takes less time than a second trip to the GPU would. */
const SMALL_BYTES = 1 << 17;

type Span = [buffer: GPUBuffer, offsetBytes: number, bytes: number];

/** Brings buffers to the host. Small ones come along with the work that changes them. */
export class Readback {
  private readonly copies = new Map<GPUBuffer, Int32Array>();
  private landing?: GPUBuffer;

  constructor(private readonly program: Program) {}

  /** Submits what `encode` returns, waits for it, and keeps those of `wanted` that are small. */
  async after(encode: () => GPUCommandEncoder, wanted: readonly GPUBuffer[]): Promise<void> {
    this.copies.clear();
    const small = wanted.filter(({ size }) => size <= SMALL_BYTES);
    const spans = small.map((buffer): Span => [buffer, 0, buffer.size]);
    (await this.fetch(encode, spans)).forEach((words, i) => this.copies.set(small[i], words));
  }

  forget(buffer: GPUBuffer): void {
    this.copies.delete(buffer);
  }

  /** `first` and `count` are in words. */
  async read(buffer: GPUBuffer, first: number, count: number): Promise<Int32Array> {
    if (count === 0) return new Int32Array(0);
    const copy = this.copies.get(buffer);
    if (copy) return copy.slice(first, first + count);
    const span: Span = [buffer, first * WORD_BYTES, count * WORD_BYTES];
    return (await this.fetch(() => this.program.device.createCommandEncoder(), [span]))[0];
  }

  destroy(): void {
    this.copies.clear();
    this.landing?.destroy();
    this.landing = undefined;
  }

  private async fetch(encode: () => GPUCommandEncoder, spans: Span[]): Promise<Int32Array[]> {
    const { device } = this.program;
    let size = 0;
    const starts = spans.map(([, , bytes]) => (size += bytes) - bytes);
    const mapped = this.program.checked(() => {
      if (!this.landing || this.landing.size < size) {
        this.landing?.destroy();
        this.landing = device.createBuffer({ size, usage: USAGE.mapRead | USAGE.copyTarget });
      }
      const encoder = encode();
      for (const [i, [buffer, offset, bytes]] of spans.entries())
        encoder.copyBufferToBuffer(buffer, offset, this.landing, starts[i], bytes);
      device.queue.submit([encoder.finish()]);
      return this.landing.mapAsync(MAP.read, 0, size);
    });
    try {
      await idleWait(mapped);
    } catch (error) {
      // Whether it is mapped is unknown.
      this.destroy();
      throw error;
    }
    const landed = this.landing!.getMappedRange(0, size);
    const words = spans.map(([, , bytes], i) =>
      new Int32Array(landed, starts[i], bytes / WORD_BYTES).slice(),
    );
    this.landing!.unmap();
    return words;
  }
}
