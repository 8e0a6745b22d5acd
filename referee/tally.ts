import { isViolation, sameVote } from '../protocol/ballot.js';
import type { Audit } from './audit.js';

export interface MajorityVerdict {
  violation: boolean;
  /** The referees who voted otherwise. */
  outvoted: number[];
}

/** The classical rule: the count decides, and nobody recomputes. With no majority, nobody is blamed. */
export function majorityOf(audit: Audit): MajorityVerdict | undefined {
  const votes = audit.votes
    .filter(({ counted }) => counted)
    .map(({ envelope, ballot }) => ({ referee: envelope.author, ...ballot.vote }));
  const winner = votes.find((a) => 2 * votes.filter((b) => sameVote(a, b)).length > votes.length);
  if (!winner) return undefined;
  return {
    violation: isViolation(winner),
    outvoted: votes.filter((vote) => !sameVote(vote, winner)).map(({ referee }) => referee),
  };
}
