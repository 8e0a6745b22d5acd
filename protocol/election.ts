import { draws, shuffled, TAG, words, type Bytes, type Crypto } from './crypto.js';
import { LIMITS } from './limits.js';
import { geometricSkip, oddsFor, type Odds, type Seating } from './odds.js';
import { Ring } from './rings.js';

/** Peers that share an election may be many epochs apart, and a shuffle takes a step for each peer. */
const CACHED_RINGS = 32;

/** A stretch of each epoch's order, which closes on itself. */
interface Span {
  start: number;
  size: number;
}

/** One epoch's shuffle, pool after pool. A mover's public referees follow it in its pool. */
interface Shuffle {
  order: Int32Array;
  place: Int32Array;
}

/** The peers of one epoch's ring that one referee knows to be gone. Others may know better or worse. */
export interface Gone {
  readonly size: number;
  has(peer: number): boolean;
}

const NOBODY: Gone = new Set<number>();

/** Who referees whom. It all follows from the match id and the tickets, so nobody has to agree. */
export class Election {
  /** The most calls of one referee that are honoured in an epoch. An honest draw all but never gives more. */
  readonly mostCalls: number;
  /** By how many peers are left. */
  private readonly odds = new Map<number, Odds>();
  private readonly rings = new Map<number, Shuffle>();
  /** By pool. */
  private readonly spans: Span[] = [];

  constructor(
    private readonly crypto: Crypto,
    private readonly matchId: Bytes,
    private readonly founders: number,
    private readonly seating: Seating,
    /** Each peer's pool, which must be larger than a committee. */
    readonly pools: readonly number[] = new Array<number>(founders).fill(0),
    /** In an open match, which has one pool: how many members have begun by an epoch. */
    private readonly sizeIn?: (epoch: number) => number,
  ) {
    this.mostCalls = seating.seats + Math.ceil(2 * seating.hiddenSeats) + 6;
    for (const pool of pools) (this.spans[pool] ??= { start: 0, size: 0 }).size++;
    let start = 0;
    for (const span of this.spans) {
      span.start = start;
      start += span.size;
    }
  }

  /** The next peers after the mover. With nobody `gone` this is the plain draw, on which all agree. */
  publicSeats(mover: number, epoch: number, gone = NOBODY): readonly number[] {
    return this.walk(epoch, mover, 1, gone).peers;
  }

  /** In the plain draw. */
  holdsPublicSeat(referee: number, mover: number, epoch: number): boolean {
    return this.sitsOn(referee, mover, epoch, NOBODY);
  }

  /** Whether `publicSeats` has the referee. Mostly it is too far from the mover for anyone to need looking up. */
  sitsOn(referee: number, mover: number, epoch: number, gone: Gone): boolean {
    if (!this.sizeIn && this.pools[referee] !== this.pools[mover]) return false;
    const { place } = this.ring(epoch);
    const { size } = this.spanOf(mover, epoch);
    const after = (place[referee] - place[mover] + size) % size;
    if (!(after >= 1) || (!this.sizeIn && after > this.seating.seats + gone.size)) return false;
    let nearer = 0;
    for (let steps = 1; steps < after && nearer < this.seating.seats; steps++)
      if (!gone.has(this.along(epoch, referee, -steps))) nearer++;
    return nearer < this.seating.seats && !gone.has(referee);
  }

  /** The movers for which `referee` holds a public seat. */
  publicMovers(referee: number, epoch: number, gone = NOBODY): number[] {
    return this.walk(epoch, referee, -1, gone).peers;
  }

  /** The movers for which the ticket gives `referee` a hidden seat: a draw per seat, not per mover. */
  hiddenMovers(referee: number, epoch: number, ticket: Bytes, gone = NOBODY): number[] {
    const random = draws(this.crypto, TAG.hiddenSeats, this.matchId, words(epoch), ticket);
    const { hiddenSeat } = this.oddsWithout(gone, epoch);
    const { order } = this.ring(epoch);
    const movers: number[] = [];
    const { start, size } = this.spanOf(referee, epoch);
    let behind = this.walk(epoch, referee, -1, gone).steps;
    while (movers.length < 2 * LIMITS.hiddenSeats) {
      behind += 1 + geometricSkip(hiddenSeat, random(), order.length);
      if (behind >= order.length) break;
      // Once round its own pool, and then through all the others.
      const mover =
        behind < size
          ? this.along(epoch, referee, -behind)
          : order[(start + behind) % order.length];
      if (!gone.has(mover)) movers.push(mover);
    }
    return movers;
  }

  /** The movers for which `referee` holds a seat of either kind, and its coin fires. */
  calls(referee: number, epoch: number, ticket: Bytes, gone = NOBODY): number[] {
    const random = draws(this.crypto, TAG.coin, this.matchId, words(epoch), ticket);
    const { coin } = this.oddsWithout(gone, epoch);
    const seats = [
      ...this.publicMovers(referee, epoch, gone),
      ...this.hiddenMovers(referee, epoch, ticket, gone),
    ];
    return seats.filter(() => random() < coin).slice(0, this.mostCalls);
  }

  /** The odds of a match among those who are left, so that as many segments are audited as ever. */
  private oddsWithout(gone: Gone, epoch: number): Odds {
    const left = this.ring(epoch).order.length - gone.size;
    const { seats, hiddenSeats, sampleRate } = this.seating;
    if (!this.odds.has(left))
      this.odds.set(
        left,
        oddsFor(left, { seats: Math.min(seats, left - 1), hiddenSeats, sampleRate }),
      );
    return this.odds.get(left)!;
  }

  /** As many peers as there are seats, from `peer` round its pool in `direction`, and how far that is. */
  private walk(
    epoch: number,
    peer: number,
    direction: 1 | -1,
    gone: Gone,
  ): { peers: number[]; steps: number } {
    const peers: number[] = [];
    let steps = 0;
    const { order, place } = this.ring(epoch);
    const { start, size } = this.spanOf(peer, epoch);
    while (peers.length < this.seating.seats && steps < size - 1) {
      const next = order[start + ((place[peer] - start + direction * ++steps + size) % size)];
      if (!gone.has(next)) peers.push(next);
    }
    return { peers, steps };
  }

  private spanOf(peer: number, epoch: number): Span {
    return this.sizeIn ? { start: 0, size: this.sizeIn(epoch) } : this.spans[this.pools[peer]];
  }

  private along(epoch: number, peer: number, steps: number): number {
    const { order, place } = this.ring(epoch);
    const { start, size } = this.spanOf(peer, epoch);
    return order[start + ((place[peer] - start + steps + size) % size)];
  }

  private ring(epoch: number): Shuffle {
    const cached = this.rings.get(epoch);
    const size = this.sizeIn?.(epoch) ?? this.founders;
    if (cached?.order.length === size) return cached;
    const random = draws(this.crypto, TAG.publicSeats, this.matchId, words(epoch));
    const order = new Int32Array(size);
    const place = new Int32Array(size);
    const next = this.spans.map(({ start }) => start);
    for (const peer of withNewcomers(shuffled(this.founders, random), size, random)) {
      place[peer] = next[this.pools[peer] ?? 0]++;
      order[place[peer]] = peer;
    }
    const [oldest] = this.rings.keys();
    if (this.rings.size === CACHED_RINGS) this.rings.delete(oldest);
    const ring = { order, place };
    this.rings.set(epoch, ring);
    return ring;
  }
}

function withNewcomers(founders: number[], size: number, random: () => number): number[] {
  if (size === founders.length) return founders;
  return [founders[0], ...new Ring(founders, random).growTo(size).from(founders[0], 1)];
}
