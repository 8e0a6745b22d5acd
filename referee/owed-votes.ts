// Suspicion of a silent referee is first-hand. A public seat owes a vote only to a peer that called
// the audit, and a caller only to the public seats. An abstention settles either.
import type { Envelope } from '../protocol/envelope.js';
import type { Audit } from './audit.js';
import type { Records } from './scope.js';

/** The envelopes that may answer an audit, by how many epochs they follow its segment. */
export const ANSWER_AGES = [1, 2, 3];
export const LAST_AGE = ANSWER_AGES.at(-1)!;

export class OwedVotes {
  /** By epoch and author: the refereeing that has come, and whether it came before the next was due. */
  private readonly heard = new Map<number, Map<number, boolean>>();
  /** By author: the last epoch whose envelope came far too early, and so could answer no call. */
  private readonly signedAhead = new Map<number, number>();

  constructor(private readonly records: Records) {}

  hear({ author, epoch, refereeing }: Envelope): void {
    const { epoch: now, roster, match } = this.records;
    // A peer that knows of other members may have drawn other seats.
    if (refereeing!.admissions !== roster.size - match.founders) return;
    if (epoch < now - LAST_AGE || this.hasHeard(author, epoch)) return;
    const authors = this.heard.get(epoch) ?? new Map<number, boolean>();
    this.heard.set(epoch, authors.set(author, epoch >= now));
  }

  hearEarly({ author, epoch }: Envelope): void {
    this.signedAhead.set(author, Math.max(epoch, this.signedAhead.get(author) ?? 0));
  }

  hasHeard(author: number, epoch: number): boolean {
    return this.heard.get(epoch)?.has(author) ?? false;
  }

  /** Who owes this peer an answer in the audit, and has given none. */
  debtorsIn(audit: Audit): number[] {
    const { match, self, roster, epoch } = this.records;
    if (audit.calls.length === 0 || this.records.isEjected(audit.mover)) return [];
    const seats = match.election.publicSeats(audit.mover, audit.epoch);
    const debtors: number[] = [];
    if (audit.hasCalled(self))
      for (const seat of seats)
        if (this.isAwaited(audit, seat) && roster.isPresent(seat, epoch)) debtors.push(seat);
    if (seats.includes(self) && roster.isPresent(self, epoch))
      for (const { author } of audit.calls)
        if (this.isAwaited(audit, author) && !debtors.includes(author)) debtors.push(author);
    return debtors;
  }

  private isAwaited(audit: Audit, peer: number): boolean {
    return peer !== this.records.self && !audit.hasAnswered(peer) && !this.records.isEjected(peer);
  }

  /**
   * As `epoch` ends: the debtors that have said all that they will. Their envelopes after the call
   * came on time, so the way was open for the call too.
   */
  defaulters(epoch: number): number[] {
    const audited = epoch - 1 - LAST_AGE;
    const isHeard = (peer: number, age: number): boolean =>
      age === 1 ? this.hasHeard(peer, audited + 1) : !!this.heard.get(audited + age)?.get(peer);
    const defaulters = [...this.records.audits.ofEpoch(audited)]
      .flatMap((audit) => this.debtorsIn(audit))
      .filter((peer) => ANSWER_AGES.every((age) => isHeard(peer, age)))
      .filter((peer) => (this.signedAhead.get(peer) ?? 0) <= audited);
    for (const held of this.heard.keys()) if (held <= audited + 1) this.heard.delete(held);
    return defaulters;
  }
}
