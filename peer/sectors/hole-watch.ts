import { NO_BYTES } from '../../protocol/crypto.js';
import type { Envelope } from '../../protocol/envelope.js';
import type { Slot } from '../../protocol/generated/wire.js';
import type { Archive } from '../../referee/archive.js';
import type { Request } from '../catch-up.js';

/** A mover is hidden once it has left so many requests unanswered, for one may be lost or slow. */
const UNANSWERED = 3;

/**
 * A witness holds no chain, so a keeper tells it of an old hole. The witness asks the mover, and stops
 * showing it only if the envelope does not come. A keeper that lies therefore costs one fetch.
 */
export class HoleWatch {
  /** By mover. */
  private readonly holes = new Map<number, { epoch: number; asked: number }>();

  constructor(private readonly archive: Archive) {}

  /** Returns what to ask for at once. */
  told({ author, epoch }: Slot): Request[] {
    if (this.holes.has(author) || this.archive.get(author, epoch)) return [];
    this.holes.set(author, { epoch, asked: 1 });
    return [requestFor(author, epoch)];
  }

  /** Call it with each envelope that comes. */
  filled({ author, epoch }: Envelope): void {
    if (this.holes.get(author)?.epoch !== epoch) return;
    this.holes.delete(author);
    this.archive.holed.delete(author);
  }

  /** A mover that is out of sight stays hidden, and is asked again when it returns. */
  round(company: readonly number[]): Request[] {
    return [...this.holes].flatMap(([author, hole]) => {
      if (hole.asked >= UNANSWERED) this.archive.holed.add(author);
      if (hole.asked >= UNANSWERED && !company.includes(author)) return [];
      hole.asked++;
      return requestFor(author, hole.epoch);
    });
  }
}

function requestFor(author: number, epoch: number): Request {
  return { from: author, kind: 'envelopes', slot: { author, epoch, header: NO_BYTES } };
}
