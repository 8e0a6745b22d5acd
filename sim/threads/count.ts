// How many threads play a match on the virtual network.
import { availableParallelism } from 'node:os';
import { latencyTable } from '../scenario/latency.js';
import type { Scenario } from '../scenario/schema.js';
import { hasSectors } from '../scenario/sectors.js';

/** With `auto`, a thread must have this much to do, to be worth its start and the packets that it is passed. */
const LEAST = { peers: 64, packets: 500_000, windowMs: 1 };
/** The other cores are for the scorer, and for V8's collector and compiler. */
const SHARE_OF_CORES = 0.75;
/** With sectors, about how many packets a peer sends an epoch, and for each update. */
const PACKETS = { epoch: 65, update: 8 };

/** Between any two nodes. */
export function leastLatencyMs({ network }: Scenario): number {
  const table = latencyTable(network);
  const plain = typeof network.latency === 'number' ? network.latency : 0;
  const ofLinks = Math.min(plain, ...network.links.map(({ latency = plain }) => latency));
  return Math.max(1000 * ofLinks, table ? Math.min(...table.ms.map((row) => Math.min(...row))) : 0);
}

/** As the scenario asks, if nothing keeps it on one. */
export function threadsFor(scenario: Scenario, cores = availableParallelism()): number {
  const { peers, duration, game, network } = scenario;
  if (network.threads !== 'auto') return Math.min(network.threads, peers);
  if (leastLatencyMs(scenario) < LEAST.windowMs) return 1;
  const each = hasSectors(scenario) ? PACKETS : { epoch: peers, update: peers };
  const packets = peers * duration * (each.epoch / game.epoch + each.update * network.update_rate);
  const worthwhile = Math.floor(Math.min(peers / LEAST.peers, packets / LEAST.packets));
  return Math.max(1, Math.min(Math.ceil(SHARE_OF_CORES * cores), worthwhile));
}
