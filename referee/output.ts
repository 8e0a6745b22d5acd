import type { Admitted } from '../protocol/admission.js';
import type { Bytes } from '../protocol/crypto.js';
import type { Envelope, Segment } from '../protocol/envelope.js';
import type { Judgement, Subject } from '../protocol/vote.js';
import type { Suspicion } from './standings.js';

/**
 * Why a peer judges a segment: for its seats, because it came late, to settle a dispute, as a
 * convicted mover's keeper to see which segments nobody should have passed, or for the podium.
 */
export type Purpose = 'vote' | 'late' | 'dispute' | 'look-back' | 'podium';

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
  /** Judge these, and hand the results to `Referee.judged`. */
  check(purpose: Purpose, segments: Segment[]): void;
  /** Ask the mover for the snapshot that its segment starts from. */
  askForSnapshot?(subject: Subject): void;
  /** The segment is new here. It can be judged, whatever is missing before it. */
  received(segment: Segment): void;
  /** The segment lies behind no hole, and so may be shown and cited. */
  shown(segment: Segment): void;
  /** Another peer has called the audit, or voted "violation" in it. */
  called?(audit: Subject, caller: number): void;
  /** The segment's own audit ended in "violation". */
  upheld(mover: number, epoch: number): void;
  /** `relayed` is set where gossip is carrying the proof already. */
  convicted(peer: number, grounds: Grounds, relayed: boolean): void;
  suspected(peer: number, reason: Suspicion): void;
  /** The roster has a new member. */
  admitted?(member: Admitted): void;
  /** This is the earliest envelope that is known in which its author has retired. */
  retired?(farewell: Envelope): void;
  /** A member has been silent for so long that it is taken to have gone; or it is heard after that. */
  absent?(peer: number, absent: boolean): void;
  /** Play ends sooner than was known. */
  ending?(): void;
  /** A suspicion has worn off. */
  cleared?(peer: number): void;
}

export interface Checked {
  segment: Segment;
  vote: Judgement;
}
