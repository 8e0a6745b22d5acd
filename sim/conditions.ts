import type { Conditions, Outage } from '../net/links.js';
import { readLatencies } from '../trace/latencies.js';
import type { Cast } from './cast.js';
import { spanOf } from './faults.js';

/** The scenario's network. A node past the last peer is a server. */
export function conditionsOf({ scenario, actors }: Cast, horizonMs: number): Conditions {
  const { latency, jitter, loss, duplicates, reordering, faults } = scenario.network;
  const outages = faults.flatMap((fault): Outage[] => {
    if (fault.fault === 'clock-skew' || fault.fault === 'clock-drift') return [];
    const struck = actors
      .filter((actor) => actor.faults.includes(fault))
      .map(({ identity }) => identity.index);
    return [{ kind: fault.fault, nodes: new Set(struck), ...spanOf(fault, horizonMs) }];
  });
  const latencyMs =
    typeof latency === 'number' ? () => 1000 * latency : byRegion(latency, actors.length);
  return { latencyMs, jitterMs: 1000 * jitter, loss, duplicates, reordering, outages };
}

/** Peers are dealt to the regions in turn. A server gets the region that is nearest to them all. */
function byRegion(file: string, peers: number): Conditions['latencyMs'] {
  const { ms } = readLatencies(file);
  const regions = Array.from({ length: peers }, (_, peer) => peer % ms.length);
  const roundTrips = ms.map((_, site) =>
    regions.reduce((sum, region) => sum + ms[region][site] + ms[site][region], 0),
  );
  regions.push(roundTrips.indexOf(Math.min(...roundTrips)));
  return (from, to) => ms[regions[from]][regions[to]];
}
