import type { Conditions, Outage } from '../../net/links.js';
import type { Participants } from '../participants/participants.js';
import { regionsOf } from '../participants/regions.js';
import { latencyTable } from '../scenario/latency.js';
import { isOnline } from '../scenario/stays.js';
import { serverOutage, spanOf } from './faults.js';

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
  const conditions = { latencyMs, jitterMs: 1000 * jitter, loss, duplicates, reordering, outages };
  if (!scenario.churn) return conditions;
  return {
    ...conditions,
    isOnline: (node, atMs) => node >= roster.length || isOnline(roster[node].stay, atMs),
  };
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
