// What differs between the ways to play under `attach`: a game's module, the race, and sampled movement.
import type { AnyMatch } from '../games/open.js';
import type { PeerParts } from '../peer/peer.js';
import type { Charter } from '../protocol/charter.js';
import type { Bytes } from '../protocol/crypto.js';
import type { Segment } from '../protocol/envelope.js';
import type { GameId } from '../protocol/generated/wire.js';
import type { MatchCode } from './evidence.js';

export interface PlayedGame {
  code: MatchCode;
  join(match: AnyMatch, self: number): OwnPlayer;
}

export interface JoinableGame extends PlayedGame {
  /** Whether the match that a player asks to join is of this game. */
  isIn(charter: Charter): boolean;
}

/** With what its founders put into the charter. */
export interface OwnGame extends PlayedGame {
  id: GameId;
  /** Each member's, in the roster's order. */
  data: Bytes[];
  /** What the lobby compares, each under the words for a player that has another. */
  compared: Record<string, unknown>;
}

/** Takes another player's movement at one tick, as `onMove` is given it. */
export type Tell = (tick: number, seen: object) => void;

export interface OwnPlayer {
  /** The method by which the game loop hands over a tick. */
  readonly handedBy: 'input' | 'move';
  moverFor: PeerParts['moverFor'];
  /** The last tick that the game loop has handed over. */
  readonly lastTick: number;
  /** A module's or the race's state at that tick. */
  readonly state?: unknown;
  /** Set while a module is being loaded again, and can judge nothing. */
  readonly reloading?: Promise<void>;
  /**
   * Checks what the game loop gives for the next tick, and throws an InputError that names `source`.
   * Returns what plays the tick.
   */
  accept(given: unknown, source: string, options?: unknown): () => void;
  seeUpdate(tick: number, state: Bytes, tell: Tell): void;
  /** `everyTick` is set where no updates show the ticks before its last. */
  seeSegment(segment: Segment, everyTick: boolean, tell: Tell): void;
}
