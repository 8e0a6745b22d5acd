// What a user's module default-exports. docs/kernels.md is its manual.
import { types } from 'node:util';
import { z } from 'zod';
import { quoted } from '../../io/input-error.js';
import { choice, keys, Misfit, reading } from '../../io/values.js';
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

function expecting(what: string, test: (value: unknown) => boolean): z.ZodType {
  return reading((value) => {
    if (test(value)) return value;
    throw new Misfit(
      `it ${typeof value === 'function' ? '' : `is ${quoted(value)}, and `}must be ${what}`,
    );
  });
}

export function isCount(value: unknown): value is number {
  return Number.isInteger(value) && (value as number) >= 0 && (value as number) < 2 ** 31;
}

const isFunction = (value: unknown): boolean =>
  typeof value === 'function' && !types.isAsyncFunction(value);
const callable = expecting('a function that is not async', isFunction);
const FIELDS_ADVICE = `this takes a list of one or more of: ${FIELDS.join(', ')}`;

export const moduleShape = keys({
  name: expecting(
    'up to 40 lower-case letters, digits and hyphens, starting with a letter',
    (name) => typeof name === 'string' && /^[a-z][a-z\d-]{0,39}$/.test(name),
  ).refine(
    (name) => !KERNEL_NAMES.some((taken) => taken === name),
    'a built-in kernel has this name; choose another',
  ),
  version: expecting('a whole number', isCount),
  fields: z.array(choice('field', FIELDS), FIELDS_ADVICE).min(1, FIELDS_ADVICE),
  history: expecting(
    'a whole number of samples, or a function that gives one',
    (history) => isCount(history) || isFunction(history),
  ).optional(),
  options: expecting(
    'an object of defaults that JSON can hold',
    (options) => z.record(z.string(), z.json()).safeParse(options).success,
  ).optional(),
  settings: callable.optional(),
  judge: callable,
  explain: callable.optional(),
  wgsl: expecting(
    'the path of a .wgsl file, relative to the module',
    (path) => typeof path === 'string' && /^[^\n]+\.wgsl$/.test(path),
  ).optional(),
});
