import { draws, shuffled, TAG, words, type Bytes, type Crypto } from './crypto.js';
import { UNITS_PER_METRE, type Position } from './game.js';
import type * as wire from './generated/wire.js';
import { LIMITS, ProtocolError, within } from './limits.js';
import { Ring } from './rings.js';

/** Sectors on each axis. At the least size, they span every position that 32 bits can hold. */
const SPAN = 1024;
export const SECTOR_SIZES = { min: 2 ** 32 / SPAN / UNITS_PER_METRE, max: 32_000 };
const STEWARDS = 3;

/** In an open match: whether a member is there to keep chains and sectors, as far as one peer knows. */
export type Serves = (peer: number) => boolean;
const ALL: Serves = () => true;

/** Where not everyone hears everyone: who keeps a mover's chain, and who knows who is in a sector. */
export class Sectors {
  /** In position units. */
  readonly size: number;
  /** The most peers of one sector that hear a mover. */
  readonly witnesses: number;
  /** How far along the roster a mover's keepers are. The same for all, so all carry the same load. */
  private readonly offsets: number[];
  /** In an open match, a mover has a keeper in each of these instead: the next member that serves. */
  private readonly keeperRings?: Ring[];
  private readonly stewards = new Map<number, number[]>();

  /** Throws a ProtocolError. */
  constructor(
    private readonly crypto: Crypto,
    private readonly matchId: Bytes,
    private readonly peers: number,
    { size, witnesses, keepers }: wire.Sectors,
    /** In an open match: how many places are taken by now. */
    private readonly members?: () => number,
  ) {
    within('sector size, in metres,', size / UNITS_PER_METRE, SECTOR_SIZES.min, SECTOR_SIZES.max);
    within('number of witnesses', witnesses, 2, LIMITS.witnesses);
    within(
      'number of keepers',
      keepers,
      1,
      Math.min(members ? Infinity : peers - 1, LIMITS.keepers),
    );
    if (witnesses % 2 !== 0) throw new ProtocolError("the charter's number of witnesses is odd");
    [this.size, this.witnesses] = [size, witnesses];
    const random = draws(crypto, TAG.keepers, matchId);
    this.offsets = members ? [] : distinct(keepers, peers - 1, random).map((offset) => offset + 1);
    this.keeperRings =
      members &&
      Array.from({ length: keepers }, (_, ring) => {
        const lots = draws(crypto, TAG.keepers, matchId, words(ring));
        return new Ring(shuffled(peers, lots), lots);
      });
  }

  keepersOf(mover: number, serves = ALL): number[] {
    if (this.members) return this.towardsKeepers(mover, serves).filter(serves);
    return this.offsets.map((offset) => (mover + offset) % this.peers);
  }

  /** In an open match: its keepers, and those who would be if they served. */
  towardsKeepers(mover: number, serves: Serves): number[] {
    return [...new Set(this.rings.flatMap((ring) => ring.from(mover, 1, serves)))];
  }

  /** The one that a `lot` in [0, 1) falls on. The mover itself, if it has none. */
  keeperOf(mover: number, lot: number, serves = ALL): number {
    const which = Math.floor(lot * (this.keeperRings ?? this.offsets).length);
    if (this.members) return this.rings[which].from(mover, 1, serves).find(serves) ?? mover;
    return (mover + this.offsets[which]) % this.peers;
  }

  /** In an open match these include the members that do not serve, and so are passed over on the way. */
  keptBy(keeper: number, serves = ALL): number[] {
    if (this.members)
      return [...new Set(this.rings.flatMap((ring) => ring.from(keeper, -1, serves)))];
    return this.offsets.map((offset) => (keeper + this.peers - offset) % this.peers);
  }

  /** Two peers that are this near on every axis always have a sector in common. */
  get sight(): number {
    return this.size / 2;
  }

  /** The one to eight sectors that a position is in, or within half its sight of, in order. */
  around(position: Position): number[] {
    const edge = (axis: number, side: number): number => {
      const at = position[axis] + (side * this.sight) / 2;
      return Math.max(0, Math.min(SPAN - 1, Math.round(at / this.size) + SPAN / 2));
    };
    const sectors: number[] = [];
    for (let x = edge(0, -1); x <= edge(0, 1); x++)
      for (let y = edge(1, -1); y <= edge(1, 1); y++)
        for (let z = edge(2, -1); z <= edge(2, 1); z++) sectors.push((x * SPAN + y) * SPAN + z);
    return sectors;
  }

  /** A sector's stewards, drawn from the whole roster. One honest steward is enough. */
  stewardsOf(sector: number, serves = ALL): readonly number[] {
    const drawn = this.foundersFor(sector);
    if (!this.members) return drawn;
    const { rings } = this;
    // Those who follow the drawn founders, so that newcomers take their share.
    const stewards = drawn.map(
      (founder, i) => rings[i % rings.length].from(founder, 1, serves).find(serves) ?? founder,
    );
    return [...new Set(stewards)];
  }

  private get rings(): Ring[] {
    const size = this.members!();
    return this.keeperRings!.map((ring) => ring.growTo(size));
  }

  private foundersFor(sector: number): readonly number[] {
    let stewards = this.stewards.get(sector);
    if (!stewards) {
      const random = draws(this.crypto, TAG.stewards, this.matchId, words(sector));
      stewards = distinct(Math.min(STEWARDS, this.peers), this.peers, random);
      if (this.stewards.size >= 8 * this.peers + SPAN) this.stewards.clear();
      this.stewards.set(sector, stewards);
    }
    return stewards;
  }
}

/** So many different numbers below `limit`. */
function distinct(count: number, limit: number, random: () => number): number[] {
  const drawn = new Set<number>();
  while (drawn.size < count) drawn.add(Math.floor(random() * limit));
  return [...drawn];
}
