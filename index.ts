// The library. Everything exported here stays as it is in later releases, so it is kept small.
import { checkPaths, type CheckOptions } from './logs/check/files.js';
import type { CheckResult } from './logs/check/result.js';
import { openGpu } from './backends/gpu/gpu.js';
import {
  checkGameFile,
  type CheckGameOptions,
  type GameReport,
} from './games/plug-ins/check-game.js';
import { systemCrypto } from './net/crypto.js';
import { loadScenario as load } from './sim/scenario/load.js';
import { overridesOf, scenarioFrom } from './sim/scenario/object.js';
import type { Scenario } from './sim/scenario/schema.js';

export * from './embed/index.js';
export { fileStore } from './embed/stores/file.js';
export { CapabilityError } from './backends/backend.js';
export type { Judgement } from './logs/check/result.js';
export type { CheckLimits } from './logs/check/rules.js';
export { checkSamples, type TimedPosition } from './logs/check/samples.js';
export type { Cheat, Lie } from './sim/adversaries/custom.js';
export type { Strategy } from './sim/adversaries/strategy.js';
export type { Metrics } from './sim/score/metrics.js';
export { checkKernel, type KernelReport } from './backends/compliance.js';
export type { Result } from './sim/score/result.js';
export { runScenario, type Run } from './sim/play/run.js';
export type { RunOptions } from './sim/play/options.js';
export type { CheckOptions, CheckResult, GameReport, Scenario };

/**
 * Reads a scenario: a file, a bundled one by name, or an object with a file's keys. `set` changes
 * keys as `--set` does: `{ 'referees.seats': 3 }`. Throws an InputError.
 */
export function loadScenario(from: string | object, set: Record<string, unknown> = {}): Scenario {
  const overrides = overridesOf(set, 'set');
  return typeof from === 'string' ? load(from, overrides).scenario : scenarioFrom(from, overrides);
}

/** Tries whether honest referees would agree on the game in `file`, as `doctor --game` does. Throws an InputError. */
export function checkGame(file: string, options?: CheckGameOptions): Promise<GameReport> {
  return checkGameFile(systemCrypto, openGpu, file, options);
}

/**
 * Judges files and folders of movement, as `scrutineer check` does. A file that cannot be read is
 * listed under `errors`. A path that does not exist throws an InputError.
 */
export function checkFiles(paths: string[], options: CheckOptions = {}): Promise<CheckResult> {
  return checkPaths(paths, options);
}
