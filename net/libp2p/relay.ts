// libp2p's circuit relay over WebSockets. Browsers cannot listen, so they find each other through one.
import './with-resolvers.js';
import { noise } from '@chainsafe/libp2p-noise';
import { yamux } from '@chainsafe/libp2p-yamux';
import { circuitRelayServer } from '@libp2p/circuit-relay-v2';
import { identify } from '@libp2p/identify';
import { webSockets } from '@libp2p/websockets';
import type { Multiaddr } from '@multiformats/multiaddr';
import { createLibp2p } from 'libp2p';
import { listenError } from '../../io/listen-error.js';
import { LOOPBACK, tcpAddress } from './address.js';
import { LIBP2P_TIMEOUT_MS } from './node-options.js';

/** libp2p's own are 15 reservations, and 128 KiB or two minutes for each relayed connection. */
export const RELAY_LIMITS = { connections: 512, reservations: 4096, gibibytes: 1, hours: 12 };

const portOf = (address: Multiaddr): number => Number(address.getComponents()[1].value);

export interface Relay {
  id: string;
  /** Multiaddrs that end in its id, one for each interface that it listens on. */
  addresses: string[];
  port: number;
  /** The ids of the peers that can be dialled through it now. */
  reachable(): string[];
  close(): Promise<void>;
}

/** `takes` says from which ports it may be dialled. Throws an InputError if it cannot listen there. */
export async function startRelay(
  ip = LOOPBACK,
  port = 0,
  takes: (port: number) => boolean = () => true,
): Promise<Relay> {
  const { connections, reservations, gibibytes, hours } = RELAY_LIMITS;
  const node = await createLibp2p({
    start: false,
    addresses: { listen: [`${tcpAddress(ip, port)}/ws`] },
    transports: [webSockets()],
    connectionEncrypters: [noise()],
    streamMuxers: [yamux()],
    connectionGater: { denyInboundConnection: ({ remoteAddr }) => !takes(portOf(remoteAddr)) },
    // A frozen tab answers no ping, and should find its connections as it left them.
    connectionMonitor: {
      pingInterval: LIBP2P_TIMEOUT_MS / 2,
      pingTimeout: { minTimeout: LIBP2P_TIMEOUT_MS, maxTimeout: LIBP2P_TIMEOUT_MS },
    },
    connectionManager: {
      maxConnections: connections,
      // Players may share one address, and come all at once.
      inboundConnectionThreshold: connections,
      maxIncomingPendingConnections: connections,
    },
    services: {
      identify: identify(),
      relay: circuitRelayServer({
        // Each relayed connection is a stream, and a player has one to each of the others.
        maxInboundHopStreams: connections,
        reservations: {
          maxReservations: reservations,
          defaultDataLimit: BigInt(gibibytes * 2 ** 30),
          defaultDurationLimit: hours * 3_600_000,
        },
      }),
    },
  });
  try {
    await node.start();
  } catch (error) {
    throw listenError(error as Error, ip, port);
  }
  const addresses = node.getMultiaddrs();
  return {
    id: node.peerId.toString(),
    addresses: addresses.map(String),
    port: portOf(addresses[0]),
    reachable: () =>
      node
        .getPeers()
        .filter((peer) => node.services.relay.reservations.has(peer))
        .map(String),
    close: async () => node.stop(),
  };
}
