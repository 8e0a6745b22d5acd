import type { Envelope, Segment } from '../protocol/envelope.js';
import type { Match } from '../protocol/match.js';
import { isViolation, sameBallot, type Ballot, type Judgement } from '../protocol/vote.js';

/** Of one referee's votes in one audit. Two different ones are already a lie, or show an equivocation. */
const MOST_VOTES = 2;

/** A signed vote. From a seat or not, it convicts its referee if it is false. */
export interface CastVote {
  author: number;
  /** The referee's header that signs it. */
  envelope: Envelope;
  ballot: Ballot;
}

/** A segment that is voted on or judged. An audit has several only if its mover or a voter has lied. */
export interface Question {
  /** The hash of its header, as a key. */
  header: string;
  /** Whether a vote on it says "violation". Once its bytes are here, that convicts someone. */
  disputed?: boolean;
  /** Whether its voters have been asked for it, and what they sent. */
  sought?: boolean;
  fetched?: Envelope;
  /** Set once its bytes are here and have been sent to be judged. */
  segment?: Segment;
  answer?: Judgement;
  /** Set in place of an answer, if this machine could not judge it. */
  undecided?: boolean;
  upheld?: boolean;
  /** How many of the audit's votes have been held against the answer. */
  settled: number;
}

// Every peer keeps every audit, so lists are replaced and not grown, which would leave them spare room.
const NONE: readonly never[] = [];

/** What one peer has seen of the audit of one mover's epoch. */
export class Audit {
  /** The envelopes that call it. */
  calls: readonly Envelope[] = NONE;
  votes: readonly CastVote[] = NONE;
  /** The referees that lacked the segment or the budget. Others can cause either, so it is no fault. */
  abstainers: readonly number[] = NONE;
  questions: readonly Question[] = NONE;

  constructor(
    readonly mover: number,
    readonly epoch: number,
  ) {}

  hasCalled(referee: number): boolean {
    return this.calls.some(({ author }) => author === referee);
  }

  hasAnswered(referee: number): boolean {
    return this.votes.some(({ author }) => author === referee) || this.abstainers.includes(referee);
  }

  votesOf(referee: number): CastVote[] {
    return this.votes.filter(({ author }) => author === referee);
  }

  call(envelope: Envelope): void {
    if (!this.hasCalled(envelope.author)) this.calls = [...this.calls, envelope];
  }

  abstain(referee: number): void {
    if (!this.abstainers.includes(referee)) this.abstainers = [...this.abstainers, referee];
  }

  /** False if the vote has come before, or its referee has cast too many. */
  vote(envelope: Envelope, ballot: Ballot): boolean {
    const earlier = this.votesOf(envelope.author);
    if (earlier.length >= MOST_VOTES || earlier.some((vote) => sameBallot(vote.ballot, ballot)))
      return false;
    this.votes = [...this.votes, { author: envelope.author, envelope, ballot }];
    if (isViolation(ballot)) this.questionOn(ballot.header).disputed = true;
    return true;
  }

  findQuestion(header: string): Question | undefined {
    return this.questions.find((question) => question.header === header);
  }

  questionOn(header: string): Question {
    if (!this.findQuestion(header)) this.questions = [...this.questions, { header, settled: 0 }];
    return this.findQuestion(header)!;
  }
}

/** The audits of the retained epochs. */
export class Audits {
  private readonly epochs = new Map<number, Map<number, Audit>>();
  private oldest = 0;

  constructor(private readonly match: Match) {}

  find(mover: number, epoch: number): Audit | undefined {
    return this.epochs.get(epoch)?.get(mover);
  }

  /** Undefined where no segment is due, or the epoch is forgotten. */
  open(mover: number, epoch: number): Audit | undefined {
    const known = this.find(mover, epoch);
    if (known) return known;
    if (epoch < this.oldest || this.match.ticksDueIn(mover, epoch) === 0) return undefined;
    let audits = this.epochs.get(epoch);
    if (!audits) this.epochs.set(epoch, (audits = new Map<number, Audit>()));
    const audit = new Audit(mover, epoch);
    audits.set(mover, audit);
    return audit;
  }

  ofEpoch(epoch: number): Iterable<Audit> {
    return this.epochs.get(epoch)?.values() ?? [];
  }

  ofMover(mover: number): Audit[] {
    const found: Audit[] = [];
    for (const audits of this.epochs.values())
      if (audits.has(mover)) found.push(audits.get(mover)!);
    return found;
  }

  /** Frees what is held of older audits. They can still be opened anew. */
  freeBefore(epoch: number): void {
    for (const held of this.epochs.keys()) if (held < epoch) this.epochs.delete(held);
  }

  forgetBefore(epoch: number): void {
    for (; this.oldest < epoch; this.oldest++) this.epochs.delete(this.oldest);
  }
}
