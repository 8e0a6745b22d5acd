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
export class Question {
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
  settled = 0;

  /** `header` is the hash of its header, as a key. */
  constructor(readonly header: string) {}
}

const NONE: readonly never[] = [];

/** Every peer keeps every audit, so a list has no spare room, which a push or a spread would leave. */
function appended<T>(list: readonly T[], item: T): readonly T[] {
  const longer = new Array<T>(list.length + 1);
  for (let i = 0; i < list.length; i++) longer[i] = list[i];
  longer[list.length] = item;
  return longer;
}

function hasAuthor(list: readonly { author: number }[], author: number): boolean {
  for (const one of list) if (one.author === author) return true;
  return false;
}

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
    return hasAuthor(this.calls, referee);
  }

  hasAnswered(referee: number): boolean {
    return hasAuthor(this.votes, referee) || this.abstainers.includes(referee);
  }

  votesOf(referee: number): CastVote[] {
    return this.votes.filter(({ author }) => author === referee);
  }

  call(envelope: Envelope): void {
    if (!this.hasCalled(envelope.author)) this.calls = appended(this.calls, envelope);
  }

  abstain(referee: number): void {
    if (!this.abstainers.includes(referee)) this.abstainers = appended(this.abstainers, referee);
  }

  /** False if the vote has come before, or its referee has cast too many. */
  vote(envelope: Envelope, ballot: Ballot): boolean {
    const { author } = envelope;
    let earlier = 0;
    for (const vote of this.votes)
      if (vote.author === author && (++earlier === MOST_VOTES || sameBallot(vote.ballot, ballot)))
        return false;
    this.votes = appended(this.votes, { author, envelope, ballot });
    if (isViolation(ballot)) this.questionOn(ballot.header).disputed = true;
    return true;
  }

  findQuestion(header: string): Question | undefined {
    for (const question of this.questions) if (question.header === header) return question;
    return undefined;
  }

  questionOn(header: string): Question {
    let question = this.findQuestion(header);
    if (!question) this.questions = appended(this.questions, (question = new Question(header)));
    return question;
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
