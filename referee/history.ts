import type { Envelope, Segment } from '../protocol/envelope.js';
import type { Match } from '../protocol/match.js';
import type { Proof } from '../protocol/packet.js';
import { badSegment, brokenChain } from './proof.js';

/** What adding an envelope settled. */
export interface AddResult {
  /** Segments that can now be judged: no earlier envelope of a followed chain is missing. */
  accepted: Segment[];
  proofs: Proof[];
}

/** One author's envelopes, in whatever order they come. */
export class History {
  /** The first epoch that is missing. Anything later waits behind that hole. */
  next = 0;
  private readonly envelopes = new Map<number, Envelope>();

  constructor(private readonly match: Match) {}

  get(epoch: number): Envelope | undefined {
    return this.envelopes.get(epoch);
  }

  /** The epoch's segment, once every earlier envelope has come. */
  accepted(epoch: number): Segment | undefined {
    return epoch < this.next ? this.get(epoch)?.segment : undefined;
  }

  /** All that are retained, and accepted. */
  get segments(): Segment[] {
    return [...this.envelopes.keys()].flatMap((epoch) => this.accepted(epoch) ?? []);
  }

  /** Whether an envelope for `epoch` would be new, and near enough to keep. */
  wants(epoch: number): boolean {
    return (
      epoch >= this.next &&
      epoch < this.next + this.match.schedule.retainedEpochs &&
      !this.envelopes.has(epoch)
    );
  }

  /** The epochs up to `last` that it wants, the oldest first. */
  missing(last: number, most: number): number[] {
    const epochs: number[] = [];
    const end = Math.min(last, this.next + this.match.schedule.retainedEpochs);
    for (let epoch = this.next; epoch <= end && epochs.length < most; epoch++) {
      if (this.wants(epoch)) epochs.push(epoch);
    }
    return epochs;
  }

  add(envelope: Envelope): AddResult {
    const result: AddResult = {
      accepted: [],
      proofs: envelope.malformedSegment ? [badSegment(envelope)] : [],
    };
    this.envelopes.set(envelope.epoch, envelope);
    for (
      let head = this.get(this.next);
      head && !head.malformedSegment;
      head = this.get(this.next)
    ) {
      const before = this.get(this.next - 1);
      if (head.segment) {
        if (!head.segment.continues(before?.segment)) result.proofs.push(brokenChain(head, before));
        result.accepted.push(head.segment);
      }
      this.envelopes.delete(this.next++ - this.match.schedule.retainedEpochs);
    }
    return result;
  }

  /** Takes back an envelope that was accepted before a restart. */
  restore(envelope: Envelope): void {
    this.envelopes.set(envelope.epoch, envelope);
    this.next = Math.max(this.next, envelope.epoch + 1);
  }
}
