import { isViolation, sameVote } from '../protocol/ballot.js';
import type { Audit } from './audit.js';

/** One peer's count of one audit. Votes that it had not seen, or would not count, are in neither list. */
export interface MajorityVerdict {
  mover: number;
  epoch: number;
  violation: boolean;
  winners: number[];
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
    mover: audit.mover,
    epoch: audit.epoch,
    violation: isViolation(winner),
    winners: votes.filter((vote) => sameVote(vote, winner)).map(({ referee }) => referee),
    outvoted: votes.filter((vote) => !sameVote(vote, winner)).map(({ referee }) => referee),
  };
}
