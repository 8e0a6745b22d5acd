import type { Conditions, Outage } from '../../net/links.js';
import { poolsOf } from '../../protocol/pools.js';
import type { Participants } from '../participants/participants.js';
import { serverOutage, spanOf } from './faults.js';
import { latencyTable } from '../scenario/latency.js';
import { nearSeatsOf, regionNamed } from '../scenario/near-seats.js';
import type { Scenario } from '../scenario/schema.js';

/** The scenario's network. `served` has the clients of each node past the peers, a server first. */
export function conditionsOf(
  { scenario, roster }: Participants,
  horizonMs: number,
  served: readonly number[][] = [],
): Conditions {
  const { latency, jitter, loss, duplicates, reordering, faults } = scenario.network;
  const outages = faults.flatMap((fault): Outage[] => {
    if (fault.fault === 'clock-skew' || fault.fault === 'clock-drift') return [];
    const struck = roster
      .filter((participant) => participant.faults.includes(fault))
      .map(({ identity }) => identity.index);
    return [{ kind: fault.fault, nodes: new Set(struck), ...spanOf(fault, horizonMs) }];
  });
  const crash = served.length > 0 && serverOutage(scenario, horizonMs);
  if (crash) outages.push({ kind: 'crash', nodes: new Set([roster.length]), ...crash });
  const latencyMs =
    typeof latency === 'number'
      ? () => 1000 * latency
      : byRegion(latencyTable(scenario.network)!.ms, regionsOf(scenario), served);
  return { latencyMs, jitterMs: 1000 * jitter, loss, duplicates, reordering, outages };
}

/** Peers are dealt to the regions in turn. */
export function regionsOf({ peers, network }: Scenario): number[] {
  const regions = latencyTable(network)?.ms.length ?? 1;
  return Array.from({ length: peers }, (_, peer) => peer % regions);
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
  const den = regionNamed(name, regions);
  const homes = regionsOf(scenario);
  const pools = poolsOf(
    { seats: scenario.referees.seats, nearSeats: nearSeatsOf(scenario) },
    homes.map((region) => ({ region })),
  );
  const pool = pools[homes.indexOf(den)];
  const apart = (peer: number): number => Number(pools[peer] !== pool);
  const far = (peer: number): number =>
    homes[peer] === den ? -1 : ms[den][homes[peer]] + ms[homes[peer]][den];
  const nearest = order.toSorted((a, b) => apart(a) - apart(b) || far(a) - far(b));
  return [...new Set([...nearest.slice(0, count), ...order])];
}

/** A server or a proxy gets the region that is nearest to all its clients. */
function byRegion(
  ms: readonly number[][],
  homes: readonly number[],
  served: readonly number[][],
): Conditions['latencyMs'] {
  const sites = served.map((clients) => {
    const roundTrips = ms.map((_, site) =>
      clients.reduce((sum, client) => sum + ms[homes[client]][site] + ms[site][homes[client]], 0),
    );
    return roundTrips.indexOf(Math.min(...roundTrips));
  });
  const regions = [...homes, ...sites];
  return (from, to) => ms[regions[from]][regions[to]];
}
