import { STRIDES_MS } from '../../games/race/kernels/thrust.js';
import type { Label } from '../folder.js';
import type { Violation } from './violations.js';

export const CHECK_FORMAT = 1;

/** What became of one mover's samples. Accelerations have gravity taken out. All is in SI units. */
export interface Judgement {
  samples: number;
  duration_s: number;
  /** `unjudged` where no limit was given, or the track's samples cannot settle those that were. */
  verdict: 'clean' | 'violation' | 'unjudged';
  /** What found the first violation: a kernel, `speed` or `ground-speed`. */
  kernel: string | null;
  /** From the track's first sample. */
  first_violation_s: number | null;
  /** For a person: what the first violation claims, and what is allowed; or what is in doubt. */
  detail: string | null;
  peak_accel: number | null;
  /** By how far apart the samples are, at least: `25ms`, `100ms` and `400ms`. */
  peak_accel_by_stride: Record<string, number | null>;
  peak_speed: number | null;
  /** The lowest limits under which it is clean: the peaks, less what errors of position explain. */
  needs_accel: number | null;
  needs_speed: number | null;
  /** The limits that it was held to. */
  max_accel: number | null;
  max_speed: number | null;
  /** As for speed, without the vertical part. */
  peak_ground_speed: number | null;
  needs_ground_speed: number | null;
  max_ground_speed: number | null;
  /** In order of time, each from the first sample that shows it to the last. */
  violations: { from_s: number; to_s: number; kernel: string }[];
  /** How many times its movement from one sample to the next was not judged. */
  excused: number;
}

export interface TrackResult extends Judgement {
  file: string;
  id: string;
  /** The folder that it lay in. It has no part in the verdict. */
  label: Label | null;
}

/** How many tracks of each label got each verdict. */
export interface Confusion {
  caught: number;
  missed: number;
  false_alarms: number;
  cleared: number;
  unjudged: number;
}

export interface CheckResult {
  format: typeof CHECK_FORMAT;
  /** Everything was read and judged, and every track is clean. */
  passed: boolean;
  tracks: TrackResult[];
  /** Null unless some track came from a `clean/` or a `cheat/` folder. */
  confusion: Confusion | null;
  /** What ran the kernels on recordings. Null if there were none. */
  backend: string | null;
  /** What was taken for granted, and of which files. */
  assumptions: { text: string; files: string[] }[];
  warnings: string[];
  /** Why a file could not be read. None of its tracks is listed. */
  errors: string[];
  /** What a limit should have judged and did not: tracks, rows left out, and files that may be logs. */
  unjudged: string[];
  /** What in a folder was not read: files in which no movement is recognised, and hidden folders. */
  skipped: string[];
  /** Stopped early: only files that were read to their end are listed. */
  interrupted: boolean;
}

/** What is known of a track's acceleration or speed, once all of it is seen. */
export interface Measurement {
  /** For each stride; -1 where the track is too short for it. */
  peaks: ArrayLike<number>;
  /** Among samples less than a stride apart. It can show a violation, but not that there is none. */
  closePeak: number;
  needs: number;
  limit?: number;
  violations: readonly Violation[];
  /** The highest figure that the samples suggest and do not prove. */
  doubt?: { needs: number; detail: string };
}

export interface Measurements {
  samples: number;
  seconds: number;
  excused: number;
  accel: Measurement;
  speed?: Measurement;
  groundSpeed?: Measurement;
}

export function judgementOf(measurements: Measurements): Judgement {
  const { samples, seconds, excused, accel, speed, groundSpeed } = measurements;
  const peakOf = (one?: Measurement): number =>
    one ? Math.max(-1, one.peaks[0], one.peaks[1], one.peaks[2]) : -1;
  const overall = (one?: Measurement): number | null =>
    one && (peakOf(one) >= 0 || one.violations.length > 0)
      ? shown(Math.max(peakOf(one), one.closePeak))
      : null;
  const limited = [accel, speed, groundSpeed].filter((one) => one?.limit !== undefined);
  const violations = limited.flatMap((one) => one!.violations).sort((a, b) => a.fromS - b.fromS);
  const first = violations.at(0);
  const doubt = limited.find((one) => one?.doubt && one.doubt.needs > one.limit!)?.doubt;
  const judged = !doubt && limited.length > 0 && limited.every((one) => peakOf(one) >= 0);
  // Up, so that the figure as printed does pass.
  const needs = (one?: Measurement): number | null =>
    peakOf(one) < 0 ? null : Math.ceil(1000 * Math.max(one!.doubt?.needs ?? 0, one!.needs)) / 1000;
  return {
    samples,
    duration_s: rounded(seconds, 6),
    verdict: first ? 'violation' : judged ? 'clean' : 'unjudged',
    kernel: first?.kernel ?? null,
    first_violation_s: first ? rounded(first.fromS, 6) : null,
    detail: first?.detail ?? doubt?.detail ?? null,
    peak_accel: overall(accel),
    peak_accel_by_stride: Object.fromEntries(
      STRIDES_MS.map((ms, stride) => [`${ms}ms`, shown(accel.peaks[stride])]),
    ),
    peak_speed: overall(speed),
    needs_accel: needs(accel),
    needs_speed: needs(speed),
    max_accel: accel.limit ?? null,
    max_speed: speed?.limit ?? null,
    peak_ground_speed: overall(groundSpeed),
    needs_ground_speed: needs(groundSpeed),
    max_ground_speed: groundSpeed?.limit ?? null,
    violations: violations.map(({ fromS, toS, kernel }) => ({
      from_s: rounded(fromS, 6),
      to_s: rounded(toS, 6),
      kernel,
    })),
    excused,
  };
}

export function wasLimited(track: Judgement): boolean {
  return (track.max_accel ?? track.max_speed ?? track.max_ground_speed) !== null;
}

function shown(peak: number): number | null {
  return peak < 0 ? null : rounded(peak, 3);
}

export function rounded(value: number, decimals: number): number {
  return Math.round(value * 10 ** decimals) / 10 ** decimals;
}

export function confusionOf(tracks: readonly TrackResult[]): Confusion | null {
  const labelled = tracks.filter(({ label }) => label !== null);
  const count = (label: Label, verdict: Judgement['verdict']): number =>
    labelled.filter((track) => track.label === label && track.verdict === verdict).length;
  if (labelled.length === 0) return null;
  return {
    caught: count('cheat', 'violation'),
    missed: count('cheat', 'clean'),
    false_alarms: count('clean', 'violation'),
    cleared: count('clean', 'clean'),
    unjudged: count('cheat', 'unjudged') + count('clean', 'unjudged'),
  };
}
