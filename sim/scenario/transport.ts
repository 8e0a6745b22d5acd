import type { Scenario } from './schema.js';

/** Past this, GossipSub is too dear for one thread, and gossip goes in bundles. */
export const MOST_GOSSIPSUB_PEERS = 16;

export function usesGossipSub({ network, peers }: Scenario): boolean {
  return network.transport === 'libp2p' && peers <= MOST_GOSSIPSUB_PEERS;
}

export function spreadOf(_scenario: Scenario): 'direct' | 'relayed' {
  return 'direct';
}
