// How votes become convictions. ProofTally recomputes, and MajorityTally counts.
import type { Envelope, Segment } from '../protocol/envelope.js';
import type { Slot } from '../protocol/generated/wire.js';
import type { Proof } from '../protocol/packet.js';
import type { Audit } from './audit.js';
import type { Checked, MajorityVerdict, Purpose, RefereeOutput } from './output.js';
import type { Records, Scope } from './scope.js';
import type { Suspicion } from './standings.js';

/** A referee tells its tally of each of these as it happens. A tally has only those that it acts on. */
export interface Tally {
  /** An audit has one more vote. */
  voted(audit: Audit): void;
  /** An audit's last votes are overdue. */
  closed?(audit: Audit): void;
  /** A complete envelope has come, new or not. */
  received?(envelope: Envelope): void;
  /** Another's segments have come after this peer's ticket for them was out. */
  cameLate?(segments: Segment[]): void;
  /** This peer's own judging has given these results. */
  judged?(purpose: Purpose, results: readonly Checked[]): void;
  convicted?(peer: number): void;
  /** More segments have come from a mover that is convicted. */
  lookBackAt?(mover: number, segments: Segment[]): void;
  /** Whether it waits for a segment, and whom to ask next for each. */
  readonly waiting: boolean;
  fetches(): Iterable<[from: number, Slot]>;
}

/** What a tally needs of its referee. */
export interface TallyContext extends Records {
  readonly scope: Scope;
  readonly output: Pick<RefereeOutput, 'check' | 'upheld'>;
  convict(proof: Proof): void;
  convictUnproven(peer: number, majority: MajorityVerdict): void;
  suspect(peer: number, reason: Suspicion): void;
}
