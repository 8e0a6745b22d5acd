import { isViolation, sameVote } from '../protocol/vote.js';
import type { Audit } from './audit.js';
import type { MajorityVerdict } from './output.js';
import type { Tally, TallyContext } from './tally.js';

/** The classical rule: the count decides, and nobody recomputes. With no majority, nobody is blamed. */
export class MajorityTally implements Tally {
  readonly waiting = false;
  private readonly counted = new WeakSet<Audit>();

  constructor(private readonly referee: TallyContext) {}

  voted(audit: Audit): void {
    if (audit.allRevealed) this.closed(audit);
  }

  closed(audit: Audit): void {
    const verdict = this.counted.has(audit) ? undefined : majorityOf(audit);
    this.counted.add(audit);
    if (!verdict) return;
    const { mover, epoch, violation, outvoted } = verdict;
    if (violation) this.referee.output.upheld(mover, epoch);
    for (const peer of violation ? [mover, ...outvoted] : outvoted)
      this.referee.convictUnproven(peer, verdict);
  }

  fetches(): [] {
    return [];
  }
}

function majorityOf(audit: Audit): MajorityVerdict | undefined {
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
