// What a peer needs of the player that it speaks for.
import type { Bytes } from '../protocol/crypto.js';
import type { Envelope, Segment } from '../protocol/envelope.js';
import type { Claim } from '../protocol/game.js';

/** What a node keeps across a crash, by key. */
export type Stored = ReadonlyMap<string, Bytes>;

/** It plays each tick once, whether an update or a segment asks for it first, so the two cannot differ. */
export interface Mover {
  readonly playedTick: number;
  /** The last tick that it can play yet. When that goes up, its peer is to be sent a `moved` event. */
  readonly readyTick: number;
  /** What is in no segment yet, by the key to store it under. */
  readonly unsigned: Stored;
  /** Plays on to `tick`, unless it has already. */
  advanceTo(tick: number): void;
  /** For an update: its state at `playedTick`, or at an earlier tick that is in no segment yet. */
  stateAt(tick: number): Bytes;
  /** Encodes the next epoch, all of whose ticks it has played. It is not called once its play is over. */
  close(epoch: number): PlayedEpoch;
}

export interface PlayedEpoch {
  body: Bytes;
  /** In the roster's order. */
  cited: readonly Envelope[];
  claim: Claim;
  /** The state that it ends in, if that is too large for a segment. */
  snapshot?: Bytes;
}

export interface MoverContext {
  /** After a restart: the last segment that it had signed, if any. */
  last?: Segment;
  /** The snapshot that this ended in, if any. */
  snapshot?: Bytes;
  /** The others' envelopes of an epoch that it may cite. */
  citable?: (epoch: number) => Envelope[];
  /** What an earlier life of its peer stored. */
  stored?: Stored;
}
