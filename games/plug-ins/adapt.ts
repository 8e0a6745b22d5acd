import { quoted, type InputError } from '../../io/input-error.js';
import {
  CLEAN,
  emptyFinding,
  mix,
  perLimits,
  type Batch,
  type Finding,
  type Kernel,
} from '../race/kernels/kernel.js';
import { lengthSquared } from '../race/kernels/sphere.js';
import { RACE_LIMITS } from '../race/limits.js';
import { mulQ15 } from '../race/physics/fixed.js';
import { isCount } from '../module-keys.js';
import type { KernelInput, KernelModule, SampleFinding } from './module.js';
import type { Options } from '../options.js';

export interface ModuleParts {
  file: string;
  module: KernelModule;
  shader?: string;
  /** What the module threw, as an error at its place. */
  blame: (doing: string, thrown: unknown) => InputError;
}

const PEAKS = 3;
const SHOWN_LETTERS = 100;

/** A user's module as a Kernel. Whatever it throws, or gives that it may not, is an InputError. */
export function adapt(
  { module, shader, blame }: ModuleParts,
  name: string,
  options: Options,
  judgeFailed: (error: InputError) => void,
): Kernel {
  const guarded = <T>(method: keyof KernelModule, call: () => T): T => {
    try {
      return call();
    } catch (error) {
      const failure = blame(`${method}() failed`, error);
      if (method === 'judge') judgeFailed(failure);
      throw failure;
    }
  };
  // The module gets copies, so that it cannot change the rules for anyone else.
  const words = perLimits((limits) =>
    guarded('settings', () =>
      wordsFrom(module.settings ? module.settings({ ...limits }, structuredClone(options)) : []),
    ),
  );
  const inputFor = ({ planes, limits }: Batch): KernelInput => ({
    planes,
    settings: words(limits).slice(),
    mulQ15,
    lengthSquared,
  });

  return {
    name,
    version: module.version,
    fields: module.fields,
    wgsl: shader,
    words,
    history: (limits) =>
      guarded('history', () => {
        const { history = 1 } = module;
        const samples = typeof history === 'function' ? history({ ...limits }) : history;
        if (isCount(samples)) return Math.max(1, samples);
        throw new Error(`it gave ${shown(samples)}, and must give a whole number of samples`);
      }),
    judge(batch) {
      const input = inputFor(batch);
      return guarded('judge', () => judgeEach(module, input, batch));
    },
    explain(batch, i) {
      const input = inputFor(batch);
      return guarded('explain', () =>
        String(module.explain?.(input, i, { ...batch.limits }) ?? 'it breaks a rule'),
      );
    },
  };
}

/** A minimum, maxima and a sum, as in shaders/main.wgsl, so that a batch can be cut anywhere. */
function judgeEach(module: KernelModule, input: KernelInput, { lead, length }: Batch): Finding {
  const finding = emptyFinding();
  for (let i = lead; i < length; i++) {
    const { bad, peaks = [], evidence } = validFinding(module.judge(input, i));
    if (bad && finding.firstBad === CLEAN) finding.firstBad = i;
    for (let p = 0; p < peaks.length; p++) finding.peaks[p] = Math.max(finding.peaks[p], peaks[p]);
    finding.checksum = mix(finding.checksum, evidence, i);
  }
  return finding;
}

function validFinding(result: unknown): SampleFinding {
  const { bad, peaks = [], evidence } = (result ?? {}) as Record<string, unknown>;
  const listed = Array.isArray(peaks) && peaks.length <= PEAKS;
  if (typeof bad !== 'boolean' || !listed || evidence === undefined) {
    throw new Error(
      `it gave ${shown(result)}, and must give { bad: true or false, peaks: up to ${PEAKS} integers, evidence: an integer }`,
    );
  }
  requireWord('its evidence', evidence);
  for (const peak of peaks) requireWord('a peak', peak);
  return result as SampleFinding;
}

function wordsFrom(settings: unknown): Int32Array {
  if (!Array.isArray(settings) && !(settings instanceof Int32Array))
    throw new Error(`it gave ${shown(settings)}, and must give a list of integers`);
  if (settings.length > RACE_LIMITS.kernelSettings)
    throw new Error(
      `it gave ${settings.length} words, and the most is ${RACE_LIMITS.kernelSettings}`,
    );
  for (let i = 0; i < settings.length; i++) requireWord(`setting ${i}`, settings[i]);
  return Int32Array.from(settings);
}

function requireWord(what: string, value: unknown): void {
  if (typeof value !== 'number' || (value | 0) !== value)
    throw new Error(`${what} is ${shown(value)}, and must be a signed 32-bit integer`);
}

/** As source code would have it, to two levels. JSON would hide `undefined` and `NaN`. */
function shown(value: unknown, levels = 2): string {
  if (typeof value === 'string') return quoted(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (value instanceof Promise) return 'a promise';
  if (typeof value !== 'object' || value === null) return String(value).slice(0, SHOWN_LETTERS);
  if (levels === 0) return '...';
  const isList = Array.isArray(value);
  const items = Object.entries(value)
    .slice(0, SHOWN_LETTERS)
    .map(([key, item]) => (isList ? '' : `${key}: `) + shown(item, levels - 1))
    .join(', ');
  return (isList ? `[${items}]` : `{ ${items} }`).slice(0, SHOWN_LETTERS);
}
