import { isViolation, sameVote } from '../protocol/ballot.js';
import type { Envelope } from '../protocol/envelope.js';
import type { Slot } from '../protocol/generated/wire.js';
import type { Proof } from '../protocol/packet.js';
import type { Audit, Question } from './audit.js';
import type { Checked, RefereeOutput } from './output.js';
import { badSegment, falseVote } from './proof.js';

const MAX_FETCHES = 8;

export interface DisputeContext extends Pick<RefereeOutput, 'check' | 'upheld'> {
  held(author: number, epoch: number): Envelope | undefined;
  /** Who should have a mover's segments, besides those who voted on them. */
  holdersOf(mover: number): number[];
  isConvicted(peer: number): boolean;
  convict(proof: Proof): void;
  unfetchable(voter: number): void;
}

/** Votes say where to look; recomputing says who lied. */
export class Disputes {
  private readonly unfetched = new Map<Question, { audit: Audit; fetches: number }>();

  constructor(private readonly context: DisputeContext) {}

  get waiting(): boolean {
    return this.unfetched.size > 0;
  }

  /** Settles what can be settled, if the votes disagree or the mover has since been convicted. */
  review(audit: Audit): void {
    if (!audit.disputed && !this.context.isConvicted(audit.mover)) return;
    for (const { ballot } of audit.votes) {
      if (!this.find(audit, ballot.subject)) this.ask(audit, ballot.subject);
    }
    for (const question of audit.questions) this.settle(audit, question);
  }

  /** Keeps this peer's own result, so that it runs the kernels on a segment only once. */
  answer(audit: Audit, { segment, vote }: Checked): void {
    const question = this.find(audit, segment.envelope) ?? this.add(audit, segment.envelope);
    this.unfetched.delete(question);
    Object.assign(question, { segment, answer: vote });
    this.review(audit);
  }

  /** Offers a complete envelope, in case a dispute waits for its segment. */
  supply(audit: Audit, envelope: Envelope): void {
    const question = this.find(audit, envelope);
    if (question && !question.segment) this.recompute(question, envelope);
  }

  /** Whom to ask next for each missing segment: its voters, in turn. */
  *fetches(): Generator<[from: number, Slot]> {
    for (const [question, progress] of this.unfetched) {
      const { author, epoch, segmentHash } = question.subject;
      const voters = progress.audit.votes
        .filter(({ ballot }) => ballot.subject.sameSegment(question.subject))
        .map(({ envelope }) => envelope.author);
      if (progress.fetches < MAX_FETCHES) {
        const holders = [...voters, ...this.context.holdersOf(author)];
        yield [holders[progress.fetches++ % holders.length], { author, epoch, segmentHash }];
      } else {
        this.unfetched.delete(question);
        for (const voter of voters) this.context.unfetchable(voter);
      }
    }
  }

  private settle(audit: Audit, question: Question): void {
    const { context } = this;
    const { segment, answer } = question;
    if (!segment || !answer) return;
    while (question.settled < audit.votes.length) {
      const { envelope, ballot } = audit.votes[question.settled++];
      if (!ballot.subject.sameSegment(question.subject)) continue;
      if (isViolation(answer)) {
        // Looking back is no credit to the audit: its own votes must have raised the alarm.
        if (audit.disputed && !question.upheld) {
          question.upheld = true;
          context.upheld(audit.mover, audit.epoch);
        }
        context.convict(badSegment(segment.envelope));
      }
      if (!sameVote(ballot.vote, answer)) context.convict(falseVote(envelope, segment.envelope));
    }
  }

  private find(audit: Audit, envelope: Envelope): Question | undefined {
    return audit.questions.find(({ subject }) => subject.sameSegment(envelope));
  }

  private add(audit: Audit, subject: Envelope): Question {
    const question = { subject, settled: 0 };
    audit.questions = [...audit.questions, question];
    return question;
  }

  private ask(audit: Audit, subject: Envelope): void {
    const question = this.add(audit, subject);
    const held = this.context.held(audit.mover, audit.epoch);
    if (held && held.sameSegment(subject)) this.recompute(question, held);
    else this.unfetched.set(question, { audit, fetches: 0 });
  }

  private recompute(question: Question, envelope: Envelope): void {
    this.unfetched.delete(question);
    question.segment = envelope.segment;
    if (envelope.segment) this.context.check('dispute', [envelope.segment]);
    else this.context.convict(badSegment(envelope));
  }
}
