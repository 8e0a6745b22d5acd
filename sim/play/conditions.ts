import type { Access, Conditions, Outage, Path } from '../../net/links.js';
import type { Participants } from '../participants/participants.js';
import { regionsOf } from '../participants/regions.js';
import { latencyTable } from '../scenario/latency.js';
import type { Bandwidth, LinkClass } from '../scenario/links.js';
import type { Scenario } from '../scenario/schema.js';
import { isOnline } from '../scenario/stays.js';
import { serverOutage, spanOf } from './faults.js';

/** The scenario's network. `served` has the clients of each node past the peers, a server first. */
export function conditionsOf(
  participants: Participants,
  horizonMs: number,
  served: readonly number[][] = [],
): Conditions {
  const { scenario, roster } = participants;
  const { duplicates, reordering, faults } = scenario.network;
  const outages = faults.flatMap((fault): Outage[] => {
    if (fault.fault === 'clock-skew' || fault.fault === 'clock-drift') return [];
    const struck = roster
      .filter((participant) => participant.faults.includes(fault))
      .map(({ identity }) => identity.index);
    return [{ kind: fault.fault, nodes: new Set(struck), ...spanOf(fault, horizonMs) }];
  });
  const crash = served.length > 0 && serverOutage(scenario, horizonMs);
  if (crash) outages.push({ kind: 'crash', nodes: new Set([roster.length]), ...crash });
  const pathOf = pathsOf(participants);
  const table = latencyTable(scenario.network);
  const distanceMs = table && byRegion(table.ms, regionsOf(scenario), served);
  const conditions: Conditions = {
    latencyMs: (from, to) => Math.max(pathOf(from, to).latencyMs, distanceMs?.(from, to) ?? 0),
    pathOf,
    accessOf: (node) => accessOf(participants, node),
    duplicates,
    reordering,
    outages,
    playMs: 1000 * scenario.duration,
  };
  if (!scenario.churn) return conditions;
  return {
    ...conditions,
    isOnline: (node, atMs) => node >= roster.length || isOnline(roster[node].stay, atMs),
  };
}

export function accessOf({ scenario, roster }: Participants, node: number): Access {
  const { network, server } = scenario;
  const link = roster.at(node)?.link;
  const own = link === undefined ? undefined : network.links[link];
  const { bandwidth } = node < roster.length ? network : server;
  const rate = (direction: keyof Bandwidth): number => {
    const given = own?.bandwidth?.[direction] ?? bandwidth[direction];
    return given === 'unlimited' ? Infinity : given;
  };
  return { up: rate('up'), down: rate('down'), queueMs: 1000 * (own?.queue ?? network.queue) };
}

type TimedPath = Path & { latencyMs: number };

/** Between two peers, the worse link decides each figure. To a server, the client's does. */
function pathsOf({ scenario, roster }: Participants): (from: number, to: number) => TimedPath {
  const { network } = scenario;
  const ends = [...network.links, {}].map((link) => pathWithin(network, link));
  const paths = ends.map((a) => ends.map((b) => worseOf(a, b)));
  const plain = network.links.length;
  const classes = roster.map(({ link }) => link ?? plain);
  return (from, to) => {
    const a = classes.at(from);
    const b = classes.at(to);
    return paths[a ?? b ?? plain][b ?? a ?? plain];
  };
}

function pathWithin(network: Scenario['network'], link: Partial<LinkClass>): TimedPath {
  return {
    latencyMs: 1000 * (link.latency ?? (typeof network.latency === 'number' ? network.latency : 0)),
    jitterMs: 1000 * (link.jitter ?? network.jitter),
    loss: link.loss ?? network.loss,
    lossBurst: link.loss_burst ?? network.loss_burst,
  };
}

function worseOf(a: TimedPath, b: TimedPath): TimedPath {
  const lossier = (a.loss - b.loss || a.lossBurst - b.lossBurst) > 0 ? a : b;
  return {
    ...lossier,
    latencyMs: Math.max(a.latencyMs, b.latencyMs),
    jitterMs: Math.max(a.jitterMs, b.jitterMs),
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
