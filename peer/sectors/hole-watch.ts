import { NO_BYTES } from '../../protocol/crypto.js';
import type { Envelope } from '../../protocol/envelope.js';
import type { Slot } from '../../protocol/generated/wire.js';
import type { Archive } from '../../referee/archive.js';
import type { Request } from '../catch-up.js';

/** A mover is hidden once it has left so many requests unanswered, for one may be lost or slow. */
const UNANSWERED = 3;

interface Hole {
  teller: number;
  author: number;
  epoch: number;
  asked: number;
}

/**
 * A witness holds no chain, so a keeper tells it of an old hole. The witness asks the mover, and stops
 * showing it only if the envelope does not come. A keeper's lie therefore costs one fetch.
 */
export class HoleWatch {
  /** One for each mover and teller, so that a lying keeper cannot crowd out an honest one. */
  private holes: Hole[] = [];

  constructor(private readonly archive: Archive) {}

  /** Returns what to ask for at once. */
  told(teller: number, { author, epoch }: Pick<Slot, 'author' | 'epoch'>): Request[] {
    const { archive, holes } = this;
    const known = holes.some(
      (hole) => hole.author === author && (hole.teller === teller || hole.epoch === epoch),
    );
    if (known || archive.follows(author) || archive.get(author, epoch)) return [];
    holes.push({ teller, author, epoch, asked: 1 });
    return [requestFor(author, epoch)];
  }

  /** Call it with each envelope that comes. */
  filled({ author, epoch }: Envelope): void {
    if (this.holes.length === 0) return;
    this.holes = this.holes.filter((hole) => hole.author !== author || hole.epoch !== epoch);
    const stays = this.holes.some((hole) => hole.author === author && hole.asked >= UNANSWERED);
    if (!stays) this.archive.holed.delete(author);
  }

  /** A mover that is out of sight stays hidden, and is asked again when it returns. */
  round(company: readonly number[]): Request[] {
    return this.holes.flatMap((hole) => {
      const { author, epoch, asked } = hole;
      if (asked >= UNANSWERED) this.archive.holed.add(author);
      if (asked >= UNANSWERED && !company.includes(author)) return [];
      hole.asked++;
      return requestFor(author, epoch);
    });
  }
}

function requestFor(author: number, epoch: number): Request {
  return { from: author, kind: 'envelopes', slot: { author, epoch, header: NO_BYTES } };
}
