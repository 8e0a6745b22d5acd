import type { Program } from '../games/device.js';
import type { Records } from '../games/records.js';
import type { PackedSegments } from '../games/race/packed.js';
import type { Finding, Kernel } from '../games/race/kernels/kernel.js';
import type { Samples } from '../games/race/kernels/encoded-batch.js';
import { CapabilityError, type Backend } from './backend.js';
import { Calls } from './calls.js';
import { reasonOf } from '../io/reason.js';

export interface FallbackParts {
  /** The device's name in a warning. */
  what: string;
  /** Called at most once. */
  open: () => Promise<Backend>;
  /** Used when the device is missing or has failed. Closing it twice must do no harm. */
  spare: Backend;
  warn: (message: string) => void;
}

/** Uses a device until it fails, and the spare backend from then on. */
export class Fallback implements Backend {
  private readonly used = new Set<Backend>();
  private readonly calls = new Calls();
  private starting?: Promise<void>;
  private preferred?: Backend;

  constructor(private readonly parts: FallbackParts) {}

  get name(): string {
    return namesOf(this.running);
  }

  get device(): string {
    return this.running.map(({ device }) => device).join('; ');
  }

  get software(): boolean {
    return this.running.some(({ software }) => software);
  }

  /** The backends that have run, in order of first use. Before any call, the one that would run. */
  private get running(): Backend[] {
    return this.used.size > 0 ? [...this.used] : [this.preferred ?? this.parts.spare];
  }

  /**
   * Returns whether the device works. Rejects with a CapabilityError if there is no device, and
   * warns if there is one that fails.
   */
  async start(): Promise<boolean> {
    await (this.starting ??= this.parts.open().then(
      (preferred) => void (this.preferred = preferred),
      (error: unknown) => {
        if (error instanceof CapabilityError) throw error;
        this.warnOf(error);
      },
    ));
    return this.preferred !== undefined;
  }

  judge(kernels: readonly Kernel[], batches: readonly Samples[]): Promise<Finding[][]> {
    return this.calls.track(this.attempt((backend) => backend.judge(kernels, batches)));
  }

  replay(segments: PackedSegments): Promise<Int32Array> {
    return this.calls.track(this.attempt((backend) => backend.replay(segments)));
  }

  run(program: Program, records: Records, width: number): Promise<Int32Array | undefined> {
    return this.calls.track(
      this.attempt(async (backend) => backend.run?.(program, records, width)),
    );
  }

  async close(): Promise<void> {
    // A call after this must not open a device that nobody would close.
    this.starting ??= Promise.resolve();
    await Promise.allSettled([this.starting, this.calls.settled()]);
    const { preferred } = this;
    this.preferred = undefined;
    await preferred?.close();
    await this.parts.spare.close();
  }

  private async attempt<T>(call: (backend: Backend) => Promise<T>): Promise<T> {
    // A missing device is not an error here: the spare takes the call.
    await this.start().catch(() => undefined);
    const { preferred } = this;
    const { spare } = this.parts;
    let failure: unknown;
    if (preferred) {
      try {
        const findings = await call(preferred);
        this.used.add(preferred);
        return findings;
      } catch (error) {
        failure = error;
      }
    }
    // If the spare refuses the call too, the call is at fault and the device is kept.
    const findings = await call(spare);
    if (preferred && this.preferred) {
      this.preferred = undefined;
      this.warnOf(failure);
      await preferred.close();
    }
    this.used.add(spare);
    return findings;
  }

  private warnOf(error: unknown): void {
    const { what, warn, spare } = this.parts;
    warn(`${what} failed (${reasonOf(error)}); continuing on ${spare.name}, with the same results`);
  }
}

/** Each name once, such as `simd+gpu`. */
export function namesOf(backends: Iterable<Backend>): string {
  return [...new Set([...backends].flatMap(({ name }) => name.split('+')))].join('+');
}
