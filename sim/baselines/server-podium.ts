import type { Outbox } from '../../peer/machine.js';
import { byRank, type Finish } from '../../referee/podium.js';

/** A server's podium: the best of the clients that have finished, and that it has not convicted. */
export class ServerPodium {
  /** The best first. */
  private readonly ranking: Finish[] = [];
  private readonly entered = new Set<number>();

  constructor(
    /** How many places there are. */
    private readonly size: number,
    private readonly outbox: Outbox,
  ) {}

  enter(finish: Finish): void {
    if (this.size === 0 || this.entered.has(finish.author)) return;
    this.entered.add(finish.author);
    const place = this.ranking.findLastIndex((other) => byRank(other, finish) < 0) + 1;
    this.ranking.splice(place, 0, finish);
    this.changedAt(place);
  }

  /** For good: it cannot enter again. */
  disqualify(client: number): void {
    this.entered.add(client);
    const place = this.ranking.findIndex(({ author }) => author === client);
    if (place < 0) return;
    this.ranking.splice(place, 1);
    this.changedAt(place);
  }

  private changedAt(place: number): void {
    if (place >= this.size) return;
    const best = this.ranking.slice(0, this.size);
    const places = best.map(({ author, score }) => ({ peer: author, score }));
    this.outbox.note({ what: 'podium', places });
  }
}
