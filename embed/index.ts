// `scrutineer/peer`: the part of the library that also runs in a page. `scrutineer` exports it all.
// Where Promise.withResolvers is missing, a program's own libp2p node needs this as much as ours do.
import '../net/libp2p/with-resolvers.js';
import { ready } from '#primitives';
import type {
  AnyAttachment,
  AnyAttachOptions,
  Attachment,
  AttachOptions,
  GameAttachment,
  GameAttachOptions,
  JoinOptions,
  RaceOptions,
} from './options.js';
import type { RaceState } from './race-game.js';

export { loadKernel } from '#kernels';
export type { GameModule as Game, Other, Shape } from '../games/module/contract.js';
export type { KernelModule } from '../games/plug-ins/module.js';
export type { State } from '../games/sampled/state.js';
export { InputError } from '../io/input-error.js';
export type { BackendInUse } from './device.js';
export { verifyPodium, type PodiumFile, type PodiumVerification } from './podium-file.js';
export { verifyProof, type ProofFile, type Verification } from './proof-file.js';
export type { Store } from './store.js';
export { indexedDbStore } from './stores/indexed-db.js';
export type { LockedStore } from './stores/locked.js';
export type { GameRules, MatchRules, Player } from './terms.js';
export type { Attachment, AttachOptions, GameAttachment, GameAttachOptions, JoinOptions };
export type { RaceOptions, RaceState };
export { ready };

/**
 * Puts a refereeing peer on your own libp2p node. It resolves as the match starts, once every
 * player has called it with the same players, game and rules. Throws an InputError.
 */
export function attach<GameState, Options>(
  options: GameAttachOptions<GameState, Options> | JoinOptions<GameState, Options>,
): Promise<GameAttachment<GameState>>;
export function attach(options: RaceOptions): Promise<GameAttachment<RaceState>>;
export function attach(options: AttachOptions): Promise<Attachment>;
export async function attach(options: AnyAttachOptions): Promise<AnyAttachment> {
  await ready;
  // Loading libp2p takes a while, and most programs have no use for it.
  return (await import('./attach.js')).attach(options);
}
