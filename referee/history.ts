import type { Bytes } from '../protocol/crypto.js';
import type { Envelope } from '../protocol/envelope.js';
import type { Match } from '../protocol/match.js';
import { openOwnEnvelope } from '../protocol/packet.js';

/** An older envelope is seldom read, so it is kept as its packet. */
export const DECODED_EPOCHS = 7;

/** One author's envelopes, in whatever order they come. */
export class History {
  /** The first epoch that is missing. Anything later lies behind that hole. */
  next: number;
  /** The last epoch that has come. */
  newest: number;
  /** The last epoch that has been asked for. A hole past it is not yet its author's fault. */
  lastAsked = -1;
  private readonly envelopes = new Map<number, Envelope | Bytes>();
  private readonly retained: number;

  /** It keeps the retained epochs before a hole, as many after it, and as many of the newest. */
  constructor(
    private readonly match: Match,
    /** The epoch from which it follows the chain. */
    first = 0,
    /** Told of each envelope of the whole chain, in order, as it is forgotten. */
    private readonly forgotten?: (epoch: number, packet: Bytes) => void,
  ) {
    this.retained = match.schedule.retainedEpochs;
    [this.next, this.newest] = [first, first - 1];
  }

  get(epoch: number): Envelope | undefined {
    const held = this.envelopes.get(epoch);
    return held instanceof Uint8Array ? openOwnEnvelope(this.match, held) : held;
  }

  get all(): Envelope[] {
    return Array.from(this.envelopes.keys(), (epoch) => this.get(epoch)!);
  }

  get size(): number {
    return this.envelopes.size;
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
    const joined = envelope.epoch === this.next ? [envelope] : [];
    while (envelopes.has(this.next)) {
      if (this.next !== envelope.epoch) joined.push(this.get(this.next)!);
      this.pack(this.next - DECODED_EPOCHS);
      const expired = this.next++ - retained;
      const packet = this.pack(expired);
      if (packet && envelopes.delete(expired)) this.forgotten?.(expired, packet);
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

  private pack(epoch: number): Bytes | undefined {
    const held = this.envelopes.get(epoch);
    if (!held || held instanceof Uint8Array) return held;
    this.envelopes.set(epoch, held.bare);
    return held.bare;
  }

  private isInGap(epoch: number): boolean {
    return epoch >= this.next + this.retained && epoch <= this.newest - this.retained;
  }
}
