// The entries of a list of kernels. Reading them runs no module; load-entries.ts does that.
import { z } from 'zod';
import { formOf } from '../../io/form.js';
import { quoted } from '../../io/input-error.js';
import { choice, keys, Misfit, reading, taking, whole } from '../../io/values.js';
import { LIMITS } from '../../protocol/limits.js';
import { firstGap, inForce, type EpochRange } from '../race/kernel-schedule.js';
import type { KernelName } from '../race/kernels/kernel.js';
import { KERNEL_NAMES, KERNELS } from '../race/kernels/registry.js';
import { withoutUndefined } from '../options.js';

const name = choice('kernel', KERNEL_NAMES);
const epochs = {
  first_epoch: whole(0, LIMITS.epochs).default(0),
  last_epoch: whole(0, LIMITS.epochs).optional(),
};
const builtIn = keys({ kernel: name, ...epochs });
export const modulePath = reading(
  (value) => {
    if (typeof value === 'string' && value !== '') return value;
    throw new Misfit(`${quoted(value)} is not the path of a module`);
  },
  { type: 'string' },
);
export const moduleOptions = z.record(
  z.string(),
  z
    .unknown()
    .refine(
      (value) => value === undefined || z.json().safeParse(value).success,
      'a number must be finite, and a function is no option',
    ),
  'this takes keys and values, as { radius: 100 }',
);
const plugIn = keys({ module: modulePath, options: moduleOptions.default({}), ...epochs });

export type PlugInEntry = z.output<typeof plugIn>;
/** A bare name is a built-in kernel that is in force all match long. */
export type KernelEntry = KernelName | z.output<typeof builtIn> | PlugInEntry;

const forms = [
  formOf(name),
  { type: 'string', pattern: '[./\\\\]' } as const,
  formOf(builtIn),
  formOf(plugIn),
];

/** A union would report every form's complaints, so the form is chosen first. */
export const kernelEntry = taking(...forms).transform((value, context): KernelEntry => {
  const isPath = typeof value === 'string' && /[./\\]/.test(value);
  const hasKeys = typeof value === 'object' && value !== null && !Array.isArray(value);
  const entry = isPath ? { module: value } : hasKeys ? withoutUndefined(value) : value;
  const isMapping = typeof entry === 'object' && entry !== null;
  const form = !isMapping ? name : 'kernel' in entry ? builtIn : plugIn;
  const parsed = form.safeParse(entry);
  if (parsed.success) return parsed.data;
  if (isMapping && form === plugIn && !('module' in entry)) {
    context.addIssue('this entry needs the key "kernel", for a built-in one, or "module"');
  } else for (const issue of parsed.error.issues) context.addIssue({ ...issue });
  return z.NEVER;
});

export function isModule(entry: KernelEntry): entry is PlugInEntry {
  return typeof entry === 'object' && 'module' in entry;
}

/** A built-in kernel's name, or a plug-in's path. */
export function sourceOf(entry: KernelEntry): string {
  if (typeof entry === 'string') return entry;
  return isModule(entry) ? entry.module : entry.kernel;
}

export function termOf(entry: KernelEntry): EpochRange {
  if (typeof entry === 'string') return { firstEpoch: 0 };
  return { firstEpoch: entry.first_epoch, lastEpoch: entry.last_epoch };
}

export interface KernelContext {
  playEpochs: number;
  /** `contact` is left out without them. */
  surroundings: boolean;
  /** `replay` is left out without them. */
  controls: boolean;
  /** The absolute path of the module that entry `i` names. */
  file(i: number, name: string): string;
  /** The error for entry `i`, or for the whole list. */
  error(problem: string, i?: number): Error;
}

/** The built-in kernels in their fixed order, and then the plug-ins as they were listed. */
export function resolveKernels(
  entries: readonly KernelEntry[],
  context: KernelContext,
): KernelEntry[] {
  const { playEpochs, surroundings, controls } = context;
  const listed: KernelEntry[] = [];
  entries.forEach((given, i) => {
    if (listed.includes(given)) return;
    const entry = isModule(given) ? { ...given, module: context.file(i, given.module) } : given;
    const problem = termProblem(termOf(entry), playEpochs) ?? repetition(entry, listed);
    if (problem) throw context.error(problem, i);
    listed.push(entry);
  });

  const usable = KERNEL_NAMES.filter((known) =>
    known === 'contact' ? surroundings : controls || !KERNELS[known].fields.includes('controls'),
  );
  const kernels = [
    ...usable.flatMap((known) =>
      listed.filter((entry) => !isModule(entry) && sourceOf(entry) === known),
    ),
    ...listed.filter(isModule),
  ];
  const gap = firstGap(kernels.map(termOf), playEpochs);
  if (gap === undefined) return kernels;
  const why = controls ? '' : 'tracks have no controls, so ';
  throw context.error(
    kernels.length === 0
      ? `${why}name at least one of: ${usable.join(', ')}`
      : `${why}no kernel is in force in epoch ${gap}; each of epochs 0 to ${playEpochs - 1} needs one`,
  );
}

function termProblem(
  { firstEpoch, lastEpoch }: EpochRange,
  playEpochs: number,
): string | undefined {
  if (firstEpoch >= playEpochs)
    return `first_epoch is ${firstEpoch}, and this match has epochs 0 to ${playEpochs - 1}`;
  if (lastEpoch !== undefined && lastEpoch < firstEpoch)
    return `last_epoch must be at least first_epoch, which is ${firstEpoch}`;
  return undefined;
}

function repetition(entry: KernelEntry, earlier: readonly KernelEntry[]): string | undefined {
  const rule = (one: KernelEntry): string =>
    JSON.stringify([sourceOf(one), isModule(one) && one.options]);
  for (const other of earlier.filter((one) => rule(one) === rule(entry))) {
    const terms = [termOf(entry), termOf(other)];
    const epoch = Math.max(...terms.map(({ firstEpoch }) => firstEpoch));
    if (terms.every((term) => inForce(term, epoch)))
      return `an earlier entry already puts this kernel in force in epoch ${epoch}`;
  }
  return undefined;
}
