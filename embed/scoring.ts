import type { GossipSub } from '@libp2p/gossipsub';
import type { PeerId } from '@libp2p/interface';

/** The part of GossipSub's peer scoring that is used here. The package exports no type for it. */
interface Scoring {
  params: { IPColocationFactorWhitelist: { has(ip: string): boolean } };
  peerIPs: Map<string, Set<string>>;
  scoreCache: Map<string, unknown>;
}

/**
 * GossipSub takes many peers on one IP address for an attack, and by default stops talking to them
 * at 14. Players are admitted by name, so their addresses are exempt until the returned function
 * is called.
 */
export function exemptAddressesOf(players: () => readonly PeerId[], pubsub: GossipSub): () => void {
  const { params, peerIPs, scoreCache } = (pubsub as GossipSub & { score: Scoring }).score;
  const before = params.IPColocationFactorWhitelist;
  let exempt = players;
  // Not added to `before`, because all nodes of a process share the default set.
  const whitelist = (params.IPColocationFactorWhitelist = {
    has: (ip: string) =>
      before.has(ip) || exempt().some((id) => peerIPs.get(ip)?.has(id.toString())),
  });
  scoreCache.clear();
  return () => {
    exempt = () => [];
    // A later match on this node may have put its own list on top.
    if (params.IPColocationFactorWhitelist === whitelist)
      params.IPColocationFactorWhitelist = before;
  };
}
