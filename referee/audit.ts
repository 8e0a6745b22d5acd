import { isViolation, sameVote, type Ballot } from '../protocol/ballot.js';
import type { Envelope } from '../protocol/envelope.js';
import type { Match } from '../protocol/match.js';
import type { Suspicion } from './standings.js';

/** A signed vote. Counted or not, it convicts its referee if it is false. */
export interface CastVote {
  /** The referee's envelope that reveals it. */
  envelope: Envelope;
  ballot: Ballot;
  /** From a seat holder, and committed to before any other vote was seen. */
  counted: boolean;
}

/** What one peer has seen of the audit of one mover's epoch. */
export class Audit {
  readonly callers: number[] = [];
  readonly votes: CastVote[] = [];
  /** Whether the votes give a reason to recompute: they differ, or one says "violation". */
  disputed = false;
  /** The seats that, as far as this peer knew when its own commitments were due, owed one. */
  private owing: readonly number[] = [];
  /** Seats that said they lacked the segment, or the budget. Others can bring either about. */
  readonly abstainers: number[] = [];
  private readonly commitments = new Map<number, { hash: string; inTime: boolean }>();

  constructor(
    private readonly match: Match,
    readonly mover: number,
    readonly epoch: number,
  ) {}

  /** The callers, and the public seats once anyone has called. */
  get committee(): number[] {
    const { election, schedule } = this.match;
    if (this.callers.length === 0 && !schedule.auditsAll) return [];
    return [...new Set([...election.publicSeats(this.mover, this.epoch), ...this.callers])];
  }

  /** Whether no vote that would be counted can still come. */
  get allRevealed(): boolean {
    const counted = this.votes.filter((vote) => vote.counted).length;
    return (
      counted > 0 &&
      counted === [...this.commitments].filter(([referee]) => this.mayCount(referee)).length
    );
  }

  expectCommitments(): readonly number[] {
    return (this.owing = this.committee);
  }

  commit(referee: number, hash: string): void {
    const inTime = !this.votes.some((vote) => vote.counted);
    if (!this.commitments.has(referee)) this.commitments.set(referee, { hash, inTime });
  }

  reveal(envelope: Envelope, ballot: Ballot): CastVote {
    const referee = envelope.author;
    const counted =
      this.mayCount(referee) &&
      this.commitments.get(referee)!.hash === ballot.commitment &&
      !this.hasVoted(referee);
    const vote = { envelope, ballot, counted };
    this.votes.push(vote);
    this.disputed ||= isViolation(ballot.vote) || !sameVote(ballot.vote, this.votes[0].ballot.vote);
    return vote;
  }

  /** Who left a step out, once every step is overdue. */
  *absentees(): Generator<[referee: number, Suspicion]> {
    for (const referee of this.owing)
      if (!this.commitments.has(referee) && !this.abstainers.includes(referee))
        yield [referee, 'no-commitment'];
    for (const referee of this.commitments.keys())
      if (!this.hasVoted(referee)) yield [referee, 'no-reveal'];
  }

  private hasVoted(referee: number): boolean {
    return this.votes.some(({ envelope }) => envelope.author === referee);
  }

  private mayCount(referee: number): boolean {
    if (!this.commitments.get(referee)?.inTime) return false;
    return (
      this.callers.includes(referee) ||
      this.match.election.holdsPublicSeat(referee, this.mover, this.epoch)
    );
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
    if (epoch < this.oldest || this.match.samplesDue(mover, epoch) === 0) return undefined;
    let audits = this.epochs.get(epoch);
    if (!audits) this.epochs.set(epoch, (audits = new Map<number, Audit>()));
    let audit = audits.get(mover);
    if (!audit) audits.set(mover, (audit = new Audit(this.match, mover, epoch)));
    return audit;
  }

  ofEpoch(epoch: number): Iterable<Audit> {
    return this.epochs.get(epoch)?.values() ?? [];
  }

  ofMover(mover: number): Audit[] {
    return [...this.epochs.values()].flatMap((audits) => audits.get(mover) ?? []);
  }

  forgetBefore(epoch: number): void {
    for (; this.oldest < epoch; this.oldest++) this.epochs.delete(this.oldest);
  }
}
