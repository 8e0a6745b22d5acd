import type { Vote } from '../protocol/ballot.js';
import type { Bytes } from '../protocol/crypto.js';
import type { Segment } from '../protocol/segment.js';
import type { Suspicion } from './standings.js';
import type { MajorityVerdict } from './tally.js';

/**
 * Why a peer runs the kernels: for its seats, on a segment that came late, to settle a dispute, or
 * as a convicted mover's keeper, to see which of its segments nobody should have passed.
 */
export type Purpose = 'vote' | 'late' | 'dispute' | 'look-back';

/** What a conviction rests on. A trusted server's word has neither. */
export interface Grounds {
  proof?: Bytes;
  majority?: MajorityVerdict;
}

/** What a referee asks of the peer around it, and tells it. */
export interface RefereeOutput {
  /** Run the kernels, and hand the result to `Referee.checked`. */
  check(purpose: Purpose, segments: Segment[]): void;
  /** The segment's chain is whole. */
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
