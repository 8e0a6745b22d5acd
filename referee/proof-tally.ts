import type { Envelope, Segment } from '../protocol/envelope.js';
import type { Slot } from '../protocol/generated/wire.js';
import { isViolation, sameVote } from '../protocol/vote.js';
import type { Audit, Question } from './audit.js';
import type { Checked, Purpose } from './output.js';
import { badSegment, falseVote } from './proof.js';
import type { Tally, TallyContext } from './tally.js';

const MAX_FETCHES = 8;

/** Settles disputes. Votes say where to look, and recomputing says who lied. */
export class ProofTally implements Tally {
  private readonly unfetched = new Map<Question, { audit: Audit; fetches: number }>();

  constructor(private readonly referee: TallyContext) {}

  get waiting(): boolean {
    return this.unfetched.size > 0;
  }

  voted(audit: Audit): void {
    this.review(audit);
  }

  /** A dispute may be waiting for its segment. */
  received(envelope: Envelope): void {
    const audit = this.referee.audits.find(envelope.author, envelope.epoch);
    const question = audit && find(audit, envelope);
    if (question && !question.segment) this.recompute(question, envelope);
  }

  /** A late segment's mover may have waited to see this peer's ticket, so every one is judged. */
  cameLate(segments: Segment[]): void {
    this.referee.output.check('late', segments);
  }

  /** Keeps this peer's own results, so that it judges a segment only once. */
  judged(purpose: Purpose, results: readonly Checked[]): void {
    for (const { segment, vote } of results) {
      const { envelope } = segment;
      if (purpose === 'look-back' && !isViolation(vote)) continue;
      // A seat holder keeps quiet until its reveal, so that liars commit themselves first.
      if (purpose === 'late' && isViolation(vote)) this.referee.convict(badSegment(envelope));
      const audit = this.referee.audits.open(envelope.author, envelope.epoch);
      if (!audit) continue;
      const question = find(audit, envelope) ?? add(audit, envelope);
      this.unfetched.delete(question);
      Object.assign(question, { segment, answer: vote });
      this.review(audit);
    }
  }

  /** Looks back: whoever passed a bad segment of a convicted mover has lied, disputed or not. */
  convicted(peer: number): void {
    const { audits, archive, scope } = this.referee;
    for (const audit of audits.ofMover(peer)) this.review(audit);
    if (scope.keepsChainOf(peer)) this.lookBackAt(peer, archive.history(peer).segments);
  }

  /** A keeper has seen none of the votes, so it first finds the segments that fail. */
  lookBackAt(mover: number, segments: Segment[]): void {
    const { scope, output } = this.referee;
    if (segments.length > 0 && scope.keepsChainOf(mover)) output.check('look-back', segments);
  }

  /** Each missing segment is asked of its voters in turn, and then of its mover and keepers. */
  *fetches(): Generator<[from: number, Slot]> {
    for (const [question, progress] of this.unfetched) {
      const { author, epoch, segmentHash } = question.subject;
      const voters = progress.audit.votes
        .filter(({ ballot }) => ballot.subject.sameSegment(question.subject))
        .map(({ envelope }) => envelope.author);
      if (progress.fetches < MAX_FETCHES) {
        const holders = [...voters, author, ...this.referee.scope.keepersOf(author)];
        yield [holders[progress.fetches++ % holders.length], { author, epoch, segmentHash }];
      } else {
        this.unfetched.delete(question);
        for (const voter of voters) this.referee.suspect(voter, 'unfetchable');
      }
    }
  }

  /** Settles what can be settled, if the votes disagree or the mover has since been convicted. */
  private review(audit: Audit): void {
    if (!audit.disputed && !this.referee.standings.isConvicted(audit.mover)) return;
    for (const { ballot } of audit.votes) {
      if (!find(audit, ballot.subject)) this.ask(audit, ballot.subject);
    }
    for (const question of audit.questions) this.settle(audit, question);
  }

  private ask(audit: Audit, subject: Envelope): void {
    const question = add(audit, subject);
    const held = this.referee.archive.get(audit.mover, audit.epoch);
    if (held && held.sameSegment(subject)) this.recompute(question, held);
    else this.unfetched.set(question, { audit, fetches: 0 });
  }

  private recompute(question: Question, envelope: Envelope): void {
    this.unfetched.delete(question);
    question.segment = envelope.segment;
    if (envelope.segment) this.referee.output.check('dispute', [envelope.segment]);
    else this.referee.convict(badSegment(envelope));
  }

  /** Compares each new vote with this peer's own answer. */
  private settle(audit: Audit, question: Question): void {
    const { referee } = this;
    const { segment, answer } = question;
    if (!segment || !answer) return;
    while (question.settled < audit.votes.length) {
      const { envelope, ballot } = audit.votes[question.settled++];
      if (!ballot.subject.sameSegment(question.subject)) continue;
      if (isViolation(answer)) {
        // Only a disputed audit counts as upheld, not one that is reviewed after a conviction.
        if (audit.disputed && !question.upheld) {
          question.upheld = true;
          referee.output.upheld(audit.mover, audit.epoch);
        }
        referee.convict(badSegment(segment.envelope));
      }
      if (!sameVote(ballot.vote, answer)) referee.convict(falseVote(envelope, segment.envelope));
    }
  }
}

function find(audit: Audit, envelope: Envelope): Question | undefined {
  return audit.questions.find(({ subject }) => subject.sameSegment(envelope));
}

function add(audit: Audit, subject: Envelope): Question {
  const question = { subject, settled: 0 };
  audit.questions = [...audit.questions, question];
  return question;
}
