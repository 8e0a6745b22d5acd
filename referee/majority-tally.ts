import type { Envelope } from '../protocol/envelope.js';
import { TicketChecker } from '../protocol/tickets.js';
import { isViolation } from '../protocol/vote.js';
import type { Audit } from './audit.js';
import type { MajorityVerdict } from './output.js';
import type { Tally, TallyContext } from './tally.js';

/** An audit is counted this many epochs after its segment if all its public seats have answered, and else one later. */
const COUNTING_AGE = 2;

/** The classical rule: the count decides, and nobody recomputes. With no majority, nobody is blamed. */
export class MajorityTally implements Tally {
  private readonly counted = new WeakSet<Audit>();
  private readonly tickets = new Map<number, TicketChecker>();

  constructor(private readonly referee: TallyContext) {}

  /** By the clock, so that no referee can end an audit by voting early, and all count the same votes. */
  endEpoch(epoch: number): void {
    const { audits } = this.referee;
    for (const audit of audits.ofEpoch(epoch - COUNTING_AGE - 1)) this.count(audit);
    for (const audit of audits.ofEpoch(epoch - COUNTING_AGE))
      if (this.seatsOf(audit).every((seat) => audit.hasAnswered(seat))) this.count(audit);
  }

  private count(audit: Audit): void {
    const verdict = this.counted.has(audit) ? undefined : this.verdictOf(audit);
    this.counted.add(audit);
    if (!verdict) return;
    const { mover, epoch, violation, outvoted } = verdict;
    if (violation) this.referee.output.upheld(mover, epoch);
    for (const peer of violation ? [mover, ...outvoted] : outvoted)
      this.referee.convictUnproven(peer, verdict);
  }

  private verdictOf(audit: Audit): MajorityVerdict | undefined {
    if (!audit.questions.some(({ disputed }) => disputed)) return undefined;
    const seats = this.seatsOf(audit);
    const hidden = audit.calls.filter((call) => this.provesSeat(call, audit));
    const votes = [...new Set([...seats, ...hidden.map(({ author }) => author)])].flatMap(
      (referee) =>
        audit
          .votesOf(referee)
          .slice(0, 1)
          .map(({ ballot }) => ({ referee, firstBadTick: ballot.firstBadTick })),
    );
    // Without a quorum, a referee that voted where no other knew of the audit would decide alone.
    const present = votes.filter(({ referee }) => seats.includes(referee));
    if (2 * present.length <= seats.length && seats.length > 0) return undefined;
    const voting = (tick: number, same: boolean): number[] =>
      votes.filter((vote) => (vote.firstBadTick === tick) === same).map(({ referee }) => referee);
    const winner = votes.find((vote) => 2 * voting(vote.firstBadTick, true).length > votes.length);
    if (!winner) return undefined;
    return {
      mover: audit.mover,
      epoch: audit.epoch,
      violation: isViolation(winner),
      winners: voting(winner.firstBadTick, true),
      outvoted: voting(winner.firstBadTick, false),
    };
  }

  /** Of the plain draw, since peers need not agree on stand-ins. An ejected seat counts if it had voted. */
  private seatsOf(audit: Audit): number[] {
    const { referee } = this;
    return referee.match.election
      .publicSeats(audit.mover, audit.epoch)
      .filter((seat) => !referee.isEjected(seat) || audit.hasAnswered(seat));
  }

  /** Whether the caller's ticket is its own, and draws it a hidden seat on this audit. */
  private provesSeat({ author, refereeing }: Envelope, { mover, epoch }: Audit): boolean {
    const { match } = this.referee;
    const { ticket } = refereeing!;
    if (!this.tickets.has(author))
      this.tickets.set(author, new TicketChecker(match.crypto, match.member(author).link));
    return (
      this.tickets.get(author)!.accepts(epoch, ticket) &&
      match.election.hiddenMovers(author, epoch, ticket).includes(mover)
    );
  }
}
