import {
  canBeCut,
  checkFit,
  findingOf,
  firstDifference,
  givesIntegers,
  isDeterministic,
  readsWhatItDeclares,
  showsItsWork,
  type Check,
  type TestBatch,
} from '../games/plug-ins/checks.js';
import { loadKernel } from '../games/plug-ins/load.js';
import {
  flownBatches,
  junkBatches,
  tamperedBatches,
  TEST_LIMITS,
} from '../games/plug-ins/test-batches.js';
import { CLEAN, type Batch, type Kernel } from '../games/race/kernels/kernel.js';
import type { Limits } from '../games/race/physics/limits.js';
import { InputError } from '../io/input-error.js';
import { reasonOf } from '../io/reason.js';
import { CapabilityError } from './backend.js';
import { openAlone } from './open.js';

/** How many batches of each kind are tried under each of the trial limits. */
const BATCHES = { flown: 30, tampered: 60, junk: 200 };

const CHECKS: Record<string, [Check, passed: string]> = {
  determinism: [isDeterministic, 'the same input gives the same finding'],
  reads: [readsWhatItDeclares, 'it reads only its fields and its history, and writes nothing'],
  pieces: [canBeCut, 'a batch cut into pieces gives the same finding'],
  checksum: [showsItsWork, 'different flights give different checksums'],
};

export interface KernelCheck {
  /** `integers`, `determinism`, `reads`, `pieces`, `checksum` or `shader`. */
  check: string;
  outcome: 'passed' | 'failed' | 'skipped';
  detail: string;
}

export interface KernelReport {
  format: 1;
  name: string;
  version: number;
  /** The hash that a charter holds, in hexadecimal. */
  hash: string;
  /** Whether no check failed. */
  passed: boolean;
  /** The tick rates that it was tried at: those that its settings and its history allow. */
  tick_rates: number[];
  checks: KernelCheck[];
}

type CheckOutcome = Omit<KernelCheck, 'check'>;

/**
 * Runs the plug-in module in `file`, and tries whether honest referees would agree under it. Throws
 * an InputError if it cannot be loaded, or given these `options`.
 */
export function checkKernel(
  file: string,
  options?: Record<string, unknown>,
): Promise<KernelReport> {
  return checkKernelOn(file, options);
}

/** The same, on `flights` in place of the pilot's. Each is one mover's batches. */
export async function checkKernelOn(
  file: string,
  options: Record<string, unknown> = {},
  flights?: readonly Batch[][],
): Promise<KernelReport> {
  const plugIn = await loadKernel(file);
  const kernel = plugIn.kernel(plugIn.options(options));
  flights ??= limitsFor(kernel, plugIn.file).map((one) => flownBatches(one, BATCHES.flown));
  const limits = flights.map(([batch]) => batch.limits);
  for (const one of limits) checkFit(kernel, one, plugIn.file);
  const trials = flights.flatMap((flown) => trialsFor(kernel, flown));

  const integers = await outcomeOf(
    () => givesIntegers(kernel, trials) ?? countViolations(kernel, trials),
  );
  const checks = [{ check: 'integers', ...integers }];
  for (const [check, [run, detail]] of Object.entries(CHECKS)) {
    const outcome = await outcomeOf(() => run(kernel, trials) ?? { outcome: 'passed', detail });
    checks.push({ check, ...outcome });
  }
  checks.push({ check: 'shader', ...(await outcomeOf(() => compareShader(kernel, trials))) });
  // A kernel that throws does so in most checks, so report the error only once.
  for (const later of checks.slice(1).filter(({ detail }) => detail === integers.detail))
    Object.assign(later, { outcome: 'skipped', detail: 'it needs "integers" to pass' });

  return {
    format: 1,
    name: plugIn.name,
    version: plugIn.version,
    hash: Buffer.from(plugIn.hash).toString('hex'),
    passed: checks.every(({ outcome }) => outcome !== 'failed'),
    tick_rates: [...new Set(limits.map(({ tickRate }) => tickRate))].sort((a, b) => a - b),
    checks,
  };
}

/** A plug-in may refuse some limits, as `run` would then refuse the scenario. It may not refuse all. */
function limitsFor(kernel: Kernel, file: string): Limits[] {
  const refusals = TEST_LIMITS.map((limits) => {
    try {
      checkFit(kernel, limits, file);
      return undefined;
    } catch (error) {
      if (error instanceof InputError) return error;
      throw error;
    }
  });
  if (refusals.every((refusal) => refusal !== undefined)) throw refusals[0];
  return TEST_LIMITS.filter((_, i) => !refusals[i]);
}

function trialsFor(kernel: Kernel, flown: Batch[]): TestBatch[] {
  const { limits } = flown[0];
  return Object.entries({
    flown,
    tampered: tamperedBatches(kernel, flown, BATCHES.tampered),
    junk: junkBatches(kernel, limits, BATCHES.junk),
  }).flatMap(([kind, batches]) =>
    batches.map((batch, i) => ({
      label: `${kind} batch ${i} at ${limits.tickRate} ticks a second`,
      flown: kind === 'flown',
      batch,
    })),
  );
}

/** A string is a failure, and so is anything that the module throws. */
async function outcomeOf(
  run: () => CheckOutcome | string | Promise<CheckOutcome | string>,
): Promise<CheckOutcome> {
  try {
    const outcome = await run();
    return typeof outcome === 'string' ? { outcome: 'failed', detail: outcome } : outcome;
  } catch (error) {
    if (error instanceof InputError) return { outcome: 'failed', detail: error.message };
    throw error;
  }
}

/**
 * Reports how often the kernel found a violation. If never, that half of it went untested. If in
 * honest flights, it will convict honest peers.
 */
function countViolations(kernel: Kernel, trials: readonly TestBatch[]): CheckOutcome {
  const share = (flown: boolean): string => {
    const some = trials.filter((trial) => trial.flown === flown);
    const bad = some.filter(({ batch }) => findingOf(kernel, batch).firstBad !== CLEAN);
    return `${bad.length} of ${some.length}`;
  };
  return {
    outcome: 'passed',
    detail: `every output has 32 bits; it finds fault with ${share(true)} honest batches, and ${share(false)} tampered or junk ones`,
  };
}

async function compareShader(
  kernel: Kernel,
  trials: readonly TestBatch[],
): Promise<CheckOutcome | string> {
  if (kernel.wgsl === undefined) return { outcome: 'skipped', detail: 'it has no shader' };
  const expected = trials.map(({ batch }) => findingOf(kernel, batch));
  const gpu = await openAlone('gpu').catch((error: unknown) => {
    if (error instanceof CapabilityError) return error;
    throw error;
  });
  if (gpu instanceof CapabilityError) return { outcome: 'skipped', detail: gpu.message };
  try {
    const findings = await gpu.judge(
      [kernel],
      trials.map(({ batch }) => batch),
    );
    const say = (a: string, b: string): string => `the reference gave ${a}, and the shader ${b}`;
    const difference = firstDifference(trials, expected, findings.flat(), say);
    return difference ?? { outcome: 'passed', detail: `it equals the reference on ${gpu.device}` };
  } catch (error) {
    return `it does not run: ${reasonOf(error)}`;
  } finally {
    await gpu.close();
  }
}
