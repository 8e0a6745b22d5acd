import { equals } from 'uint8arrays/equals';
import { TAG, type Bytes, type Crypto } from './crypto.js';

export function hashLink(crypto: Crypto, link: Bytes): Bytes {
  return crypto.hash(TAG.link, link);
}

/**
 * A peer's secret hash chain, shown from its tip backwards. Each ticket is fixed before the match
 * id exists, so nobody can choose one, and is secret until shown, so nobody can foresee one.
 */
export class TicketChain {
  private readonly links: Bytes[] = [];

  constructor(crypto: Crypto, secret: Bytes, epochs: number) {
    let link = secret;
    for (let i = 0; i < epochs + 2; i++) this.links.push((link = hashLink(crypto, link)));
    this.links.reverse();
  }

  get tip(): Bytes {
    return this.links[0];
  }

  get firstLink(): Bytes {
    return this.links[1];
  }

  ticket(epoch: number): Bytes {
    return this.links[epoch + 2];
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
