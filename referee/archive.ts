import type { Envelope, Segment } from '../protocol/envelope.js';
import type { Match } from '../protocol/match.js';
import { History, type AddResult } from './history.js';
import { badSegment, brokenChain } from './proof.js';

/**
 * The envelopes that one node holds: the whole chain of each author that it follows, and with
 * sectors a few recent envelopes of the movers that it was near or refereed.
 */
export class Archive {
  /** By author, in the roster's order. */
  readonly histories: ReadonlyMap<number, History>;
  /** The envelopes of authors that it does not follow: by epoch, and then by author. */
  private readonly unchained = new Map<number, Map<number, Envelope>>();

  constructor(match: Match, followed: readonly number[]) {
    this.histories = new Map(
      followed.toSorted((a, b) => a - b).map((author) => [author, new History(match)]),
    );
  }

  follows(author: number): boolean {
    return this.histories.has(author);
  }

  /** Of an author that it follows. */
  history(author: number): History {
    return this.histories.get(author)!;
  }

  get(author: number, epoch: number): Envelope | undefined {
    const history = this.histories.get(author);
    return history ? history.get(epoch) : this.unchained.get(epoch)?.get(author);
  }

  /** The segment, unless it waits behind a hole in a chain that is followed here. */
  accepted(author: number, epoch: number): Segment | undefined {
    const history = this.histories.get(author);
    return history ? history.accepted(epoch) : this.get(author, epoch)?.segment;
  }

  /** Whether the epoch is one that its author's chain has passed, held or not. */
  isPast(author: number, epoch: number): boolean {
    return epoch < (this.histories.get(author)?.next ?? 0);
  }

  /** All whose envelope for `epoch` may be here, in the roster's order. */
  authorsIn(epoch: number): number[] {
    const authors = [...this.histories.keys(), ...(this.unchained.get(epoch)?.keys() ?? [])];
    return authors.sort((a, b) => a - b);
  }

  /** Undefined if the envelope is not new, or too far from its author's chain to keep. */
  add(envelope: Envelope): AddResult | undefined {
    const history = this.histories.get(envelope.author);
    if (!history) return this.addUnchained(envelope);
    return history.wants(envelope.epoch) ? history.add(envelope) : undefined;
  }

  forgetUnchainedBefore(epoch: number): void {
    for (const held of this.unchained.keys()) if (held < epoch) this.unchained.delete(held);
  }

  private addUnchained(envelope: Envelope): AddResult | undefined {
    const { author, epoch, segment } = envelope;
    let unchained = this.unchained.get(epoch);
    if (!unchained) this.unchained.set(epoch, (unchained = new Map<number, Envelope>()));
    if (unchained.has(author)) return undefined;
    unchained.set(author, envelope);
    if (!segment)
      return { accepted: [], proofs: envelope.malformedSegment ? [badSegment(envelope)] : [] };

    const result: AddResult = { accepted: [segment], proofs: [] };
    const [before, after] = [this.accepted(author, epoch - 1), this.accepted(author, epoch + 1)];
    if ((before || epoch === 0) && !segment.continues(before))
      result.proofs.push(brokenChain(envelope, before?.envelope));
    if (after && !after.continues(segment))
      result.proofs.push(brokenChain(after.envelope, envelope));
    return result;
  }
}
