// What a user's module default-exports. docs/kernels.md is its manual.
import { z } from 'zod';
import { choice, keys } from '../../io/values.js';
import { callable, expecting, isCount, isSyncFunction, moduleKeys } from '../module-keys.js';
import { KERNEL_NAMES } from '../race/kernels/registry.js';
import type { Limits } from '../race/physics/limits.js';
import { FIELDS, type Field } from '../race/physics/ship.js';

/** One mover's samples, and what is needed to judge them. Every number is a 32-bit integer. */
export interface KernelInput {
  readonly planes: Readonly<Record<Field, ArrayLike<number>>>;
  readonly settings: ArrayLike<number>;
  /** floor(a·b / 2¹⁵), as the shaders' function of this name gives it for each axis. */
  readonly mulQ15: (a: number, b: number) => number;
  /** |v >> shift|², clamped before squaring, as the shaders' function of this name gives it. */
  readonly lengthSquared: (x: number, y: number, z: number, shift: number) => number;
}

/** What a plug-in says of one sample. */
export interface SampleFinding {
  bad: boolean;
  /** Up to three measurements. A batch keeps the largest of each, or zero if that is more. */
  peaks?: readonly number[];
  /** An intermediate value. It goes into the checksum, which shows that a referee did the work. */
  evidence: number;
}

export interface KernelModule<Options = Record<string, unknown>> {
  name: string;
  version: number;
  /** The planes that it reads. */
  fields: readonly Field[];
  /** How many samples back it reads positions; 1 if unset. Other fields: only the sample before. */
  history?: number | ((limits: Limits) => number);
  /** Each option that a scenario may set, with its default. */
  options?: Options;
  /** The 32-bit words that `judge` and the shader get, for a mover with these limits. */
  settings?(limits: Limits, options: Options): ArrayLike<number>;
  judge(input: KernelInput, i: number): SampleFinding;
  /** For a person who reads a proof: what is wrong with the bad sample `i`. */
  explain?(input: KernelInput, i: number, limits: Limits): string;
  /** The path of its shader, relative to the module. */
  wgsl?: string;
}

// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type AnyKernelModule = KernelModule<any>;

const FIELDS_ADVICE = `this takes a list of one or more of: ${FIELDS.join(', ')}`;

export const moduleShape = keys({
  name: moduleKeys.name.refine(
    (name) => !KERNEL_NAMES.some((taken) => taken === name),
    'a built-in kernel has this name; choose another',
  ),
  version: moduleKeys.version,
  fields: z.array(choice('field', FIELDS), FIELDS_ADVICE).min(1, FIELDS_ADVICE),
  history: expecting(
    'a whole number of samples, or a function that gives one',
    (history) => isCount(history) || isSyncFunction(history),
  ).optional(),
  options: moduleKeys.options,
  settings: callable.optional(),
  judge: callable,
  explain: callable.optional(),
  wgsl: expecting(
    'the path of a .wgsl file, relative to the module',
    (path) => typeof path === 'string' && /^[^\n]+\.wgsl$/.test(path),
  ).optional(),
});
