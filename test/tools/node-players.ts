// Players of the browser game in this process. They reach a tab over WebRTC, and each other over TCP, which costs less.
import '../../net/libp2p/with-resolvers.js';
import './web-socket.js';
import { noise } from '@chainsafe/libp2p-noise';
import { yamux } from '@chainsafe/libp2p-yamux';
import { circuitRelayTransport } from '@libp2p/circuit-relay-v2';
import { generateKeyPair } from '@libp2p/crypto/keys';
import { gossipsub } from '@libp2p/gossipsub';
import { identify } from '@libp2p/identify';
import { tcp } from '@libp2p/tcp';
import { webRTC } from '@libp2p/webrtc';
import { webSockets } from '@libp2p/websockets';
import { createLibp2p } from 'libp2p';
import { Lobby } from '../../examples/hopper-web/lobby.js';
import { readDirectory } from '../../examples/hopper-web/network.js';
import { Player, RULES } from '../../examples/hopper-web/player.js';

/** The first is the host. Gives what stops them. */
export async function startNodePlayers(site: string, count: number): Promise<() => Promise<void>> {
  const { relay } = await readDirectory(site);
  const players: Player[] = [];
  const loop = setInterval(() => players.forEach((one) => one.advance()), 1000 / RULES.tickRate);
  while (players.length < count) {
    const privateKey = await generateKeyPair('Ed25519');
    const node = await createLibp2p({
      privateKey,
      addresses: { listen: ['/ip4/127.0.0.1/tcp/0', `${relay}/p2p-circuit`, '/webrtc'] },
      transports: [
        tcp(),
        webSockets(),
        circuitRelayTransport(),
        webRTC({ rtcConfiguration: { iceServers: [] } }),
      ],
      connectionEncrypters: [noise()],
      streamMuxers: [yamux()],
      connectionManager: { inboundConnectionThreshold: 100 },
      connectionMonitor: { enabled: false },
      services: { identify: identify(), pubsub: gossipsub({ runOnLimitedConnection: true }) },
    });
    for (const other of players)
      await node.dial(other.node.getMultiaddrs().filter((one) => !String(one).includes('circuit')));
    const player = new Player(node, privateKey);
    await new Lobby(player, site).enter();
    player.autopilot();
    players.push(player);
  }
  return async () => {
    clearInterval(loop);
    await Promise.all(players.map(async ({ node }) => node.stop()));
  };
}
