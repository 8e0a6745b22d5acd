// How votes become convictions. ProofTally recomputes, and MajorityTally counts.
import type { Segment } from '../protocol/envelope.js';
import type { Proof } from '../protocol/packet.js';
import type { Vote } from '../protocol/vote.js';
import type { Audit } from './audit.js';
import type { MissingSegments } from './missing-segments.js';
import type { Checked, MajorityVerdict, Purpose, RefereeOutput } from './output.js';
import type { Records, Scope } from './scope.js';

/** A referee tells its tally of each of these as it happens. A tally has only those that it acts on. */
export interface Tally {
  /** An audit has one more vote, segment or answer. */
  review?(audit: Audit): void;
  endEpoch?(epoch: number): void;
  /** Another's segment has come when its mover could have known that this peer would not audit it. */
  cameLate?(segment: Segment): void;
  /** This peer's own judging has given this result. */
  judged?(purpose: Purpose, result: Checked): void;
  convicted?(peer: number): void;
  /** These segments are of a mover that is convicted. */
  lookBackAt?(mover: number, segments: Segment[]): void;
}

/** What a tally needs of its referee. */
export interface TallyContext extends Records {
  readonly scope: Scope;
  readonly missing: MissingSegments;
  readonly output: Pick<RefereeOutput, 'upheld'>;
  check(purpose: Purpose, segments: Segment[]): void;
  answerOn(segment: Segment, purpose: Purpose): Vote | undefined;
  convict(proof: Proof): void;
  convictUnproven(peer: number, majority: MajorityVerdict): void;
}
