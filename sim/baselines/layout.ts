import { mesh, MESH_DEGREE, star, type Overlay } from '../../net/overlay.js';
import { shuffled } from '../../protocol/crypto.js';
import { randomFor } from '../scenario/random.js';
import { regionsOf } from '../participants/regions.js';
import type { Scenario } from '../scenario/schema.js';
import { hasSectors } from '../scenario/sectors.js';
import { spreadOf, type Spread } from '../scenario/transport.js';
import type { Architecture } from './architectures.js';
import { baselineOf } from './architectures.js';

/** The nodes of one architecture: the peers, then its trusted node, then that node's proxies. */
export interface Layout {
  overlay: Overlay;
  /** For each node past the peers, the peers that it serves. */
  served: number[][];
  /** Where all goes through a server: the one node that each client is connected to. */
  gateways?: number[];
  /** Otherwise: how the peers' envelopes reach each other. */
  spread?: Spread;
}

export function layoutOf(scenario: Scenario, architecture: Architecture): Layout {
  const { seed, peers, network, server } = scenario;
  const everyone = Array.from({ length: peers }, (_, peer) => peer);
  const topology = baselineOf(architecture)?.topology ?? 'mesh';
  if (topology === 'mesh') {
    const batched = hasSectors(scenario);
    const spread = spreadOf(scenario);
    const direct = spread === 'direct' || network.update_rate > 0;
    const overlay = { ...mesh(peers, randomFor(seed, 'mesh')), direct, batched };
    if (architecture === 'peers') return { overlay, served: [], spread };
    for (const peer of shuffled(peers, randomFor(seed, 'mesh/referee')).slice(0, MESH_DEGREE))
      overlay.edges.push([peers, peer]);
    return { overlay, served: [everyone], spread };
  }
  if (topology === 'star' || server.proxies === 0)
    return { overlay: star(peers), served: [everyone], gateways: everyone.map(() => peers) };

  // Equal shares of the clients, with those of one region together.
  const regions = regionsOf(scenario);
  const gateways = new Array<number>(peers);
  everyone
    .toSorted((a, b) => regions[a] - regions[b])
    .forEach((peer, i) => (gateways[peer] = peers + 1 + Math.floor((i * server.proxies) / peers)));
  const proxies = [...new Set(gateways)].sort((a, b) => a - b);
  const edges: Overlay['edges'] = [...gateways.entries()];
  for (const proxy of proxies) edges.push([proxy, peers]);
  const shares = proxies.map((proxy) => everyone.filter((peer) => gateways[peer] === proxy));
  return { overlay: { edges, gossip: false }, served: [everyone, ...shares], gateways };
}
