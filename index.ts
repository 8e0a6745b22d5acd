// The library. Everything exported here stays as it is in later releases, so it is kept small.
import { checkPaths, type CheckOptions } from './logs/check/files.js';
import type { CheckResult } from './logs/check/result.js';
// On Node 20, a program's own libp2p node needs this as much as ours do.
import './net/libp2p/with-resolvers.js';
import type {
  AnyAttachment,
  AnyAttachOptions,
  Attachment,
  AttachOptions,
  GameAttachment,
  GameAttachOptions,
  JoinOptions,
} from './embed/options.js';
import {
  checkGameFile,
  type CheckGameOptions,
  type GameReport,
} from './games/plug-ins/check-game.js';
import { systemCrypto } from './net/crypto.js';
import { loadScenario as load } from './sim/scenario/load.js';
import { overridesOf, scenarioFrom } from './sim/scenario/object.js';
import type { Scenario } from './sim/scenario/schema.js';

export { CapabilityError } from './backends/backend.js';
export type { Judgement } from './logs/check/result.js';
export type { CheckLimits } from './logs/check/rules.js';
export { checkSamples, type TimedPosition } from './logs/check/samples.js';
export type { GameRules, MatchRules, Player } from './embed/terms.js';
export type { Cheat, Lie } from './sim/adversaries/custom.js';
export type { Strategy } from './sim/adversaries/strategy.js';
export type { Metrics } from './sim/score/metrics.js';
export { checkKernel, type KernelReport } from './backends/compliance.js';
export type { GameModule as Game, Other, Shape } from './games/module/contract.js';
export { loadKernel } from './games/plug-ins/load.js';
export type { KernelModule } from './games/plug-ins/module.js';
export { verifyPodium, type PodiumFile, type PodiumVerification } from './embed/podium-file.js';
export { verifyProof, type ProofFile, type Verification } from './embed/proof-file.js';
export type { Result } from './sim/score/result.js';
export { runScenario, type Run } from './sim/play/run.js';
export type { RunOptions } from './sim/play/options.js';
export type { State } from './games/sampled/state.js';
export { InputError } from './io/input-error.js';
export type { Attachment, AttachOptions, CheckOptions, CheckResult, Scenario };
export type { GameAttachment, GameAttachOptions, GameReport, JoinOptions };
export type { Store } from './embed/store.js';

/**
 * Reads a scenario: a file, a bundled one by name, or an object with a file's keys. `set` changes
 * keys as `--set` does: `{ 'referees.seats': 3 }`. Throws an InputError.
 */
export function loadScenario(from: string | object, set: Record<string, unknown> = {}): Scenario {
  const overrides = overridesOf(set, 'set');
  return typeof from === 'string' ? load(from, overrides).scenario : scenarioFrom(from, overrides);
}

/**
 * Puts a refereeing peer on your own libp2p node. It resolves as the match starts, once every
 * player has called it with the same players, game and rules. Throws an InputError.
 */
export function attach<GameState, Options>(
  options: GameAttachOptions<GameState, Options> | JoinOptions<GameState, Options>,
): Promise<GameAttachment<GameState>>;
export function attach(options: AttachOptions): Promise<Attachment>;
export async function attach(options: AnyAttachOptions): Promise<AnyAttachment> {
  // Loading libp2p takes a while, and most programs have no use for it.
  return (await import('./embed/attach.js')).attach(options);
}

/** Tries whether honest referees would agree on the game in `file`, as `doctor --game` does. Throws an InputError. */
export function checkGame(file: string, options?: CheckGameOptions): Promise<GameReport> {
  return checkGameFile(systemCrypto, file, options);
}

/**
 * Judges files and folders of movement, as `scrutineer check` does. A file that cannot be read is
 * listed under `errors`. A path that does not exist throws an InputError.
 */
export function checkFiles(paths: string[], options: CheckOptions = {}): Promise<CheckResult> {
  return checkPaths(paths, options);
}
