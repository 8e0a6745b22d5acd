// Which backend is fastest depends on the machine, the kernels and the shape of a call. They all
// give the same bits, so real calls can be dealt out among them and timed, at no risk to a result.
import type { Finding, Kernel } from '../games/race/kernels/kernel.js';
import { judgedIn, type Samples } from '../games/race/kernels/source.js';
import type { Backend } from './backend.js';
import { namesOf } from './fallback.js';
import { Timings } from './timings.js';

/** A smaller call is over on one thread before another thread or a GPU could answer. */
export const LEAST_RACED_SAMPLES = 4096;
/** For one kernel, before anything is measured. It only decides when challengers are started. */
const GUESSED_MS_PER_SAMPLE = 5e-6;

export interface Challenger {
  backend: Backend & { start(): Promise<boolean> };
  /** About what it takes to start. It is not started until raced calls have taken as long. */
  startMs: number;
}

export class Autotuner implements Backend {
  /** Whether the last raced call was a trial, and so not yet the race's choice. */
  exploring = false;
  private readonly entrants: Backend[];
  private readonly used = new Set<Backend>();
  private readonly standings = new Map<string, Timings<Backend>>();
  private waiting: readonly Challenger[];
  private spentMs = 0;
  private running = 0;

  constructor(
    private readonly base: Backend,
    private readonly challengers: readonly Challenger[],
    private readonly now: () => number = () => performance.now(),
  ) {
    this.entrants = [base];
    this.waiting = challengers;
  }

  get name(): string {
    return namesOf(this.used.size > 0 ? this.used : [this.base]);
  }

  get device(): string {
    return this.entrants.map(({ device }) => device).join('; ');
  }

  /** Starts each challenger whose start would take no more than `worthMs`. */
  async admit(worthMs = Infinity): Promise<void> {
    const due = this.waiting.filter(({ startMs }) => startMs <= worthMs);
    this.waiting = this.waiting.filter((challenger) => !due.includes(challenger));
    for (const { backend } of due) {
      if (await backend.start().catch(() => false)) this.entrants.push(backend);
    }
  }

  judge(kernels: readonly Kernel[], batches: readonly Samples[]): Promise<Finding[][]> {
    const samples = judgedIn(batches);
    if (samples >= LEAST_RACED_SAMPLES) return this.race(kernels, batches, samples);
    this.used.add(this.base);
    return this.base.judge(kernels, batches);
  }

  async close(): Promise<void> {
    for (const { backend } of this.challengers) await backend.close();
    await this.base.close();
  }

  private async race(
    kernels: readonly Kernel[],
    batches: readonly Samples[],
    samples: number,
  ): Promise<Finding[][]> {
    const worthMs = this.spentMs + samples * kernels.length * GUESSED_MS_PER_SAMPLE;
    if (this.waiting.some(({ startMs }) => startMs <= worthMs)) await this.admit(worthMs);
    const standings = this.standingsFor(kernels, samples, batches.length);
    // Challengers first, so that a single large call gets what was started for it.
    const { entrant: backend, trial } = standings.pick([...this.entrants.slice(1), this.base]);
    this.exploring = trial;
    const alone = this.running++ === 0;
    const startMs = this.now();
    const findings = await backend.judge(kernels, batches).finally(() => this.running--);
    const tookMs = this.now() - startMs;
    this.used.add(backend);
    // A call that shared the machine with another says nothing about its backend.
    if (alone && this.running === 0) {
      this.spentMs += tookMs;
      standings.record(backend, tookMs, samples);
    }
    return findings;
  }

  /** Calls are of a kind if they have the same kernels and about the same size and shape. */
  private standingsFor(
    kernels: readonly Kernel[],
    samples: number,
    batches: number,
  ): Timings<Backend> {
    const kind = [
      Math.round(2 * Math.log2(samples)),
      Math.round(Math.log2(samples / batches) / 2),
      ...kernels.map(({ name }) => name),
    ].join();
    let standings = this.standings.get(kind);
    if (!standings) this.standings.set(kind, (standings = new Timings()));
    return standings;
  }
}
