// Near seats: the roster is split by region into pools, and a mover's public seats come from its own.
// As in odds.ts, only arithmetic that IEEE 754 fixes is used, so every peer finds the same pools.
import type { Member, NearSeats, Rules } from './generated/wire.js';
import { LIMITS, ProtocolError, within } from './limits.js';
import { corruptChance } from './odds.js';

/** Whole regions, and how many peers they hold. */
interface Pool {
  regions: number[];
  size: number;
  /** The round trips from each of its peers to each, summed. */
  spread: number;
}

/**
 * The fewest peers among whom `colluders` fill a mover's seats with a chance of at most `bound`.
 * Undefined if the whole roster is too few.
 */
export function leastPool(
  peers: number,
  seats: number,
  { colluders, bound }: Pick<NearSeats, 'colluders' | 'bound'>,
): number | undefined {
  for (let size = seats + 1; size <= peers; size++)
    if (corruptChance(size, seats, colluders) <= bound) return size;
  return undefined;
}

export function roundTrip({ regions }: NearSeats, a: number, b: number): number {
  return regions[Math.max(a, b)].roundTrips[Math.min(a, b)];
}

/** Each member's pool, numbered from 0. Throws a ProtocolError if the charter's bound cannot be kept. */
export function poolsOf(
  { seats, nearSeats }: Pick<Rules, 'seats' | 'nearSeats'>,
  members: readonly Pick<Member, 'region'>[],
): number[] {
  if (!nearSeats) return members.map(() => 0);
  const { regions, bound } = nearSeats;
  within('number of regions', regions.length, 1, LIMITS.regions);
  within('bound on corrupt committees', bound, 0, 1);
  if (regions.some(({ roundTrips }, region) => roundTrips.length !== region + 1))
    throw new ProtocolError("the charter's table of round trips is malformed");
  const least = leastPool(members.length, seats, nearSeats);
  if (least === undefined)
    throw new ProtocolError(
      "the charter's roster is too small for its bound on corrupt committees",
    );

  const sizes = regions.map(() => 0);
  for (const { region = 0 } of members) {
    within('region for a member', region, 0, regions.length - 1);
    sizes[region]++;
  }
  const pools = widened(sizes, least, (a, b) => roundTrip(nearSeats, a, b));
  const poolOf = regions.map((_, region) =>
    pools.findIndex((pool) => pool.regions.includes(region)),
  );
  return members.map(({ region = 0 }) => poolOf[region]);
}

/**
 * Merges pools until none is under `least`. A short pool joins the one that adds the least delay.
 * The worst placed chooses first, or it would be left with whatever is far from everyone.
 */
function widened(
  sizes: readonly number[],
  least: number,
  delay: (a: number, b: number) => number,
): Pool[] {
  const joined = (a: Pool, b: Pool): Pool => {
    let across = 0;
    for (const from of a.regions)
      for (const to of b.regions) across += sizes[from] * sizes[to] * delay(from, to);
    const spread = a.spread + b.spread + 2 * across;
    return { regions: [...a.regions, ...b.regions], size: a.size + b.size, spread };
  };
  // Each peer's mean round trip to its pool, summed.
  const cost = ({ spread, size }: Pool): number => spread / size;

  let pools = sizes.flatMap((size, region): Pool[] =>
    size > 0 ? [{ regions: [region], size, spread: size * size * delay(region, region) }] : [],
  );
  for (;;) {
    const offers = pools
      .filter(({ size }) => size < least)
      .map((short) =>
        pools
          .filter((other) => other !== short)
          .map((other) => {
            const both = joined(short, other);
            return { short, other, both, added: cost(both) - cost(short) - cost(other) };
          })
          .reduce((best, offer) => (offer.added < best.added ? offer : best)),
      );
    if (offers.length === 0) return pools;
    const { short, other, both } = offers.reduce((worst, offer) =>
      offer.added > worst.added ? offer : worst,
    );
    pools = [...pools.filter((pool) => pool !== short && pool !== other), both];
  }
}
