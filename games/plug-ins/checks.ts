// What a plug-in's reference must do for honest referees to agree. Each check returns a description
// of the problem, or undefined.
import { InputError } from '../../io/input-error.js';
import {
  CLEAN,
  emptyFinding,
  sameFinding,
  type Batch,
  type Finding,
  type Kernel,
  type Planes,
} from '../race/kernels/kernel.js';
import type { Limits } from '../race/physics/limits.js';
import { FIELDS, type Field } from '../race/physics/ship.js';
import { longestLead } from '../race/kernels/thrust.js';
import { POSITION } from '../race/samples.js';

export interface TestBatch {
  /** For a person, such as "junk batch 3 at 40 ticks a second". */
  label: string;
  flown: boolean;
  batch: Batch;
}

export type Check = (kernel: Kernel, tests: readonly TestBatch[]) => string | undefined;

const PIECE_SAMPLES = 7;

/** Throws an InputError unless the plug-in in `file` can judge the segments of such a mover. */
export function checkFit(kernel: Kernel, limits: Limits, file: string): void {
  kernel.words(limits);
  const [history, most] = [kernel.history(limits), longestLead(limits.tickRate)];
  if (history <= most) return;
  throw new InputError(
    { source: file },
    `its history is ${history} samples, and at ${limits.tickRate} ticks a second a segment's lead-in has ${most}`,
  );
}

/** On a copy, so that a kernel that writes to its input fails only the check that looks for that. */
export function findingOf(kernel: Kernel, batch: Batch): Finding {
  return kernel.judge({ ...batch, planes: structuredClone(batch.planes) });
}

/** Describes the first test batch whose finding is not the expected one. */
export function firstDifference(
  tests: readonly TestBatch[],
  expected: readonly Finding[],
  actual: readonly Finding[],
  describe: (expected: string, actual: string) => string,
): string | undefined {
  const at = tests.findIndex((_, i) => !sameFinding(expected[i], actual[i]));
  if (at < 0) return undefined;
  return `on ${tests[at].label}, ${describe(JSON.stringify(expected[at]), JSON.stringify(actual[at]))}`;
}

/** The adapter throws on any other output, so it is enough to run the kernel. */
export const givesIntegers: Check = (kernel, tests) => {
  for (const { batch } of tests) {
    const { firstBad } = findingOf(kernel, batch);
    if (firstBad !== CLEAN) kernel.explain(batch, firstBad);
  }
  return undefined;
};

export const isDeterministic: Check = (kernel, tests) => {
  const first = tests.map(({ batch }) => findingOf(kernel, batch));
  // In another order, and with new limits, so that the settings are worked out again.
  const second = tests
    .toReversed()
    .map(({ batch }) => findingOf(kernel, { ...batch, limits: { ...batch.limits } }))
    .reverse();
  return firstDifference(tests, first, second, (a, b) => `it gave ${a}, and later ${b}`);
};

export const readsWhatItDeclares: Check = (kernel, tests) => {
  for (const { label, batch } of tests) {
    const history = kernel.history(batch.limits);
    let judged = batch.lead;
    let problem: string | undefined;
    const watched = (field: Field): Int32Array =>
      new Proxy(batch.planes[field], {
        get(plane, key) {
          const index = typeof key === 'string' ? Number(key) : NaN;
          const reach = POSITION.includes(field) ? history : 1;
          if (!kernel.fields.includes(field))
            problem ??= `reads ${field}, which is not in its fields`;
          else if (Number.isNaN(index))
            problem ??= `uses ${field}.${String(key)}, which no shader has`;
          else if (index < 0) problem ??= `reads ${field}[${index}], before the first sample`;
          else if (index > judged) problem ??= `reads ${field}[${index}], a later sample`;
          else if (index < judged - reach)
            problem ??= `reads ${field} ${judged - index} samples back, and may go back ${reach}`;
          return plane[index];
        },
        set() {
          problem ??= `writes to ${field}`;
          return true;
        },
      });
    const planes = Object.fromEntries(FIELDS.map((field) => [field, watched(field)])) as Planes;
    for (; judged < batch.length; judged++) {
      try {
        kernel.judge({ ...batch, planes, lead: judged, length: judged + 1 });
      } catch (error) {
        // The undeclared read is the likely cause of the error, so report that.
        if (!problem) throw error;
      }
      if (problem) return `at sample ${judged} of ${label}, it ${problem}`;
    }
  }
  return undefined;
};

export const canBeCut: Check = (kernel, tests) => {
  const whole = tests.map(({ batch }) => findingOf(kernel, batch));
  const merged = tests.map(({ batch }) => inPieces(kernel, batch));
  return firstDifference(tests, whole, merged, (a, b) => `it gave ${a} whole, and ${b} in pieces`);
};

/** Judges the last piece first, since a device may take pieces in any order. */
function inPieces(kernel: Kernel, batch: Batch): Finding {
  const merged = emptyFinding();
  for (let length = batch.length; length > batch.lead; length -= PIECE_SAMPLES) {
    const lead = Math.max(batch.lead, length - PIECE_SAMPLES);
    const { firstBad, peaks, checksum } = findingOf(kernel, { ...batch, lead, length });
    if (firstBad !== CLEAN) merged.firstBad = firstBad;
    peaks.forEach((peak, p) => (merged.peaks[p] = Math.max(merged.peaks[p], peak)));
    merged.checksum = (merged.checksum + checksum) | 0;
  }
  return merged;
}

/** A lazy referee would guess the checksum that it saw last. On honest flights that guess must fail. */
export const showsItsWork: Check = (kernel, tests) => {
  const checksums = new Map<string, number>();
  for (const { batch } of tests.filter(({ flown }) => flown)) {
    const input = kernel.fields.map((field) => batch.planes[field].join()).join();
    checksums.set(input, findingOf(kernel, batch).checksum);
  }
  const distinct = new Set(checksums.values()).size;
  if (distinct >= 0.9 * checksums.size) return undefined;
  return `${checksums.size} different flights gave only ${distinct} different checksums, so a referee could guess one; let the evidence be something that it measures of every sample, or try it on your own movement, with --flights`;
};
