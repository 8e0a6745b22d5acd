import type { Ballot, Envelope, Segment } from '../protocol/envelope.js';
import type { Match } from '../protocol/match.js';
import { isViolation, sameVote, type Vote } from '../protocol/vote.js';
import type { Suspicion } from './standings.js';

/** A signed vote. Counted or not, it convicts its referee if it is false. */
export interface CastVote {
  /** The referee's envelope that reveals it. */
  envelope: Envelope;
  ballot: Ballot;
  /** From a seat holder, and committed to before any other vote was seen. */
  counted: boolean;
}

/** A segment that votes name. An audit has several only if its mover equivocated. */
export interface Question {
  subject: Envelope;
  /** Set once its bytes are here and have been sent to be judged. */
  segment?: Segment;
  answer?: Vote;
  upheld?: boolean;
  /** How many of the audit's votes have been held against the answer. */
  settled: number;
}

/** What one referee has said in an audit. */
interface RefereeEntry {
  referee: number;
  called: boolean;
  /** The referee lacked the segment or the budget. Others can cause either, so it is not suspected. */
  abstained: boolean;
  commitment: string | undefined;
  /** Whether its commitment came before any counted vote. */
  inTime: boolean;
  voted: boolean;
  /** A linked list saves memory: every peer keeps every audit, and most have few referees. */
  next: RefereeEntry | undefined;
}

const NOBODY: readonly never[] = [];

/** What one peer has seen of the audit of one mover's epoch. */
export class Audit {
  readonly votes: CastVote[] = [];
  /** Whether the votes give a reason to recompute: they differ, or one says "violation". */
  disputed = false;
  questions: readonly Question[] = NOBODY;
  /** The seats that, as far as this peer knew when its own commitments were due, owed one. */
  private owing: readonly number[] = NOBODY;
  private entries: RefereeEntry | undefined;
  private counted = 0;

  constructor(
    private readonly match: Match,
    readonly mover: number,
    readonly epoch: number,
  ) {}

  /** Whether no vote that would be counted can still come. */
  get allRevealed(): boolean {
    let countable = 0;
    for (let entry = this.entries; entry; entry = entry.next) if (this.mayCount(entry)) countable++;
    return this.counted > 0 && this.counted === countable;
  }

  expectCommitments(): readonly number[] {
    return (this.owing = this.committee);
  }

  /** The callers, and the public seats once anyone has called. */
  get committee(): readonly number[] {
    const { election, schedule } = this.match;
    const seats = election.publicSeats(this.mover, this.epoch);
    let committee = schedule.auditsAll ? seats : NOBODY;
    for (let entry = this.entries; entry; entry = entry.next) {
      if (!entry.called) continue;
      if (committee === NOBODY) committee = seats;
      if (!seats.includes(entry.referee)) committee = [...committee, entry.referee];
    }
    return committee;
  }

  hasCalled(referee: number): boolean {
    for (let entry = this.entries; entry; entry = entry.next)
      if (entry.referee === referee) return entry.called;
    return false;
  }

  /** Whether this very ballot is among the votes. */
  holds({ commitment }: Ballot): boolean {
    return this.votes.some(({ ballot }) => ballot.commitment === commitment);
  }

  call(referee: number): void {
    this.entryOf(referee).called = true;
  }

  abstain(referee: number): void {
    this.entryOf(referee).abstained = true;
  }

  commit(referee: number, hash: string): void {
    const entry = this.entryOf(referee);
    if (entry.commitment !== undefined) return;
    entry.commitment = hash;
    entry.inTime = this.counted === 0;
  }

  reveal(envelope: Envelope, ballot: Ballot): CastVote {
    const entry = this.entryOf(envelope.author);
    const counted = !entry.voted && entry.commitment === ballot.commitment && this.mayCount(entry);
    entry.voted = true;
    if (counted) this.counted++;
    const vote = { envelope, ballot, counted };
    this.votes.push(vote);
    this.disputed ||= isViolation(ballot.vote) || !sameVote(ballot.vote, this.votes[0].ballot.vote);
    return vote;
  }

  /** Who left a step out, once every step is overdue. */
  absentees(): [referee: number, Suspicion][] {
    const absent: [number, Suspicion][] = [];
    for (const referee of this.owing) {
      const { commitment, abstained } = this.entryOf(referee);
      if (commitment === undefined && !abstained) absent.push([referee, 'no-commitment']);
    }
    for (let entry = this.entries; entry; entry = entry.next) {
      if (entry.commitment !== undefined && !entry.voted) absent.push([entry.referee, 'no-reveal']);
    }
    return absent;
  }

  private entryOf(referee: number): RefereeEntry {
    for (let entry = this.entries; entry; entry = entry.next)
      if (entry.referee === referee) return entry;
    const next = this.entries;
    return (this.entries = {
      referee,
      called: false,
      abstained: false,
      commitment: undefined,
      inTime: false,
      voted: false,
      next,
    });
  }

  private mayCount({ referee, called, inTime }: RefereeEntry): boolean {
    return (
      inTime && (called || this.match.election.holdsPublicSeat(referee, this.mover, this.epoch))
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
    const known = this.find(mover, epoch);
    if (known) return known;
    if (epoch < this.oldest || this.match.ticksDueIn(mover, epoch) === 0) return undefined;
    let audits = this.epochs.get(epoch);
    if (!audits) this.epochs.set(epoch, (audits = new Map<number, Audit>()));
    const audit = new Audit(this.match, mover, epoch);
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
