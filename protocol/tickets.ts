import { equals } from 'uint8arrays/equals';
import { HASH_BYTES, TAG, words, type Bytes, type Crypto } from './crypto.js';
import type { Rules } from './generated/wire.js';
import { isOpen, Schedule } from './schedule.js';

export function hashLink(crypto: Crypto, link: Bytes): Bytes {
  return crypto.hash(TAG.link, link);
}

/** How many tickets a chain holds. Only a majority has them shown, so an open match needs none in advance. */
export function chainedEpochs(rules: Rules): number {
  return isOpen(rules) ? 0 : new Schedule(rules).playEpochs;
}

/**
 * A peer's secret hash chain, shown from its tip backwards. Each ticket is fixed before the match
 * id exists, so nobody can choose one, and is secret until shown, so nobody can foresee one.
 */
export class TicketChain {
  /** End to end, from the tip. As separate arrays, a long match's would take seven times the memory. */
  private readonly links: Bytes;

  constructor(
    private readonly crypto: Crypto,
    private readonly secret: Bytes,
    private readonly epochs: number,
  ) {
    this.links = new Uint8Array((epochs + 2) * HASH_BYTES);
    let link = secret;
    for (let i = epochs + 1; i >= 0; i--)
      this.links.set((link = hashLink(crypto, link)), i * HASH_BYTES);
  }

  get tip(): Bytes {
    return this.link(0);
  }

  get firstLink(): Bytes {
    return this.link(1);
  }

  ticket(epoch: number): Bytes {
    if (epoch < this.epochs) return this.link(epoch + 2);
    return this.crypto.hash(TAG.ticket, this.secret, words(epoch));
  }

  private link(index: number): Bytes {
    return this.links.slice(index * HASH_BYTES, (index + 1) * HASH_BYTES);
  }
}

/** Checks one peer's tickets. It keeps the newest, so that the usual check is a single hash. */
export class TicketChecker {
  private epoch = -1;

  constructor(
    private readonly crypto: Crypto,
    private link: Bytes,
  ) {}

  accepts(epoch: number, ticket: Bytes): boolean {
    const newer = epoch > this.epoch;
    let link = newer ? ticket : this.link;
    for (let i = Math.abs(epoch - this.epoch); i > 0; i--) link = hashLink(this.crypto, link);
    if (!equals(link, newer ? this.link : ticket)) return false;
    if (newer) [this.epoch, this.link] = [epoch, ticket];
    return true;
  }
}
