import { bytesOf } from '../protocol/crypto.js';
import type { Envelope } from '../protocol/envelope.js';
import type { Slot } from '../protocol/generated/wire.js';
import type { Audit, Question } from './audit.js';
import type { Records } from './scope.js';

const MOST_ROUNDS = 6;
/** For so many epochs after its own, every honest voter still holds a segment. */
const HELD_EPOCHS = 3;

interface Search {
  audit: Audit;
  rounds: number;
  /** The voters that were asked while they must have held it. */
  owing: Set<number>;
}

/** The segments that votes name and this peer lacks. Each is asked of those who voted on it. */
export class MissingSegments {
  private readonly searches = new Map<Question, Search>();

  constructor(
    private readonly records: Records,
    private readonly unsupplied: (voter: number) => void,
  ) {}

  get size(): number {
    return this.searches.size;
  }

  add(audit: Audit, question: Question): void {
    if (question.sought) return;
    question.sought = true;
    this.searches.set(question, { audit, rounds: 0, owing: new Set() });
  }

  /** The audit that was waiting for this envelope, if any was. */
  found(envelope: Envelope): Audit | undefined {
    const audit = this.size > 0 && this.records.audits.find(envelope.author, envelope.epoch);
    const question = audit && audit.findQuestion(envelope.key);
    if (!question || !this.searches.delete(question)) return undefined;
    question.fetched = envelope;
    return audit;
  }

  /** One round of requests. With `newOnly`, just those that have not been made before. */
  *requests(newOnly = false): Generator<[from: number, Slot]> {
    for (const [question, search] of this.searches) {
      const { audit, owing } = search;
      if (newOnly && search.rounds > 0) continue;
      if (search.rounds++ === MOST_ROUNDS) {
        this.searches.delete(question);
        for (const voter of owing) this.unsupplied(voter);
        continue;
      }
      const slot = { author: audit.mover, epoch: audit.epoch, header: bytesOf(question.header) };
      const votes = audit.votes.filter(({ ballot }) => ballot.header === question.header);
      for (const { envelope } of newOnly ? votes.slice(0, 1) : votes) {
        const { epoch, roster } = this.records;
        // A leaver may be offline already: the farewell that is held need not be its first.
        const owes = audit.epoch >= epoch - HELD_EPOCHS && !roster.isLeaver(envelope.author);
        if (owes) owing.add(envelope.author);
        yield [envelope.author, slot];
      }
    }
  }
}
