// libp2p nodes as a user makes them, for `attach`.
// It defines what libp2p needs on Node 20.
import '../../dist/index.js';
import { noise } from '@chainsafe/libp2p-noise';
import { yamux } from '@chainsafe/libp2p-yamux';
import { generateKeyPair } from '@libp2p/crypto/keys';
import { gossipsub } from '@libp2p/gossipsub';
import { identify } from '@libp2p/identify';
import { tcp } from '@libp2p/tcp';
import { webSockets } from '@libp2p/websockets';
import { createLibp2p } from 'libp2p';
import { afterAll, expect, vi } from 'vitest';

/** libp2p's own time-outs would take a busy machine for a dead one. */
export const PATIENCE_MS = 120_000;
export const PATIENT = {
  connectionMonitor: { enabled: false },
  connectionManager: {
    dialTimeout: PATIENCE_MS,
    addressDialTimeout: PATIENCE_MS,
    inboundUpgradeTimeout: PATIENCE_MS,
  },
};
const nodes = [];
/** How many listeners each node's GossipSub had at first. */
const listeners = new Map();
afterAll(() => Promise.all(nodes.map((node) => node.stop())));

export async function createPlayer(
  services = { identify: identify({ timeout: PATIENCE_MS }), pubsub: gossipsub() },
  key = undefined,
  { forPages = false } = {},
) {
  const privateKey = key ?? (await generateKeyPair('Ed25519'));
  const node = await createLibp2p({
    privateKey,
    addresses: {
      listen: ['/ip4/127.0.0.1/tcp/0', ...(forPages ? ['/ip4/127.0.0.1/tcp/0/ws'] : [])],
    },
    transports: [tcp(), ...(forPages ? [webSockets()] : [])],
    connectionEncrypters: [noise()],
    streamMuxers: [yamux()],
    services,
    ...PATIENT,
  });
  nodes.push(node);
  listeners.set(node, node.services.pubsub?.listenerCount('gossipsub:graft'));
  return { node, privateKey };
}

/** A node admits five connections a second from one address, so this tries again. */
export const dial = ({ node }, other) =>
  vi.waitFor(() => node.dial(other.node.getMultiaddrs()), 60_000);

export async function connectedPlayers(count) {
  const all = await Promise.all(Array.from({ length: count }, () => createPlayer()));
  for (const [i, player] of all.entries())
    for (const other of all.slice(0, i)) await dial(player, other);
  return all;
}

export const idOf = ({ node }) => node.peerId.toString();
export const ours = (names) => names.filter((name) => name.includes('scrutineer'));

export async function expectLeftAlone({ node }) {
  const { pubsub } = node.services;
  expect(node.status).toBe('started');
  const names = [node.getProtocols(), pubsub.getTopics(), [...pubsub.topicValidators.keys()]];
  expect(ours(names.flat())).toEqual([]);
  expect(pubsub.listenerCount('gossipsub:graft')).toBe(listeners.get(node));
  const streams = () => node.getConnections().flatMap((connection) => connection.streams);
  await vi.waitFor(() => expect(ours(streams().map((s) => s.protocol))).toEqual([]), 60_000);
}
