// What a game gives to `attach`, and what it gets. docs/library.md is the manual.
import type { GossipSub } from '@libp2p/gossipsub';
import type { Libp2p, PeerId, PrivateKey } from '@libp2p/interface';
import type { GameModule, Point } from '../games/module/contract.js';
import type { State } from '../games/sampled/state.js';
import type { Standing, Suspicion } from '../referee/standings.js';
import type { ProofFile } from './proof-file.js';
import type { GameRules, MatchRules, Player } from './terms.js';

export interface CommonOptions {
  /** Started, and able to dial every other player by its id. */
  node: Libp2p<{ pubsub: GossipSub }>;
  /** The Ed25519 key that the node was made with. */
  privateKey: PrivateKey;
  /** How many seconds to wait for the others. 30 if unset. */
  lobbyTimeout?: number;
  /** Leaves the lobby or the match. */
  signal?: AbortSignal;
  /** It may be the network's fault, and it wears off. */
  onSuspicion?(suspicion: { player: string; reason: Suspicion }): void;
  /** Once for each player that is convicted, which may be this one. */
  onConviction?(conviction: { player: string; proof: ProofFile }): void;
}

/** For a game's module. */
export interface GameAttachOptions<GameState, Options> extends CommonOptions {
  game: GameModule<GameState, Options>;
  /** Everyone, this node included, in any order. */
  players: readonly Pick<Player, 'id'>[];
  rules: GameRules<NoInfer<Options>>;
  /**
   * Another player's signed movement, which no referee may have judged yet. Its ticks only go up. A large
   * `state` is undefined. Any other is freed when this returns.
   */
  onMove?(move: { player: string; tick: number; position: Point; state?: GameState }): void;
}

/** For sampled movement. */
export interface AttachOptions extends CommonOptions {
  /** Everyone, this node included, in any order. */
  players: readonly Player[];
  rules: MatchRules;
  /** Another player's signed movement, which no kernel may have judged yet. Its ticks only go up. */
  onMove?(move: { player: string; tick: number; state: State }): void;
}

/** A match that is being played. */
interface CommonAttachment {
  /** The match id, as the `match` of its proofs has it. */
  readonly id: string;
  /** The ids of the players. A game's `player` is a place in this list. */
  readonly players: readonly string[];
  /** The first tick that this player plays. */
  readonly firstTick: number;
  /** The last tick that is due by the match's clock. */
  readonly dueTick: number;
  /** In this node's eyes, now. */
  standingOf(player: PeerId | string): Standing;
  /** Replays the player's chain, and gives the last tick to which it is whole and legal. */
  verify(player: PeerId | string): Promise<number>;
}

export interface GameAttachment<GameState> extends CommonAttachment {
  /** This player's, after its last input. Only `step` may change it. */
  readonly state: GameState;
  /** Steps this player, and gives its state. Call it for every tick, in order. Throws an InputError. */
  input(tick: number, input: Uint8Array): GameState;
  /** Settles once the peer has left the node. It rejects with whatever the game or a callback threw. */
  readonly finished: Promise<{ interrupted: boolean; podium: { player: string; score: number }[] }>;
}

export interface Attachment extends CommonAttachment {
  /** Hands over this player's state: every tick, from 1, in order. Throws an InputError. */
  move(tick: number, state: Pick<State, 'position'> & Partial<Pick<State, 'orientation'>>): void;
  /** Settles once the peer has left the node. It rejects with whatever a callback threw. */
  readonly finished: Promise<{ interrupted: boolean }>;
}

export type AnyAttachOptions = AttachOptions | GameAttachOptions<unknown, Record<string, unknown>>;
export type AnyAttachment = Attachment | GameAttachment<unknown>;
