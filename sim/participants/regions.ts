import { poolsOf } from '../../protocol/pools.js';
import { latencyTable } from '../scenario/latency.js';
import { nearSeatsOf, regionNamed } from '../scenario/near-seats.js';
import type { Scenario } from '../scenario/schema.js';
import { staysOf } from '../scenario/stays.js';

/** Peers are dealt to the regions in turn. A newcomer has the region of the founder whose part it takes. */
export function regionsOf(scenario: Scenario): number[] {
  const { peers, network } = scenario;
  const regions = latencyTable(network)?.ms.length ?? 1;
  return staysOf(scenario).map((_, peer) => (peer % peers) % regions);
}

/**
 * `order` with the `count` peers nearest to `network.colluder_region` moved to its front. Those
 * that share the region's pool of seats count as nearer than any that do not.
 */
export function gathered(scenario: Scenario, order: readonly number[], count: number): number[] {
  const { colluder_region: name } = scenario.network;
  const table = name === undefined ? undefined : latencyTable(scenario.network);
  if (name === undefined || !table) return [...order];
  const { regions, ms } = table;
  const colluderRegion = regionNamed(name, regions);
  const homes = regionsOf(scenario);
  const pools = poolsOf(
    { seats: scenario.referees.seats, nearSeats: nearSeatsOf(scenario) },
    homes.map((region) => ({ region })),
  );
  const pool = pools[homes.indexOf(colluderRegion)];
  const apart = (peer: number): number => Number(pools[peer] !== pool);
  const far = (peer: number): number =>
    homes[peer] === colluderRegion
      ? -1
      : ms[colluderRegion][homes[peer]] + ms[homes[peer]][colluderRegion];
  const nearest = order.toSorted((a, b) => apart(a) - apart(b) || far(a) - far(b));
  return [...new Set([...nearest.slice(0, count), ...order])];
}
