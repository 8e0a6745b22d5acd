import { draws, shuffled, TAG, words, type Bytes, type Crypto } from './crypto.js';
import { LIMITS } from './limits.js';
import { geometricSkip, oddsFor, type Odds, type Seating } from './odds.js';

/** Peers that share an election may be many epochs apart, and a shuffle takes a step for each peer. */
const CACHED_RINGS = 32;

/** One epoch's shuffle of the roster. A mover's public referees are the peers that follow it. */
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

  constructor(
    private readonly crypto: Crypto,
    private readonly matchId: Bytes,
    private readonly peers: number,
    private readonly seating: Seating,
  ) {
    this.odds = oddsFor(peers, seating);
  }

  publicSeats(mover: number, epoch: number): readonly number[] {
    return (this.ring(epoch).seats[mover] ??= Array.from({ length: this.seating.seats }, (_, i) =>
      this.along(epoch, mover, i + 1),
    ));
  }

  holdsPublicSeat(referee: number, mover: number, epoch: number): boolean {
    const { place } = this.ring(epoch);
    const after = (place[referee] - place[mover] + this.peers) % this.peers;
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
    let behind = this.seating.seats;
    while (movers.length < 2 * LIMITS.hiddenSeats) {
      behind += 1 + geometricSkip(this.odds.hiddenSeat, random(), this.peers);
      if (behind >= this.peers) break;
      movers.push(this.along(epoch, referee, -behind));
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

  private along(epoch: number, peer: number, steps: number): number {
    const { order, place } = this.ring(epoch);
    return order[(place[peer] + steps + this.peers) % this.peers];
  }

  private ring(epoch: number): Ring {
    const cached = this.rings.get(epoch);
    if (cached) return cached;
    const order = shuffled(
      this.peers,
      draws(this.crypto, TAG.publicSeats, this.matchId, words(epoch)),
    );
    const place = new Array<number>(this.peers);
    order.forEach((peer, i) => (place[peer] = i));
    const [oldest] = this.rings.keys();
    if (this.rings.size === CACHED_RINGS) this.rings.delete(oldest);
    const ring = { order, place, seats: new Array<number[]>(this.peers) };
    this.rings.set(epoch, ring);
    return ring;
  }
}
