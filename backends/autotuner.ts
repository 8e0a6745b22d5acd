// The fastest backend depends on the machine, the kernels and the shape of a call. All backends
// give the same bits, so the autotuner can time real calls on each without changing any result.
import type { PackedSegments } from '../games/race/packed.js';
import type { Finding, Kernel } from '../games/race/kernels/kernel.js';
import { judgedIn, type Samples } from '../games/race/kernels/encoded-batch.js';
import type { Backend } from './backend.js';
import { namesOf } from './fallback.js';
import { Timings } from './timings.js';

/** A smaller call finishes on one thread before another thread or a GPU could answer. */
export const MIN_TUNED_SAMPLES = 4096;
/** An estimate for one kernel. It only decides when the alternatives are started. */
const GUESSED_MS_PER_SAMPLE = 5e-6;

/** No kernel can have this name. */
const REPLAY_FROM_INPUTS = 'replay from inputs';

/** Of a call: its kernels, and how much they judge. */
interface Shape {
  names: readonly string[];
  samples: number;
  batches: number;
}

export interface Alternative {
  backend: Backend & { start(): Promise<boolean> };
  /** Roughly how long it takes to start. It is not started until large calls have taken as long. */
  startMs: number;
}

export class Autotuner implements Backend {
  /** Whether the last call was a trial, and not yet sent to the fastest backend. */
  exploring = false;
  private readonly started: Backend[];
  private readonly used = new Set<Backend>();
  private readonly timings = new Map<string, Timings>();
  private unstarted: readonly Alternative[];
  private spentMs = 0;
  private running = 0;

  constructor(
    private readonly base: Backend,
    private readonly alternatives: readonly Alternative[],
    private readonly now: () => number = () => performance.now(),
  ) {
    this.started = [base];
    this.unstarted = alternatives;
  }

  get name(): string {
    return namesOf(this.used.size > 0 ? this.used : [this.base]);
  }

  get device(): string {
    return this.started.map(({ device }) => device).join('; ');
  }

  /** Starts each alternative that takes no more than `worthMs` to start. */
  async startAlternatives(worthMs = Infinity): Promise<void> {
    const due = this.unstarted.filter(({ startMs }) => startMs <= worthMs);
    this.unstarted = this.unstarted.filter((alternative) => !due.includes(alternative));
    for (const { backend } of due) {
      if (await backend.start().catch(() => false)) this.started.push(backend);
    }
  }

  judge(kernels: readonly Kernel[], batches: readonly Samples[]): Promise<Finding[][]> {
    const names = kernels.map(({ name }) => name);
    const shape = { names, samples: judgedIn(batches), batches: batches.length };
    return this.route(shape, (backend) => backend.judge(kernels, batches));
  }

  replay(segments: PackedSegments): Promise<Int32Array> {
    const { ticks, starts } = segments;
    const shape = { names: [REPLAY_FROM_INPUTS], samples: ticks, batches: starts.length };
    return this.route(shape, (backend) => backend.replay(segments));
  }

  async close(): Promise<void> {
    for (const { backend } of this.alternatives) await backend.close();
    await this.base.close();
  }

  private route<T>(shape: Shape, call: (backend: Backend) => Promise<T>): Promise<T> {
    if (shape.samples >= MIN_TUNED_SAMPLES) return this.timed(shape, call);
    this.exploring = false;
    this.used.add(this.base);
    return call(this.base);
  }

  private async timed<T>(shape: Shape, call: (backend: Backend) => Promise<T>): Promise<T> {
    const { names, samples } = shape;
    const worthMs = this.spentMs + samples * names.length * GUESSED_MS_PER_SAMPLE;
    if (this.unstarted.some(({ startMs }) => startMs <= worthMs))
      await this.startAlternatives(worthMs);
    const timings = this.timingsFor(shape);
    // The base goes last, so that a single large call uses the backend that was started for it.
    const { backend, trial } = timings.pick([...this.started.slice(1), this.base]);
    this.exploring = trial;
    const alone = this.running++ === 0;
    const startMs = this.now();
    const findings = await call(backend).finally(() => this.running--);
    const tookMs = this.now() - startMs;
    this.used.add(backend);
    // A call that shared the machine with another says nothing about its backend.
    if (alone && this.running === 0) {
      this.spentMs += tookMs;
      timings.record(backend, tookMs, samples);
    }
    return findings;
  }

  /** Calls share timings if they have the same kernels and about the same size and shape. */
  private timingsFor({ names, samples, batches }: Shape): Timings {
    const kind = [
      Math.round(2 * Math.log2(samples)),
      Math.round(Math.log2(samples / batches) / 2),
      ...names,
    ].join();
    let timings = this.timings.get(kind);
    if (!timings) this.timings.set(kind, (timings = new Timings()));
    return timings;
  }
}
