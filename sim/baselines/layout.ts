import { changingMesh, mesh, MESH_DEGREE, star, type Overlay } from '../../net/overlay.js';
import { shuffled } from '../../protocol/crypto.js';
import { randomFor } from '../scenario/random.js';
import { regionsOf } from '../participants/regions.js';
import type { Scenario } from '../scenario/schema.js';
import { hasSectors } from '../scenario/sectors.js';
import { isOnline, staysOf, type Stay } from '../scenario/stays.js';
import { spreadOf, type Spread } from '../scenario/transport.js';
import type { Architecture } from './architectures.js';
import { baselineOf, hasServer } from './architectures.js';

/** A neighbour that vanishes is replaced after this long: one heartbeat of GossipSub's. */
const REPAIR_MS = 1000;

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
  const { seed, network, server } = scenario;
  const stays = staysOf(scenario);
  const [peers, everyone] = [stays.length, [...stays.keys()]];
  const topology = baselineOf(architecture)?.topology ?? 'mesh';
  if (topology === 'direct')
    return { overlay: { edges: [], gossip: false, direct: true }, served: [], spread: 'direct' };
  if (topology === 'mesh') {
    const batched = hasSectors(scenario);
    const spread = spreadOf(scenario);
    const direct = spread === 'direct' || network.update_rate > 0;
    const listened = hasServer(architecture);
    const heard = listened ? shuffled(peers, randomFor(seed, 'mesh/referee')) : [];
    const random = randomFor(seed, 'mesh');
    const overlay = scenario.churn ? meshOver(stays, random, heard) : mesh(peers, random);
    if (!scenario.churn)
      for (const peer of heard.slice(0, MESH_DEGREE)) overlay.edges.push([peers, peer]);
    return { overlay: { ...overlay, direct, batched }, served: listened ? [everyone] : [], spread };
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

/** A mesh of those who are online. A trusted node, if there is one, listens to the first few of `heard` that are. */
function meshOver(stays: readonly Stay[], random: () => number, heard: number[]): Overlay {
  const listener = stays.length;
  const isIn = (peer: number, atMs: number): boolean => {
    const stay = stays[peer];
    return isOnline(stay, atMs) || (stay.abrupt && isOnline(stay, atMs - REPAIR_MS));
  };
  const amongPeers = changingMesh(stays.length, random, isIn);
  const neighboursAt: Overlay['neighboursAt'] = (node, atMs) => {
    const sources = heard.filter((peer) => isIn(peer, atMs)).slice(0, MESH_DEGREE);
    if (node === listener) return sources;
    return [...amongPeers(node, atMs), ...(sources.includes(node) ? [listener] : [])];
  };
  const founders = [...stays.keys()].filter((peer) => isIn(peer, 0));
  if (heard.length > 0) founders.push(listener);
  const edges = founders.flatMap((node) =>
    neighboursAt(node, 0).flatMap((other): Overlay['edges'] =>
      node < other ? [[node, other]] : [],
    ),
  );
  return { edges, gossip: true, founders, neighboursAt };
}
