// Judges recordings on a backend, which reads their planes straight into its own memory.
import type { Backend } from '../backends/backend.js';
import { CLEAN, type Finding, type Kernel, type KernelName } from '../kernels/kernel.js';
import { KERNELS } from '../kernels/registry.js';
import { batchFrom, type Source } from '../kernels/source.js';
import { peakThrusts, stridesOf, thrust, thrustAt } from '../kernels/thrust.js';
import { FINE_METRE, METRE } from '../physics/fixed.js';
import { gravityOf, RangesError, trackLimits, type Limits } from '../physics/limits.js';
import { scale, ZERO } from '../physics/vector.js';
import { InputError } from '../trace/input.js';
import { Recording } from '../trace/recording/reader.js';
import type { Checked } from './checked.js';
import { Gauge } from './gauge.js';
import { Profile } from './profile.js';
import { judgementOf, rounded, type Measurement, type Violation } from './result.js';
import type { CheckLimits } from './rules.js';

/** The most samples that are ever in memory for one recording. */
const WINDOW_SAMPLES = 1 << 15;

export interface RecordingOptions extends CheckLimits {
  /** Of the kernels that a recording allows, the ones to judge by. */
  kernels?: readonly KernelName[];
}

/** A stretch of a recording. `first` is the tick of its index 0. */
interface Window {
  first: number;
  source: Source;
}

/** One recording, and how it is to be judged. Close it when done. */
export class Trial {
  readonly recording: Recording;
  readonly windows: Window[] = [];
  /** Those whose findings count. */
  readonly judges: Kernel[];
  /** Those to run: `thrust` comes first in any case, since it gives the peaks. */
  readonly kernels: Kernel[];
  private readonly limits: Limits;
  private readonly ownRules: boolean;

  constructor(
    path: string,
    private readonly options: RecordingOptions,
  ) {
    const recording = (this.recording = new Recording(path));
    try {
      const { maxAccel, gravity, tolerance } = options;
      this.ownRules = [maxAccel, gravity, tolerance].every((given) => given === undefined);
      this.limits = this.ownRules ? recording.footer.limits : this.changedLimits();
      this.judges = this.chosenKernels();
    } catch (error) {
      recording.close();
      throw error;
    }
    this.kernels = [...new Set([thrust, ...this.judges])];
    const { samples } = recording.footer;
    for (let from = 1; from < samples; from += WINDOW_SAMPLES) {
      const first = Math.max(0, from - thrust.history(this.limits));
      const to = Math.min(samples, from + WINDOW_SAMPLES);
      this.windows.push({ first, source: recording.source(first, to, from - first, this.limits) });
    }
  }

  /** `findings[window][kernel]` */
  conclude(findings: readonly Finding[][], profiled: boolean): Checked {
    const { id, samples } = this.recording.footer;
    const profile = profiled ? new Profile() : undefined;
    const peaks = this.peaks(findings, profile);
    const accel: Measurement = {
      peaks,
      needs: Math.max(...peaks),
      limit: this.options.maxAccel ?? rounded(this.inSI(this.limits.engine), 3),
      violation: this.firstViolation(findings),
    };
    const seconds = (samples - 1) / this.limits.tickRate;
    const names = this.judges.map(({ name }) => name).join(' and ');
    return {
      tracks: [{ id, judgement: judgementOf(samples, seconds, accel, this.speed()), profile }],
      assumptions: [
        this.ownRules
          ? `a recording is held to the rules that it was flown under, by ${names}`
          : 'with limits of your own, a recording is judged from its positions alone, by thrust',
      ],
      warnings: [],
    };
  }

  private firstViolation(findings: readonly Finding[][]): Violation | undefined {
    for (const [w, { first, source }] of this.windows.entries()) {
      const [found] = this.judges
        .map((kernel) => ({ kernel, index: findings[w][this.kernels.indexOf(kernel)].firstBad }))
        .filter(({ index }) => index !== CLEAN)
        .sort((a, b) => a.index - b.index);
      if (!found) continue;
      const tick = first + found.index;
      const from = Math.max(0, tick - thrust.history(this.limits));
      // Damage would read as cheating, so here, and only here, it is worth the time to look for it.
      const batch = { ...this.recording.read(from, tick + 1), limits: source.limits };
      return {
        kernel: found.kernel.name,
        seconds: tick / this.limits.tickRate,
        detail: found.kernel.explain(batch, tick - from),
      };
    }
    return undefined;
  }

  private peaks(findings: readonly Finding[][], profile?: Profile): number[] {
    const { limits } = this;
    const strides = stridesOf(limits);
    const peaks = strides.map(({ ticks }): number =>
      this.recording.footer.samples > 2 * ticks ? 0 : -1,
    );
    this.windows.forEach(({ first, source }, w) => {
      const found = peakThrusts(findings[w][0], limits);
      const batch = profile || found.includes(undefined) ? batchFrom(source) : undefined;
      strides.forEach((stride, s) => {
        if (peaks[s] < 0) return;
        peaks[s] = Math.max(peaks[s], found[s] ?? 0);
        if (!batch || (!profile && found[s] !== undefined)) return;
        for (let i = Math.max(batch.lead, 2 * stride.ticks); i < batch.length; i++) {
          const accel = thrustAt(batch, i, stride, profile ? 0 : peaks[s]);
          profile?.add((first + i) / limits.tickRate, s, accel);
          if (found[s] === undefined && accel > peaks[s]) peaks[s] = accel;
        }
      });
    });
    return peaks;
  }

  /** No kernel measures it, so it costs a pass of its own, and is left out unless it has a limit. */
  private speed(): Measurement | undefined {
    const { maxSpeed } = this.options;
    if (maxSpeed === undefined) return undefined;
    const { tolerance, tickRate } = this.limits;
    const gauge = new Gauge({ maxSpeed, tolerance: (tolerance + 1) / METRE }, ZERO);
    for (const { first, batch } of this.recording.blocks()) {
      const { px, py, pz } = batch.planes;
      for (let i = 0; i < batch.length; i++)
        gauge.add((first + i) / tickRate, px[i] / METRE, py[i] / METRE, pz[i] / METRE);
    }
    return gauge.speed;
  }

  private chosenKernels(): Kernel[] {
    if (!this.ownRules) return [thrust];
    const { path, footer } = this.recording;
    const { kernels: wanted } = this.options;
    // Whatever `reach` finds, `replay` finds too.
    const names = footer.kernels.filter(
      (name) => wanted?.includes(name) ?? (name !== 'reach' || !footer.kernels.includes('replay')),
    );
    if (names.length > 0) return names.map((name) => KERNELS[name]);
    throw new InputError(
      { source: path },
      `only these kernels can judge this recording: ${footer.kernels.join(', ')}`,
    );
  }

  private changedLimits(): Limits {
    const { path, footer } = this.recording;
    const own = footer.limits;
    const {
      maxAccel = this.inSI(own.engine),
      gravity = scale(gravityOf(own), this.inSI(1)),
      tolerance = own.tolerance / METRE,
    } = this.options;
    try {
      const world = { tickRate: own.tickRate, gravity, bounds: ZERO, drag: 0 };
      const { engine, gravityX, gravityY, gravityZ } = trackLimits(world, maxAccel, tolerance);
      const changed = { engine, gravityX, gravityY, gravityZ };
      return { ...own, ...changed, tolerance: Math.ceil(tolerance * METRE) };
    } catch (error) {
      throw error instanceof RangesError ? new InputError({ source: path }, error.message) : error;
    }
  }

  private inSI(acceleration: number): number {
    return (acceleration * this.recording.footer.limits.tickRate ** 2) / FINE_METRE;
  }
}

/** The trials must share their kernels. Gives `findings[trial][window][kernel]`. */
export async function judgeTrials(backend: Backend, trials: Trial[]): Promise<Finding[][][]> {
  const sources = trials.flatMap(({ windows }) => windows.map(({ source }) => source));
  const findings = await backend.judge(trials[0].kernels, sources);
  return trials.map(({ windows }) => findings.splice(0, windows.length));
}
