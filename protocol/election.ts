import { draws, shuffled, TAG, words, type Bytes, type Crypto } from './crypto.js';
import { LIMITS } from './limits.js';
import { geometricSkip, oddsFor, type Odds, type Seating } from './odds.js';

/** Peers that share an election may be many epochs apart, and a shuffle takes a step for each peer. */
const CACHED_RINGS = 32;

/** A stretch of each epoch's order, which closes on itself. */
interface Span {
  start: number;
  size: number;
}

/** One epoch's shuffle, pool after pool. A mover's public referees follow it in its pool. */
interface Ring {
  order: number[];
  place: number[];
  /** By mover, once asked for. */
  seats: (readonly number[])[];
}

/** Who referees whom. It all follows from the match id and the tickets, so nobody has to agree. */
export class Election {
  private readonly odds: Odds;
  private readonly rings = new Map<number, Ring>();
  /** By pool. */
  private readonly spans: Span[] = [];

  constructor(
    private readonly crypto: Crypto,
    private readonly matchId: Bytes,
    private readonly peers: number,
    private readonly seating: Seating,
    /** Each peer's pool, which must be larger than a committee. */
    readonly pools: readonly number[] = new Array<number>(peers).fill(0),
  ) {
    this.odds = oddsFor(peers, seating);
    for (const pool of pools) (this.spans[pool] ??= { start: 0, size: 0 }).size++;
    let start = 0;
    for (const span of this.spans) {
      span.start = start;
      start += span.size;
    }
  }

  publicSeats(mover: number, epoch: number): readonly number[] {
    return (this.ring(epoch).seats[mover] ??= Array.from({ length: this.seating.seats }, (_, i) =>
      this.along(epoch, mover, i + 1),
    ));
  }

  holdsPublicSeat(referee: number, mover: number, epoch: number): boolean {
    if (this.pools[referee] !== this.pools[mover]) return false;
    const { place } = this.ring(epoch);
    const { size } = this.spanOf(mover);
    const after = (place[referee] - place[mover] + size) % size;
    return after >= 1 && after <= this.seating.seats;
  }

  /** The movers for which `referee` holds a public seat. */
  publicMovers(referee: number, epoch: number): number[] {
    return Array.from({ length: this.seating.seats }, (_, i) => this.along(epoch, referee, -i - 1));
  }

  /** The movers for which the ticket gives `referee` a hidden seat: a draw per seat, not per mover. */
  hiddenMovers(referee: number, epoch: number, ticket: Bytes): number[] {
    const random = draws(this.crypto, TAG.hiddenSeats, this.matchId, words(epoch), ticket);
    const movers: number[] = [];
    const { start, size } = this.spanOf(referee);
    let behind = this.seating.seats;
    while (movers.length < 2 * LIMITS.hiddenSeats) {
      behind += 1 + geometricSkip(this.odds.hiddenSeat, random(), this.peers);
      if (behind >= this.peers) break;
      // Once round its own pool, and then through all the others.
      movers.push(
        behind < size
          ? this.along(epoch, referee, -behind)
          : this.ring(epoch).order[(start + behind) % this.peers],
      );
    }
    return movers;
  }

  /** The movers for which `referee` holds a seat of either kind, and its coin fires. */
  calls(referee: number, epoch: number, ticket: Bytes): number[] {
    const coin = draws(this.crypto, TAG.coin, this.matchId, words(epoch), ticket);
    const seats = [
      ...this.publicMovers(referee, epoch),
      ...this.hiddenMovers(referee, epoch, ticket),
    ];
    return seats.filter(() => coin() < this.odds.coin);
  }

  private spanOf(peer: number): Span {
    return this.spans[this.pools[peer]];
  }

  private along(epoch: number, peer: number, steps: number): number {
    const { order, place } = this.ring(epoch);
    const { start, size } = this.spanOf(peer);
    return order[start + ((place[peer] - start + steps + size) % size)];
  }

  private ring(epoch: number): Ring {
    const cached = this.rings.get(epoch);
    if (cached) return cached;
    const random = draws(this.crypto, TAG.publicSeats, this.matchId, words(epoch));
    const order = new Array<number>(this.peers);
    const place = new Array<number>(this.peers);
    const next = this.spans.map(({ start }) => start);
    for (const peer of shuffled(this.peers, random)) {
      place[peer] = next[this.pools[peer]]++;
      order[place[peer]] = peer;
    }
    const [oldest] = this.rings.keys();
    if (this.rings.size === CACHED_RINGS) this.rings.delete(oldest);
    const ring = { order, place, seats: new Array<number[]>(this.peers) };
    this.rings.set(epoch, ring);
    return ring;
  }
}
