// What a game gives to `attach`, and what it gets. docs/library.md is the manual.
import type { GossipSub } from '@libp2p/gossipsub';
import type { Libp2p, PeerId, PrivateKey } from '@libp2p/interface';
import type { GameModule, Point } from '../games/module/contract.js';
import type { State } from '../games/sampled/state.js';
import type { Standing, Suspicion } from '../referee/standings.js';
import type { BackendInUse } from './device.js';
import type { ProofFile } from './proof-file.js';
import type { Store } from './store.js';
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
  /** Another player has been admitted or is back, has left, or has been silent for 15 s. */
  onRoster?(news: { player: string; change: 'joined' | 'left' | 'absent' }): void;
  /** It may be the network's fault, and it wears off. */
  onSuspicion?(suspicion: { player: string; reason: Suspicion }): void;
  /** Once for each player that is convicted, which may be this one. */
  onConviction?(conviction: { player: string; proof: ProofFile }): void;
}

interface GameOptions<GameState, Options> extends CommonOptions {
  game: GameModule<GameState, Options>;
  /** Keeps what this player signs. Without one it cannot come back. */
  store?: Store;
  /**
   * Another player's signed movement, which no referee may have judged yet. Its ticks only go up. A large
   * `state` is undefined. Any other is freed when this returns.
   */
  onMove?(move: { player: string; tick: number; position: Point; state?: GameState }): void;
}

/** For those who begin a match of a game's module. */
export interface GameAttachOptions<GameState, Options> extends GameOptions<GameState, Options> {
  /** Everyone who is there at the start, this node included. */
  players: readonly Pick<Player, 'id'>[];
  rules?: GameRules<NoInfer<Options>>;
  join?: undefined;
}

/** For a player that has been admitted, or that comes back. */
export interface JoinOptions<GameState, Options> extends GameOptions<GameState, Options> {
  /** `match` is its id, and `via` any player of it that the node can dial. */
  join: { match: string; via: PeerId | string };
}

/** For the space race, to begin a match or to join one. */
export type RaceOptions = CommonOptions & {
  game: 'race';
  store?: Store;
  /** Another player's signed movement, which no referee may have judged yet. Its ticks only go up. */
  onMove?(move: { player: string; tick: number; position: Point; state: State }): void;
} & (
    | {
        players: readonly Pick<Player, 'id'>[];
        rules?: Omit<GameRules, 'options'>;
        join?: undefined;
      }
    | Pick<JoinOptions<unknown, unknown>, 'join'>
  );

/** For sampled movement. */
export interface AttachOptions extends CommonOptions {
  join?: undefined;
  store?: undefined;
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
  /** The ids of all who have had a place. A game's `player` is a place in this list. */
  readonly players: readonly string[];
  /** Those of them who are here now, and are not convicted. */
  readonly playing: readonly string[];
  /** Undefined if the match has none. */
  readonly admitter: string | undefined;
  /** The first tick that this player is to hand over. */
  readonly firstTick: number;
  /** The last. It is Infinity until a match with no duration is ended. */
  readonly lastTick: number;
  /** The last tick that is due by the match's clock. */
  readonly dueTick: number;
  /** What judges this node's audits now. */
  readonly backend: BackendInUse;
  /** In this node's eyes, now. */
  standingOf(player: PeerId | string): Standing;
  /** Replays the player's chain, and gives the last tick to which it is whole and legal. */
  verify(player: PeerId | string): Promise<number>;
  /** Stops this player, finishes its audits, and settles with `finished`. It takes no place on the podium. */
  leave(): Promise<void>;
  /** Ends the match for all, and settles with `finished`. It is for the admitter, or once that has gone, for most of the rest. */
  end(): Promise<void>;
}

export interface InputOptions {
  /** One of the game's `cheats`, to play in place of `step`. It is for seeing that cheaters are caught. */
  cheat?: string;
}

export interface GameAttachment<GameState> extends CommonAttachment {
  /** This player's, after its last input. Only `step` may change it. */
  readonly state: GameState;
  /** Steps this player, and gives its state. Call it for every tick, in order. Throws an InputError. */
  input(tick: number, input: Uint8Array, options?: InputOptions): GameState;
  /** For the admitter: lets that node join, once. */
  admit(player: PeerId | string): Promise<void>;
  /** Settles once the peer has left the node. It rejects with whatever the game or a callback threw. */
  readonly finished: Promise<{ interrupted: boolean; podium: { player: string; score: number }[] }>;
}

export interface Attachment extends CommonAttachment {
  /** Hands over this player's state: every tick, from 1, in order. Throws an InputError. */
  move(tick: number, state: Pick<State, 'position'> & Partial<Pick<State, 'orientation'>>): void;
  /** Settles once the peer has left the node. It rejects with whatever a callback threw. */
  readonly finished: Promise<{ interrupted: boolean }>;
}

export type AnyFoundOptions =
  | AttachOptions
  | GameAttachOptions<unknown, Record<string, unknown>>
  | Extract<RaceOptions, { players: unknown }>;
export type AnyJoinOptions =
  JoinOptions<unknown, Record<string, unknown>> | Extract<RaceOptions, { join: object }>;
export type AnyAttachOptions = AnyFoundOptions | AnyJoinOptions;
export type AnyAttachment = Attachment | GameAttachment<unknown>;
