import type { Segment } from '../protocol/envelope.js';
import { isViolation } from '../protocol/vote.js';
import type { Audit, Question } from './audit.js';
import type { Checked, Purpose } from './output.js';
import { badSegment, falseVote, isFalse } from './proof.js';
import type { Tally, TallyContext } from './tally.js';

/** Settles disputes. Votes say where to look, and recomputing says who lied. */
export class ProofTally implements Tally {
  constructor(private readonly referee: TallyContext) {}

  /** Recomputes if a vote says "violation", or the mover has since been convicted. A seat checks its colleagues anyway. */
  review(audit: Audit): void {
    const { referee } = this;
    if (referee.standings.isConvicted(audit.mover))
      for (const { ballot } of audit.votes) this.recompute(audit, audit.questionOn(ballot.header));
    for (const question of audit.questions) {
      if (question.disputed) this.recompute(audit, question);
      this.settle(audit, question);
    }
  }

  cameLate(segment: Segment): void {
    this.referee.answerOn(segment, 'late');
  }

  /** A seat convicts only by its signed vote, and a keeper that looks back has nobody left to convict. */
  judged(purpose: Purpose, { segment, vote }: Checked): void {
    if ((purpose === 'late' || purpose === 'podium') && isViolation(vote))
      this.referee.convict(badSegment(segment.envelope));
  }

  /** Looks back: whoever passed a bad segment of a convicted mover has lied, disputed or not. */
  convicted(peer: number): void {
    const { audits, archive } = this.referee;
    for (const audit of audits.ofMover(peer)) this.review(audit);
    const kept = archive.histories.get(peer)?.all ?? [];
    this.lookBackAt(
      peer,
      kept.flatMap(({ segment }) => segment ?? []),
    );
  }

  /** A keeper has seen none of the votes, so it first finds the segments that fail. */
  lookBackAt(mover: number, segments: Segment[]): void {
    const { referee } = this;
    if (segments.length > 0 && referee.scope.keepsChainOf(mover))
      referee.check('look-back', segments);
  }

  private recompute(audit: Audit, question: Question): void {
    if (question.segment) return;
    const { archive, missing } = this.referee;
    const held = archive.get(audit.mover, audit.epoch);
    const envelope = held?.key === question.header ? held : question.fetched;
    if (!envelope) missing.add(audit, question);
    else if (envelope.segment) this.referee.answerOn(envelope.segment, 'dispute');
  }

  /** Compares each new vote with this peer's own answer. */
  private settle(audit: Audit, question: Question): void {
    const { referee } = this;
    const { segment, answer } = question;
    if (!segment || !answer) return;
    // Its own "violation" is about to be signed. Until it is, this peer has accused nobody.
    if (isViolation(answer) && !question.disputed && !referee.standings.isConvicted(audit.mover))
      return;
    while (question.settled < audit.votes.length) {
      const { envelope, ballot } = audit.votes[question.settled++];
      if (ballot.header !== question.header) continue;
      // An audit is upheld by a vote of "violation", and not by looking back after a conviction.
      if (isViolation(answer) && isViolation(ballot) && !question.upheld) {
        question.upheld = true;
        referee.output.upheld(audit.mover, audit.epoch);
      }
      if (isViolation(answer)) referee.convict(badSegment(segment.envelope));
      if (envelope.author === referee.self) continue;
      if (isFalse(referee.match, envelope, ballot, segment.envelope, answer))
        referee.convict(falseVote(envelope, segment.envelope));
    }
  }
}
