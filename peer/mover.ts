// What a peer needs of the player that it speaks for.
import type { Bytes } from '../protocol/crypto.js';
import type { Envelope } from '../protocol/envelope.js';
import type { History } from '../referee/history.js';
import type { Referee } from '../referee/referee.js';
import type { Stored } from './store.js';

/** It plays each tick once, whether an update or a segment asks for it first, so the two cannot differ. */
export interface Mover {
  /** The last tick that it has played, and its state then. */
  readonly playedTick: number;
  readonly state: Bytes;
  /** The last tick that it can play yet. When that goes up, its peer is to be sent a `moved` event. */
  readonly readyTick: number;
  /** What is in no segment yet, by the key to store it under. */
  readonly unsigned: Stored;
  /** Plays on to `tick`, unless it has already. */
  advanceTo(tick: number): void;
  /** Plays what is left of the epoch, and encodes it. Empty once its play is over. */
  segment(epoch: number): Bytes;
}

export interface MoverContext {
  /** Its own signed envelopes. */
  own: Pick<History, 'next' | 'get'>;
  /** The others' envelopes of an epoch that it may cite. */
  citable?: (epoch: number) => Envelope[];
  /** What an earlier life of its peer stored. */
  stored?: Stored;
}

export function moverContext(self: number, referee: Referee, stored?: Stored): MoverContext {
  return {
    own: referee.archive.history(self),
    citable: (epoch) => referee.citable(epoch).filter(({ author }) => author !== self),
    stored,
  };
}
