// Judges recordings on a backend, which reads their planes straight into its own memory.
import { setImmediate } from 'node:timers/promises';
import type { Backend } from '../../backends/backend.js';
import {
  CLEAN,
  type Batch,
  type Finding,
  type Kernel,
  type KernelName,
} from '../../games/race/kernels/kernel.js';
import { KERNELS } from '../../games/race/kernels/registry.js';
import { batchFrom } from '../../games/race/kernels/encoded-batch.js';
import { peakThrusts, stridesOf, thrust, thrustAt } from '../../games/race/kernels/thrust.js';
import { FINE_METRE, METRE } from '../../games/race/physics/fixed.js';
import {
  gravityOf,
  RangesError,
  trackLimits,
  type Limits,
} from '../../games/race/physics/limits.js';
import { scale, ZERO } from '../../games/race/physics/vector.js';
import { InputError } from '../../io/input-error.js';
import { Recording } from '../recording/reader.js';
import type { CheckedTrack } from './checked.js';
import { Gauge } from './gauge.js';
import { Profile } from './profile.js';
import { judgementOf, rounded, type Measurement } from './result.js';
import { verticalOf, type CheckLimits } from './rules.js';
import { judgeTicks } from './ticks.js';
import { Violations } from './violations.js';
import { windowsOf, wordsHeldBy, type Window } from './windows.js';

/** A call to the backend is made once its windows hold this much. */
const CALL_WORDS = 1 << 19;
/** Bad samples this close together are one violation. */
const STRETCH_S = 0.25;

export interface RecordingOptions extends CheckLimits {
  /** Of the kernels that a recording allows, the ones to judge by. */
  kernels?: readonly KernelName[];
}

/** `index` is in a window. With no `detail`, the kernel explains it. */
interface BadSample {
  kernel: Kernel;
  index: number;
  detail?: string;
}

function earlier(a?: BadSample, b?: BadSample): BadSample | undefined {
  return b && b.index < (a?.index ?? Infinity) ? b : a;
}

/** One recording, and how it is to be judged. Close it when done. */
export class RecordingCheck {
  readonly recording: Recording;
  /** The kernels whose findings count. */
  readonly judgingKernels: Kernel[];
  /** The kernels to run: `thrust` comes first in any case, since it gives the peaks. */
  readonly kernels: Kernel[];
  private readonly limits: Limits;
  private readonly ownRules: boolean;
  /** For each stride, or -1 where the recording is too short for it. */
  private readonly peaks: number[];
  private closePeak = -1;
  private readonly profile?: Profile;
  private readonly violations = new Violations();
  /** Kept until `conclude`, since the other recordings of a call go on. */
  private damage?: InputError;
  private lastTickJudged = 0;

  constructor(
    path: string,
    private readonly options: RecordingOptions,
    profiled: boolean,
  ) {
    const recording = (this.recording = new Recording(path));
    try {
      const { maxAccel, gravity, tolerance } = options;
      this.ownRules = [maxAccel, gravity, tolerance].every((given) => given === undefined);
      this.limits = this.ownRules ? recording.footer.limits : this.changedLimits();
      this.judgingKernels = this.chosenKernels();
    } catch (error) {
      recording.close();
      throw error;
    }
    this.kernels = [...new Set([thrust, ...this.judgingKernels])];
    const { samples } = recording.footer;
    this.peaks = stridesOf(this.limits).map(({ ticks }) => (samples > 2 * ticks ? 0 : -1));
    this.profile = profiled ? new Profile() : undefined;
  }

  /** Whether every window has been judged, or damage was found. */
  get finished(): boolean {
    return this.damage !== undefined || this.lastTickJudged === this.recording.footer.samples - 1;
  }

  *windows(): Generator<Window, void> {
    try {
      yield* windowsOf(this.recording, this.limits);
    } catch (error) {
      this.keepDamage(error);
    }
  }

  /** Each window in turn, with a finding for each of `kernels`. */
  addFindings(window: Window, findings: readonly Finding[]): void {
    try {
      this.measure(window, findings[0]);
      const found = this.firstBadIn(findings);
      const jump = this.measureTicks(window, found !== undefined);
      const first = earlier(found, jump);
      if (first) this.listViolations(window, first);
      this.lastTickJudged = window.first + window.samples.length - 1;
    } catch (error) {
      this.keepDamage(error);
    }
  }

  /** Throws an InputError if the recording is damaged. */
  conclude(): CheckedTrack {
    if (this.damage) throw this.damage;
    const { id, samples, hull } = this.recording.footer;
    const { peaks, closePeak, profile } = this;
    const accel: Measurement = {
      peaks,
      closePeak,
      needs: Math.max(...peaks, closePeak),
      limit: this.options.maxAccel ?? rounded(this.inSI(this.limits.engine), 3),
      violations: this.violations.all,
    };
    const seconds = (samples - 1) / this.limits.tickRate;
    const judgement = judgementOf({ samples, seconds, excused: 0, accel, ...this.speeds() });
    const names = this.judgingKernels
      .map(({ name }) => name)
      .join(', ')
      .replace(/, (?=\w+$)/, ' and ');
    const changed = hull
      ? 'with limits of your own, a recording is judged from its positions by thrust, and its pushes by contact'
      : 'with limits of your own, a recording is judged from its positions alone, by thrust';
    const believed =
      hull && !this.judgingKernels.includes(KERNELS.contact)
        ? '; without contact, whatever push it claims is believed'
        : '';
    return {
      tracks: [{ id, judgement, profile }],
      assumptions: [
        this.ownRules
          ? `a recording is held to the rules that it was flown under, by ${names}${believed}`
          : changed,
      ],
      warnings: [],
      unread: [],
    };
  }

  private keepDamage(error: unknown): void {
    if (!(error instanceof InputError)) throw error;
    this.damage ??= error;
  }

  private firstBadIn(findings: readonly Finding[]): BadSample | undefined {
    return this.judgingKernels
      .map((kernel) => ({ kernel, index: findings[this.kernels.indexOf(kernel)].firstBad }))
      .filter(({ index }) => index !== CLEAN)
      .sort((a, b) => a.index - b.index)
      .at(0);
  }

  /** `replay` and `reach` test every tick themselves. */
  private get coversTicks(): boolean {
    return this.judgingKernels.some((one) => one === KERNELS.replay || one === KERNELS.reach);
  }

  private get needsTicks(): boolean {
    return !this.coversTicks && this.judgingKernels.includes(thrust);
  }

  private measureTicks({ first, samples }: Window, faulty: boolean): BadSample | undefined {
    if (this.coversTicks && !faulty) return undefined;
    const { peak, jump } = judgeTicks(batchFrom(samples));
    this.closePeak = Math.max(this.closePeak, peak);
    if (!jump) return undefined;
    this.profile?.add('thrust', (first + jump.index) / this.limits.tickRate, 0, jump.accel);
    return this.needsTicks ? { kernel: thrust, ...jump } : undefined;
  }

  /** A finding names only the first bad sample, so the reference judges the rest in short stretches. */
  private listViolations(window: Window, first: BadSample): void {
    const { violations } = this;
    const { tickRate } = this.limits;
    const batch = batchFrom(window.samples);
    const stretch = Math.ceil(STRETCH_S * tickRate);
    const badWithin = (lead: number, end: number): BadSample | undefined =>
      this.badIn({ ...batch, lead, length: Math.min(end, batch.length) });
    const note = (bad: BadSample): void => {
      const fromS = (window.first + bad.index) / tickRate;
      if (violations.extend(0, fromS - STRETCH_S, fromS)) return;
      const detail = violations.all.length === 0 ? this.explain(window, bad) : '';
      violations.open({ kernel: bad.kernel.name, fromS, toS: fromS, detail, stride: 0 });
    };
    note(first);
    for (let lead = first.index + 1; lead < batch.length; lead += stretch) {
      const bad = badWithin(lead, lead + stretch);
      if (!bad) continue;
      note(bad);
      let last = Math.min(lead + stretch, batch.length) - 1;
      while (last > bad.index && !badWithin(last, last + 1)) last--;
      note({ ...bad, index: last });
    }
  }

  private badIn(batch: Batch): BadSample | undefined {
    const found = this.firstBadIn(this.kernels.map((kernel) => kernel.judge(batch)));
    const jump = this.needsTicks ? judgeTicks(batch).jump : undefined;
    return earlier(found, jump && { kernel: thrust, ...jump });
  }

  private explain({ first, samples }: Window, { kernel, index, detail }: BadSample): string {
    if ('planes' in samples) return detail ?? kernel.explain(samples, index);
    // Damage would read as cheating, so here, and only here, it is worth the time to look for it.
    const tick = first + index;
    const from = Math.max(0, tick - thrust.history(this.limits));
    const batch = { ...this.recording.read(from, tick + 1), limits: samples.limits };
    return detail ?? kernel.explain(batch, tick - from);
  }

  /** A window's own limits hold its pushes, which its strides take out. */
  private measure({ first, samples }: Window, finding: Finding): void {
    const { peaks, profile } = this;
    const { limits } = samples;
    const found = peakThrusts(finding, limits);
    const batch = profile || found.includes(undefined) ? batchFrom(samples) : undefined;
    stridesOf(limits).forEach((stride, s) => {
      if (peaks[s] < 0) return;
      peaks[s] = Math.max(peaks[s], found[s] ?? 0);
      if (!batch || (!profile && found[s] !== undefined)) return;
      for (let i = Math.max(batch.lead, 2 * stride.ticks); i < batch.length; i++) {
        const accel = thrustAt(batch, i, stride, profile ? 0 : peaks[s]);
        profile?.add('thrust', (first + i) / limits.tickRate, s, accel);
        if (found[s] === undefined && accel > peaks[s]) peaks[s] = accel;
      }
    });
  }

  /** No kernel measures them, so they cost a pass of their own, and are left out unless one has a limit. */
  private speeds(): { speed?: Measurement; groundSpeed?: Measurement } {
    const { maxSpeed, maxGroundSpeed } = this.options;
    if ((maxSpeed ?? maxGroundSpeed) === undefined) return {};
    const { tolerance, tickRate } = this.limits;
    const limits = { maxSpeed, maxGroundSpeed, tolerance: (tolerance + 1) / METRE };
    const vertical = verticalOf({ gravity: gravityOf(this.limits) }, false);
    const gauge = new Gauge(limits, { ...vertical, profile: this.profile, speedsOnly: true });
    for (const { first, batch } of this.recording.blocks()) {
      const { px, py, pz } = batch.planes;
      for (let i = 0; i < batch.length; i++)
        gauge.add((first + i) / tickRate, px[i] / METRE, py[i] / METRE, pz[i] / METRE);
    }
    return { speed: gauge.speed, groundSpeed: gauge.groundSpeed };
  }

  private chosenKernels(): Kernel[] {
    const { path, footer } = this.recording;
    // `thrust` takes pushes as given, so alone it would let any jump pass that was declared as one.
    if (!this.ownRules) return footer.hull ? [thrust, KERNELS.contact] : [thrust];
    const { kernels: wanted } = this.options;
    // Whatever `reach` finds, `replay` finds too.
    const names = footer.kernels.filter(
      (name) => wanted?.includes(name) ?? (name !== 'reach' || !footer.kernels.includes('replay')),
    );
    if (names.length > 0) return names.map((name) => KERNELS[name]);
    throw new InputError(
      { source: path },
      footer.scores
        ? "this holds the positions of a module's player, which only its game can judge; check the run's proofs with `verify`, or give limits such as --max-speed"
        : `only these kernels can judge this recording: ${footer.kernels.join(', ')}`,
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

/** Judges recordings that share their kernels. A `signal` can leave some of them unfinished. */
export async function judgeRecordings(
  backend: Backend,
  checks: readonly RecordingCheck[],
  signal?: AbortSignal,
): Promise<void> {
  let [call, words] = [[] as [RecordingCheck, Window][], 0];
  const judge = async (): Promise<void> => {
    const batches = call.map(([, { samples }]) => samples);
    const findings = await backend.judge(checks[0].kernels, batches);
    call.forEach(([check, window], i) => check.addFindings(window, findings[i]));
    [call, words] = [[], 0];
  };
  for (const check of checks) {
    for (const window of check.windows()) {
      call.push([check, window]);
      if ((words += wordsHeldBy(window)) < CALL_WORDS) continue;
      await judge();
      await setImmediate();
      if (signal?.aborted) return;
    }
  }
  await judge();
}
