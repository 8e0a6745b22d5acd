import type { Envelope } from '../protocol/envelope.js';

/** One author's envelopes, in whatever order they come. */
export class History {
  /** The first epoch that is missing. Anything later lies behind that hole. */
  next: number;
  /** The last epoch that has come. */
  newest: number;
  /** The last epoch that has been asked for. A hole past it is not yet its author's fault. */
  lastAsked = -1;
  private readonly envelopes = new Map<number, Envelope>();

  /** It keeps `retained` epochs before a hole, as many after it, and as many of the newest. */
  constructor(
    private readonly retained: number,
    /** The epoch from which it follows the chain. */
    first = 0,
    /** Told of each envelope of the whole chain, in order, as it is forgotten. */
    private readonly forgotten?: (envelope: Envelope) => void,
  ) {
    [this.next, this.newest] = [first, first - 1];
  }

  get(epoch: number): Envelope | undefined {
    return this.envelopes.get(epoch);
  }

  get all(): Envelope[] {
    return [...this.envelopes.values()];
  }

  /** Whether an envelope for `epoch` would be new, and kept. */
  wants(epoch: number): boolean {
    return epoch >= this.next && !this.envelopes.has(epoch) && !this.isInGap(epoch);
  }

  /** The epochs up to `last` that would close the hole, the oldest first. */
  missing(last: number, most: number): number[] {
    const epochs: number[] = [];
    const end = Math.min(last, this.next + this.retained - 1);
    for (let epoch = this.next; epoch <= end && epochs.length < most; epoch++)
      if (!this.envelopes.has(epoch)) epochs.push(epoch);
    return epochs;
  }

  /** Returns the envelopes that no longer lie behind a hole. */
  add(envelope: Envelope): Envelope[] {
    const { envelopes, retained } = this;
    envelopes.set(envelope.epoch, envelope);
    this.newest = Math.max(this.newest, envelope.epoch);
    const joined: Envelope[] = [];
    while (envelopes.has(this.next)) {
      joined.push(envelopes.get(this.next)!);
      const old = envelopes.get(this.next++ - retained);
      if (old && envelopes.delete(old.epoch)) this.forgotten?.(old);
    }
    if (envelopes.size > 4 * retained)
      for (const epoch of envelopes.keys()) if (this.isInGap(epoch)) envelopes.delete(epoch);
    return joined;
  }

  /** Takes back an envelope that had no hole before it, before a restart. */
  restore(envelope: Envelope): void {
    this.next = Math.max(this.next, envelope.epoch);
    this.add(envelope);
  }

  /** Keeps only the envelope that the next must go on from. */
  trim(): void {
    for (const epoch of this.envelopes.keys())
      if (epoch !== this.next - 1) this.envelopes.delete(epoch);
  }

  private isInGap(epoch: number): boolean {
    return epoch >= this.next + this.retained && epoch <= this.newest - this.retained;
  }
}
