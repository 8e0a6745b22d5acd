// A libp2p node that others reach over WebRTC, or through the relay where that fails.
import { noise } from '@chainsafe/libp2p-noise';
import { yamux } from '@chainsafe/libp2p-yamux';
import { circuitRelayTransport } from '@libp2p/circuit-relay-v2';
import { gossipsub, type GossipSub } from '@libp2p/gossipsub';
import { identify } from '@libp2p/identify';
import type { Libp2p, PrivateKey } from '@libp2p/interface';
import { webRTC } from '@libp2p/webrtc';
import { webSockets } from '@libp2p/websockets';
import { multiaddr, type Multiaddr } from '@multiformats/multiaddr';
import { createLibp2p } from 'libp2p';

const UPGRADE_MS = 1000;
/** The node that dialled tries first, so that most pairs make only one connection. */
const HEAD_START_MS = 5000;

export type Node = Libp2p<{ pubsub: GossipSub }>;

/** What the server knows. */
export interface Directory {
  /** The relay's multiaddr. */
  relay: string;
  /** The ids of the nodes that are connected to it. */
  peers: string[];
  bots: number;
}

export async function readDirectory(site: string): Promise<Directory> {
  const response = await fetch(new URL('/lobby.json', site));
  if (!response.ok) throw new Error(`the server answered with status ${response.status}`);
  const directory = (await response.json()) as Directory;
  // The relay is behind the page's own address.
  const { hostname, port, protocol } = new URL(site);
  const host = hostname.startsWith('[') ? `/ip6/${hostname.slice(1, -1)}` : `/dns/${hostname}`;
  const socket = protocol === 'https:' ? `${port || 443}/wss` : `${port || 80}/ws`;
  return { ...directory, relay: `${host}/tcp/${socket}/p2p/${directory.relay}` };
}

export function addressOf(id: string, relay: string, way: '' | '/webrtc' = ''): Multiaddr {
  return multiaddr(`${relay}/p2p-circuit${way}/p2p/${id}`);
}

export async function createNode(
  privateKey: PrivateKey,
  relay: string,
  kind: 'person' | 'bot',
): Promise<Node> {
  const node = await createLibp2p({
    privateKey,
    nodeInfo: { userAgent: kind },
    addresses: { listen: [`${relay}/p2p-circuit`, '/webrtc'] },
    transports: [
      webSockets(),
      circuitRelayTransport(),
      // libp2p's default names public STUN servers. Between networks, name your own here.
      webRTC({ rtcConfiguration: { iceServers: [] } }),
    ],
    connectionEncrypters: [noise()],
    streamMuxers: [yamux()],
    // A browser's default refuses a relay on a private address. This dials that relay, and no other host.
    connectionGater: {
      denyDialMultiaddr: (address) =>
        String(address) !== relay && !String(address).includes('/p2p-circuit'),
    },
    connectionManager: {
      // Everyone comes from the relay's address, and libp2p lets in five a second from one.
      inboundConnectionThreshold: 100,
      // How long one try of WebRTC may take.
      addressDialTimeout: 10_000,
    },
    // Its pings would cut off a frozen tab. WebRTC notices a dead one by itself.
    connectionMonitor: { enabled: false },
    services: { identify: identify(), pubsub: gossipsub({ runOnLimitedConnection: true }) },
  });
  // Nodes meet through the relay, which is prompt. They then try WebRTC until it works.
  const upgrading = setInterval(() => {
    for (const { remotePeer, direction, timeline } of node.getConnections()) {
      const id = remotePeer.toString();
      const isDue = direction === 'outbound' || Date.now() - timeline.open > HEAD_START_MS;
      if (isDue && linkTo(node, id) === 'relayed')
        node.dial(addressOf(id, relay, '/webrtc')).catch(() => undefined);
    }
  }, UPGRADE_MS);
  node.addEventListener('stop', () => clearInterval(upgrading));
  return node;
}

export function linkTo(node: Node, id: string): 'direct' | 'relayed' | undefined {
  const connections = node.getConnections().filter(({ remotePeer }) => remotePeer.equals(id));
  if (connections.length === 0) return undefined;
  return connections.some(({ direct }) => direct) ? 'direct' : 'relayed';
}
