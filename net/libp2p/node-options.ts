import './with-resolvers.js';
import { yamux } from '@chainsafe/libp2p-yamux';
import type { Ed25519PrivateKey } from '@libp2p/interface';
import { tcp } from '@libp2p/tcp';
import type { Libp2pOptions } from 'libp2p';
import { LIMITS } from '../../protocol/limits.js';
import { LOOPBACK, tcpAddress } from './address.js';
import { encrypter } from './encrypter.js';

/** libp2p's own time-outs would take a busy machine for a dead one. */
export const LIBP2P_TIMEOUT_MS = 120_000;
/** More than this at once, and handshakes begin to time out. */
export const PARALLEL_DIALS = 16;

/** TCP, Noise and Yamux, open only to `isMember`s, with defaults changed for many on one address. */
export function nodeOptions(
  privateKey: Ed25519PrivateKey,
  isMember: (peerId: string) => boolean,
  listen = [tcpAddress(LOOPBACK)],
): Omit<Libp2pOptions, 'services'> {
  return {
    privateKey,
    addresses: { listen },
    transports: [tcp({ dialOpts: { noDelay: true }, listenOpts: { noDelay: true } })],
    connectionEncrypters: [encrypter],
    streamMuxers: [yamux()],
    connectionGater: { denyInboundEncryptedConnection: (peerId) => !isMember(peerId.toString()) },
    // It closes every connection once the event loop is overloaded.
    connectionMonitor: { enabled: false },
    connectionManager: {
      // These count per address, and all our nodes share one.
      inboundConnectionThreshold: Infinity,
      maxIncomingPendingConnections: LIMITS.peers,
      maxConnections: LIMITS.peers,
      dialTimeout: LIBP2P_TIMEOUT_MS,
      addressDialTimeout: LIBP2P_TIMEOUT_MS,
      inboundUpgradeTimeout: LIBP2P_TIMEOUT_MS,
      inboundStreamProtocolNegotiationTimeout: LIBP2P_TIMEOUT_MS,
      outboundStreamProtocolNegotiationTimeout: LIBP2P_TIMEOUT_MS,
    },
  };
}
