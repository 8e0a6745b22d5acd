// The keys that seat referees near their mover, and that gather the colluders to test them.
import { folded } from '../../io/spelling.js';
import { unknown } from '../../io/suggest.js';
import type { NearSeats } from '../../protocol/generated/wire.js';
import { LIMITS } from '../../protocol/limits.js';
import { corruptChance } from '../../protocol/odds.js';
import { leastPool } from '../../protocol/pools.js';
import { latencyTable } from './latency.js';
import type { Scenario } from './schema.js';
import type { ScenarioSource } from './source.js';

const PATH = ['referees', 'near_seats'];
const NEEDS_TABLE = 'this needs regions; set network.latency to the path of a table';

/** As the charter holds them, with round trips in whole µs. */
export function nearSeatsOf({ referees, network }: Scenario): NearSeats | undefined {
  const ms = referees.near_seats && latencyTable(network)?.ms;
  if (!referees.near_seats || !ms) return undefined;
  const regions = ms.map((row, a) => ({
    roundTrips: row.slice(0, a + 1).map((out, b) => Math.round(1000 * (out + ms[b][a]))),
  }));
  return { ...referees.near_seats, regions };
}

/** The region's place in the table, or −1. */
export function regionNamed(name: string, regions: readonly string[]): number {
  return regions.findIndex((region) => folded(region) === folded(name));
}

export function checkColluderRegion({ network }: Scenario, source: ScenarioSource): void {
  const { colluder_region: name } = network;
  if (name === undefined) return;
  const path = ['network', 'colluder_region'];
  const regions = latencyTable(network)?.regions;
  if (!regions) throw source.error(path, NEEDS_TABLE);
  if (regionNamed(name, regions) < 0) throw source.error(path, unknown('region', name, regions));
}

export function checkNearSeats(
  { peers, network, referees }: Scenario,
  source: ScenarioSource,
): void {
  const { seats, near_seats: near } = referees;
  if (!near) return;
  const regions = latencyTable(network)?.regions;
  if (!regions) throw source.error(PATH, NEEDS_TABLE);
  if (regions.length > LIMITS.regions) {
    throw source.error(
      PATH,
      `a charter holds at most ${LIMITS.regions} regions, and the table has ${regions.length}`,
    );
  }
  if (near.colluders >= peers) {
    throw source.error(
      [...PATH, 'colluders'],
      `they are counted without the mover, so with ${peers} peers use at most ${peers - 1}`,
    );
  }
  if (leastPool(peers, seats, near) === undefined)
    throw source.error([...PATH, 'bound'], outOfReach(peers, seats, near));
}

/** Says what would do, changing one key at a time. */
function outOfReach(
  peers: number,
  seats: number,
  { colluders, bound }: Pick<NearSeats, 'colluders' | 'bound'>,
): string {
  const chance = percentAbove(corruptChance(peers, seats, colluders));
  let fewer = colluders;
  while (corruptChance(peers, seats, fewer) > bound) fewer--;
  const mostSeats = Math.min(LIMITS.seats, peers - 1);
  let more = seats;
  while (more <= mostSeats && corruptChance(peers, more, colluders) > bound) more++;
  const ways = [
    `a bound of ${chance} or more`,
    ...(more <= mostSeats ? [`at least ${more} seats`] : []),
    `at most ${fewer} colluders`,
  ];
  return `even if seats are drawn from all ${peers} peers, ${colluders} colluders fill all ${seats} with a chance of ${chance}; use ${ways.join(', or ')}`;
}

/** To three digits, and never rounded down, so that it can be given back as a bound. */
function percentAbove(chance: number): string {
  const step = 10 ** (Math.floor(Math.log10(100 * chance)) - 2);
  const above = (Math.floor((100 * chance) / step + 1e-6) + 1) * step;
  return `${Math.min(100, Number(above.toPrecision(3)))}%`;
}
