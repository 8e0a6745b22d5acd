// What a process or a thread has counted of its part of a match, and how the parts add up.
import type { Links, PacketCounts } from '../../net/links.js';
import type { TrafficTotals } from '../../net/traffic.js';
import { linksOf, type MatchSetup } from '../play/setup.js';
import type { FlightSummary } from '../score/flight-log.js';
import type { Played } from '../score/played.js';

export interface Totals {
  traffic: TrafficTotals;
  packets: Record<string, number>;
  logs: [peer: number, log: FlightSummary][];
}

export function totalsOf(links: Links, players: Readonly<Played['players']>): Totals {
  return {
    traffic: links.traffic.totals,
    packets: { ...links.packets },
    logs: players.flatMap(({ flightLog }, peer): Totals['logs'] => {
      if (!flightLog) return [];
      const { lastTick, contacts, targetsReached, arrivals } = flightLog;
      return [[peer, { lastTick, contacts, targetsReached, arrivals }]];
    }),
  };
}

export function addTotals(
  setup: MatchSetup,
  parts: readonly Totals[],
): Pick<Played, 'links' | 'players'> {
  const links = linksOf(setup);
  const players: Played['players'] = setup.participants.roster.map(() => ({}));
  for (const { traffic, packets, logs } of parts) {
    links.traffic.merge(traffic);
    for (const fate of Object.keys(links.packets) as (keyof PacketCounts)[])
      links.packets[fate] += packets[fate];
    for (const [peer, flightLog] of logs) players[peer] = { flightLog };
  }
  return { links, players };
}
