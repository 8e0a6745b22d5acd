import type { Batch, Finding, Kernel } from '../kernels/kernel.js';
import { CapabilityError, type Backend } from './backend.js';
import { reasonOf } from './reason.js';
import { selfTested } from './self-test.js';

export interface HybridParts {
  cpu: Backend;
  /** Called at most once. */
  openGpu: () => Promise<Backend>;
  /** A call that judges fewer samples stays on the CPU. */
  gpuFromSamples: number;
  warn: (message: string) => void;
}

/** A GPU for as long as it can be trusted, and the CPU for everything else. */
export class Hybrid implements Backend {
  private readonly used = new Set<Backend>();
  private readonly calls = new Set<Promise<unknown>>();
  private starting?: Promise<void>;
  private gpu?: Backend;

  constructor(private readonly parts: HybridParts) {}

  get name(): string {
    return this.running.map(({ name }) => name).join('+');
  }

  get device(): string {
    return this.running.map(({ device }) => device).join('; ');
  }

  get software(): boolean {
    return this.running.some(({ software }) => software);
  }

  /** In order of first use. Before any call, the one that stands ready. */
  private get running(): Backend[] {
    return this.used.size > 0 ? [...this.used] : [this.gpu ?? this.parts.cpu];
  }

  /** Rejects with a CapabilityError if there is no GPU. One that is there but fails is warned of. */
  startGpu(): Promise<void> {
    return (this.starting ??= this.parts
      .openGpu()
      .then(selfTested)
      .then(
        (gpu) => void (this.gpu = gpu),
        (error: unknown) => {
          if (error instanceof CapabilityError) throw error;
          this.warnOf(error);
        },
      ));
  }

  judge(kernels: readonly Kernel[], batches: readonly Batch[]): Promise<Finding[][]> {
    let samples = 0;
    for (const { length, lead } of batches) samples += length - lead;
    if (samples < this.parts.gpuFromSamples) return this.judgeOnCpu(kernels, batches);
    const call = this.judgeOnGpu(kernels, batches).finally(() => this.calls.delete(call));
    this.calls.add(call);
    return call;
  }

  async close(): Promise<void> {
    // A call after this must not open a device that nobody would close.
    this.starting ??= Promise.resolve();
    await Promise.allSettled([this.starting, ...this.calls]);
    const { gpu } = this;
    this.gpu = undefined;
    await gpu?.close();
    await this.parts.cpu.close();
  }

  private judgeOnCpu(kernels: readonly Kernel[], batches: readonly Batch[]): Promise<Finding[][]> {
    this.used.add(this.parts.cpu);
    return this.parts.cpu.judge(kernels, batches);
  }

  private async judgeOnGpu(
    kernels: readonly Kernel[],
    batches: readonly Batch[],
  ): Promise<Finding[][]> {
    // Having no GPU is no fault.
    await this.startGpu().catch(() => undefined);
    const { gpu } = this;
    if (!gpu) return this.judgeOnCpu(kernels, batches);
    try {
      const findings = await gpu.judge(kernels, batches);
      this.used.add(gpu);
      return findings;
    } catch (error) {
      // If the CPU refuses the call too, the call is at fault and the GPU is kept.
      const findings = await this.parts.cpu.judge(kernels, batches);
      if (this.gpu) {
        this.gpu = undefined;
        this.warnOf(error);
        await gpu.close();
      }
      this.used.add(this.parts.cpu);
      return findings;
    }
  }

  private warnOf(error: unknown): void {
    const { warn, cpu } = this.parts;
    warn(`the GPU failed (${reasonOf(error)}); continuing on ${cpu.name}, with the same results`);
  }
}
