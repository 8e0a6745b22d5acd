import { setImmediate } from 'node:timers/promises';
import type { Backend, BackendChoice } from '../../backends/backend.js';
import { openBackend, openCpu } from '../../backends/open.js';
import { STRIDES_MS } from '../../games/race/kernels/thrust.js';
import { contentsAt, type MovementFile } from '../folder.js';
import { InputError, quoted } from '../../io/input-error.js';
import { isRecording } from '../recording/format.js';
import type { ReadOptions } from '../text/read.js';
import { signOfMovement } from '../unread.js';
import type { CheckedTrack } from './checked.js';
import type { Profile } from './profile.js';
import { judgeRecordings, RecordingCheck, type RecordingOptions } from './recorded.js';
import {
  CHECK_FORMAT,
  confusionOf,
  wasLimited,
  type CheckResult,
  type TrackResult,
} from './result.js';
import { checkLimits, hasLimit } from './rules.js';
import { checkText } from './written.js';

/** How many recordings go to the backend in one call, and so are open at once. */
const CALL_FILES = 96;

export interface CheckOptions extends RecordingOptions, Omit<ReadOptions, 'optionName'> {
  /** What runs the kernels on recordings. */
  backend?: BackendChoice;
  onProgress?(share: number): void;
}

/** Told of each track once it is judged. */
export type Plotter = (track: TrackResult, profile: Profile) => void;

/** Judges files and folders of movement. A file that cannot be read is listed, and the rest go on. */
export async function checkPaths(
  paths: readonly string[],
  options: CheckOptions,
  plot?: Plotter,
): Promise<CheckResult> {
  checkLimits(options);
  const contents = paths.map((path) => contentsAt(path, options));
  const found = contents.flatMap(({ files, strays }) => [...files, ...strays]);
  const files = new Map(found.map((file) => [file.path, file]));
  const skipped = [...new Set(contents.flatMap((one) => one.skipped))].filter(
    (path) => !files.has(path),
  );
  const run = new CheckRun(options, files.size, skipped, plot);
  for (const path of skipped) run.addSkipped(path);
  try {
    for (const file of files.values()) {
      if (options.signal?.aborted) break;
      await (isRecording(file.path) ? run.addRecording(file) : run.addText(file));
    }
    await run.judgeWaiting();
    return run.result;
  } finally {
    await run.close();
  }
}

/** One check of many files. It gathers their results, and sends recordings to the backend in groups. */
class CheckRun {
  private readonly tracks: TrackResult[] = [];
  private readonly assumptions = new Map<string, string[]>();
  private readonly warnings: string[] = [];
  private readonly errors: string[] = [];
  private readonly unjudged: string[] = [];
  private waiting: { file: MovementFile; check: RecordingCheck }[] = [];
  private backend?: Backend;
  private done = 0;

  constructor(
    private readonly options: CheckOptions,
    private readonly total: number,
    private readonly skipped: string[],
    private readonly plot?: Plotter,
  ) {}

  get result(): CheckResult {
    const { tracks, warnings, errors, unjudged, skipped } = this;
    const interrupted = this.done < this.total;
    const whole = !interrupted && errors.length + unjudged.length === 0;
    return {
      format: CHECK_FORMAT,
      tracks,
      passed: whole && tracks.length > 0 && tracks.every(({ verdict }) => verdict === 'clean'),
      confusion: confusionOf(tracks),
      backend: this.backend?.name ?? null,
      assumptions: [...this.assumptions].map(([text, files]) => ({ text, files })),
      warnings,
      errors,
      unjudged,
      skipped,
      interrupted,
    };
  }

  /** With a limit, a check does not pass while a file that may be a log is unread. */
  addSkipped(path: string): void {
    if (!hasLimit(this.options)) return;
    const sign = signOfMovement(path);
    if (sign)
      this.unjudged.push(
        `${path}: ${sign}; name it to see why it is not read, or move it out of the folder`,
      );
  }

  async addText(file: MovementFile): Promise<void> {
    await this.judgeWaiting();
    const { options } = this;
    let checked: CheckedTrack;
    try {
      checked = await checkText(file.path, options, this.plot !== undefined);
    } catch (error) {
      return this.addError(error);
    }
    // Part of a track might be clean where the whole is not.
    if (options.signal?.aborted) return;
    if ((options.backend ?? 'auto') !== 'auto' || options.kernels) checked.assumptions.push(ON_CPU);
    this.addResult(file, checked);
  }

  async addRecording(file: MovementFile): Promise<void> {
    let check: RecordingCheck;
    try {
      check = new RecordingCheck(file.path, this.options, this.plot !== undefined);
    } catch (error) {
      return this.addError(error);
    }
    const names = ({ kernels }: RecordingCheck): string => kernels.map(({ name }) => name).join();
    const [first] = this.waiting;
    try {
      if (this.waiting.length === CALL_FILES || (first && names(first.check) !== names(check)))
        await this.judgeWaiting();
    } finally {
      this.waiting.push({ file, check });
    }
  }

  /** Judges the recordings that wait. */
  async judgeWaiting(): Promise<void> {
    if (this.waiting.length === 0) return;
    const warn = (warning: string): void => void this.warnings.push(warning);
    // This thread has to read every byte, which takes as long as judging it, so others gain too little.
    const { backend = 'auto' } = this.options;
    this.backend ??= await (backend === 'auto' ? openCpu(warn) : openBackend(backend, warn));
    const checks = this.waiting.map(({ check }) => check);
    await judgeRecordings(this.backend, checks, this.options.signal);
    this.waiting.forEach(({ file, check }) => {
      if (!check.finished) return;
      let checked: CheckedTrack;
      try {
        checked = check.conclude();
      } catch (error) {
        return this.addError(error);
      }
      if (this.options.excuse?.length) checked.assumptions.push(NO_COLUMNS);
      this.addResult(file, checked);
    });
    this.closeWaiting();
    // Nothing above waits on the event loop, and a Ctrl-C has to get in.
    await setImmediate();
  }

  async close(): Promise<void> {
    this.closeWaiting();
    await this.backend?.close();
  }

  private closeWaiting(): void {
    for (const { check } of this.waiting) check.recording.close();
    this.waiting = [];
  }

  private addResult({ path, label }: MovementFile, checked: CheckedTrack): void {
    const { tracks, assumptions, warnings, unread } = checked;
    for (const { id, judgement, profile } of tracks) {
      const track = { file: path, id, ...judgement, label: label ?? null };
      this.tracks.push(track);
      if (profile) this.plot?.(track, profile);
      if (track.verdict === 'unjudged' && wasLimited(track)) this.unjudged.push(whyUnjudged(track));
    }
    if (hasLimit(this.options)) this.unjudged.push(...unread);
    for (const text of assumptions) {
      if (!this.assumptions.has(text)) this.assumptions.set(text, []);
      this.assumptions.get(text)!.push(path);
    }
    this.warnings.push(...warnings);
    this.advance();
  }

  private addError(error: unknown): void {
    if (!(error instanceof InputError)) throw error;
    this.errors.push(error.message);
    this.advance();
  }

  private advance(): void {
    this.done++;
    this.options.onProgress?.(this.done / this.total);
  }
}

function whyUnjudged(track: TrackResult): string {
  const { file, id, samples, excused, detail, max_accel: maxAccel } = track;
  if (detail !== null) return `${file}: track ${quoted(id)}: ${detail}`;
  const [limit, needed] = maxAccel === null ? ['speed', 'two'] : ['acceleration', 'three'];
  const has = samples === 1 ? '1 sample' : `${samples} samples`;
  return `${file}: track ${quoted(id)} has ${has}, and to judge ${limit} takes ${needed} that are ${STRIDES_MS[0]} ms or more apart${excused > 0 ? ', with no excuse between them' : ''}`;
}

const NO_COLUMNS = 'a recording has no columns, so --excuse excuses nothing in it';
const ON_CPU = 'text is judged by thrust on the CPU; --backend and --kernels are for recordings';
