import { NO_BYTES } from '../../protocol/crypto.js';
import type { Request } from '../catch-up.js';

/** Something to fetch that belongs to no chain that is followed here. */
export interface Errand {
  kind: Request['kind'];
  author: number;
  epoch: number;
  /** Whom to ask, round by round. After the last it is given up. */
  sources: (readonly number[])[];
  done(): boolean;
}

export class Errands {
  private open: Errand[] = [];

  add(errand: Errand): void {
    if (!errand.done()) this.open.push(errand);
  }

  /** Envelopes up to `dueEpoch` have been signed by now, and later ones wait. */
  round(dueEpoch: number): Request[] {
    this.open = this.open.filter((errand) => errand.sources.length > 0 && !errand.done());
    return this.open.flatMap(({ kind, author, epoch, sources }) =>
      (epoch <= dueEpoch ? sources.shift()! : []).map((from) => ({
        from,
        kind,
        slot: { author, epoch, segmentHash: NO_BYTES },
      })),
    );
  }
}
