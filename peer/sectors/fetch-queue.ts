import { NO_BYTES } from '../../protocol/crypto.js';
import type { Request } from '../catch-up.js';

/** Something to fetch that belongs to no chain that is followed here. */
export interface PendingFetch {
  kind: Request['kind'];
  author: number;
  epoch: number;
  /** Whom to ask, round by round. After the last it is given up. */
  sources: (readonly number[])[];
  done(): boolean;
}

export class FetchQueue {
  private open: PendingFetch[] = [];

  add(pending: PendingFetch): void {
    if (!pending.done()) this.open.push(pending);
  }

  /** Envelopes up to `dueEpoch` have been signed by now, and later ones wait. */
  round(dueEpoch: number): Request[] {
    this.open = this.open.filter((pending) => pending.sources.length > 0 && !pending.done());
    return this.open.flatMap(({ kind, author, epoch, sources }) =>
      (epoch <= dueEpoch ? sources.shift()! : []).map((from) => ({
        from,
        kind,
        slot: { author, epoch, header: NO_BYTES },
      })),
    );
  }
}
