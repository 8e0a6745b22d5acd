import type { Scenario } from './schema.js';
import { hasSectors } from './sectors.js';

/** Past this, GossipSub is too dear for one thread, and gossip goes in bundles. */
export const MOST_GOSSIPSUB_PEERS = 16;
/** Past this, a frame and a connection for every pair of real nodes are too dear for one machine. */
export const MOST_DIRECT_NODES = 32;

/** How an envelope reaches the other peers: straight from its author, or by gossip. */
export type Spread = 'direct' | 'relayed';

/** Under churn the mesh must follow who is online, and GossipSub keeps its own. */
export function usesGossipSub({ network, peers, churn }: Scenario): boolean {
  return network.transport === 'libp2p' && peers <= MOST_GOSSIPSUB_PEERS && !churn;
}

export function spreadOf(scenario: Scenario): Spread {
  const { network, peers } = scenario;
  if (hasSectors(scenario)) return 'direct';
  if (network.spread !== 'auto') return network.spread;
  return network.transport === 'libp2p' && peers > MOST_DIRECT_NODES ? 'relayed' : 'direct';
}
