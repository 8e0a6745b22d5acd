import type { Bytes } from '../protocol/crypto.js';
import type { Segment } from '../protocol/envelope.js';
import type { Vote } from '../protocol/vote.js';
import type { Suspicion } from './standings.js';

/**
 * Why a peer judges a segment: for its seats, because it came late, to settle a dispute, or
 * as a convicted mover's keeper, to see which of its segments nobody should have passed.
 */
export type Purpose = 'vote' | 'late' | 'dispute' | 'look-back';

/** One peer's count of one audit. Votes that it had not seen, or would not count, are in neither list. */
export interface MajorityVerdict {
  mover: number;
  epoch: number;
  violation: boolean;
  winners: number[];
  /** The referees who voted otherwise. */
  outvoted: number[];
}

/** What a conviction rests on. A trusted server's word has neither. */
export interface Grounds {
  proof?: Bytes;
  majority?: MajorityVerdict;
}

/** What a referee asks of the peer around it, and tells it. */
export interface RefereeOutput {
  /** Judge these, and hand the results to `Tally.judged`. */
  check(purpose: Purpose, segments: Segment[]): void;
  /** The segment can now be judged: it waits for no earlier envelope. */
  accepted(segment: Segment): void;
  /** The segment's own audit ended in "violation". */
  upheld(mover: number, epoch: number): void;
  /** `found` is false where the proof came from another peer, or there is none. */
  convicted(peer: number, grounds: Grounds, found: boolean): void;
  suspected(peer: number, reason: Suspicion): void;
  /** A suspicion has worn off. */
  cleared?(peer: number): void;
}

export interface Checked {
  segment: Segment;
  vote: Vote;
}
