import { clamp } from '../physics/fixed.js';
import type { Limits } from '../physics/limits.js';
import { FIELDS, type Field, type Ship } from '../physics/ship.js';

/** Samples as one typed array per field. */
export type Planes = Record<Field, Int32Array>;

/** Consecutive samples of one mover. */
export interface Batch {
  limits: Limits;
  /** How many samples there are, the lead-in included. */
  length: number;
  /**
   * The first `lead` samples (at least one) are context, and are not judged. Of all but the last of
   * them, only the positions are read.
   */
  lead: number;
  planes: Planes;
}

/** The value of `Finding.firstBad` for a batch with no bad sample. */
export const CLEAN = -1;

/** What a kernel says of one batch. Every backend gives the same five 32-bit integers. */
export interface Finding {
  /** An index into the batch's planes, or CLEAN. */
  firstBad: number;
  /** The largest of what the kernel measured; never negative. Each kernel says what they are. */
  peaks: [number, number, number];
  /** A wrapping sum of intermediate values, so that it needs the work but no order of doing it. */
  checksum: number;
}

/** The built-in kernels. A plug-in has any other name. */
export type KernelName = 'thrust' | 'reach' | 'replay' | 'contact';

export interface Kernel {
  name: string;
  /** Part of the match id. It changes whenever any finding would. */
  version: number;
  /** The planes that it reads. */
  fields: readonly Field[];
  /** What a backend needs of a mover's limits: 32-bit words, in the order of the kernel's settings. */
  words(limits: Limits): Int32Array;
  /** How many samples back it reads positions. Of any other field it reads only the sample before. */
  history(limits: Limits): number;
  /** A plug-in's shader: WGSL that defines `fn judge(i: i32) -> Finding`. */
  wgsl?: string;
  /** The reference, which every backend must match on any input. */
  judge(batch: Batch): Finding;
  /** A plug-in's, in a match: the finding, if its reference throws on this batch. No shader can tell. */
  failureOn?(batch: Batch): Finding | undefined;
  /** For a person: what the sample at `index` claims, and what the rules give. */
  explain(batch: Batch, index: number): string;
}

export function sameFinding(a: Finding, b: Finding): boolean {
  return (
    a.firstBad === b.firstBad &&
    a.checksum === b.checksum &&
    a.peaks.every((peak, p) => peak === b.peaks[p])
  );
}

export function emptyFinding(): Finding {
  return { firstBad: CLEAN, peaks: [0, 0, 0], checksum: 0 };
}

/** Adds an intermediate `value` of the sample at `index` to a checksum. */
export function mix(checksum: number, value: number, index: number): number {
  const spread = Math.imul(value + index, 0x2c1b3c6d);
  return (checksum + (spread ^ (spread >>> 15))) | 0;
}

/** Zero only for equal values, even where their difference wraps. */
export function gap(a: number, b: number): number {
  return Math.abs(clamp((a - b) | 0, 0x7fffffff));
}

/** Computes something from a mover's limits once, and not for every batch. */
export function perLimits<T extends object>(derive: (limits: Limits) => T): (limits: Limits) => T {
  const known = new WeakMap<Limits, T>();
  return (limits) => {
    let value = known.get(limits);
    if (!value) known.set(limits, (value = derive(limits)));
    return value;
  };
}

/** Zeroed planes, end to end in one buffer. */
export function allocatePlanes(length: number): Planes {
  const words = new Int32Array(FIELDS.length * length);
  const planes = FIELDS.map((field, i) => [field, words.subarray(i * length, (i + 1) * length)]);
  return Object.fromEntries(planes) as Planes;
}

export function sampleAt(planes: Planes, i: number): Ship {
  const { px, py, pz, vx, vy, vz, qw, qx, qy, qz, pitchSpin, yawSpin, controls } = planes;
  // prettier-ignore
  return {
    px: px[i], py: py[i], pz: pz[i],
    vx: vx[i], vy: vy[i], vz: vz[i],
    qw: qw[i], qx: qx[i], qy: qy[i], qz: qz[i],
    pitchSpin: pitchSpin[i], yawSpin: yawSpin[i],
    controls: controls[i],
  };
}

export function batchOf(limits: Limits, samples: readonly Ship[], lead = 1): Batch {
  const planes = allocatePlanes(samples.length);
  for (const field of FIELDS) samples.forEach((sample, i) => (planes[field][i] = sample[field]));
  return { limits, length: samples.length, lead, planes };
}
