// The library. Everything exported here stays as it is in later releases, so it is kept small.
import { checkPaths, type CheckOptions } from './check/files.js';
import type { CheckResult } from './check/result.js';
import { loadScenario as load } from './sim/scenario/load.js';
import type { Scenario } from './sim/scenario/schema.js';

export { CapabilityError } from './backends/backend.js';
export type { Judgement } from './check/result.js';
export type { CheckLimits } from './check/rules.js';
export { checkSamples, type TimedPosition } from './check/samples.js';
export type { Metrics } from './sim/metrics.js';
export { checkKernel, type KernelReport } from './sim/plug-ins/compliance.js';
export { loadKernel } from './sim/plug-ins/load.js';
export type { KernelModule } from './sim/plug-ins/module.js';
export { verifyProof, type ProofFile, type Verification } from './sim/proof-file.js';
export type { Result } from './sim/result.js';
export { runScenario, type Run, type RunOptions } from './sim/run.js';
export { InputError } from './trace/input.js';
export type { CheckOptions, CheckResult, Scenario };

/**
 * Reads a scenario file, or a bundled scenario by name. `set` changes keys as `--set` does:
 * `{ 'referees.seats': 3 }`. Throws an InputError.
 */
export function loadScenario(fileOrName: string, set: Record<string, unknown> = {}): Scenario {
  const overrides = Object.entries(set).map(([key, value]) => ({
    flag: 'set',
    key,
    value: JSON.stringify(value) ?? '',
  }));
  return load(fileOrName, overrides).scenario;
}

/**
 * Judges files and folders of movement, as `scrutineer check` does. A file that cannot be read is
 * listed under `errors`. A path that does not exist throws an InputError.
 */
export function checkFiles(paths: string[], options: CheckOptions = {}): Promise<CheckResult> {
  return checkPaths(paths, options);
}
