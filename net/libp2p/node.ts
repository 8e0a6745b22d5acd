import './with-resolvers.js';
import { gossipsub, StrictNoSign, type GossipSub } from '@libp2p/gossipsub';
import { identify } from '@libp2p/identify';
import type { Ed25519PrivateKey } from '@libp2p/interface';
import { createLibp2p, type Libp2p } from 'libp2p';
import { LIMITS } from '../../protocol/limits.js';
import { systemCrypto } from '../crypto.js';
import { MESH_DEGREE } from '../overlay.js';
import { LIBP2P_TIMEOUT_MS, nodeOptions } from './node-options.js';

export type Node = Libp2p<{ pubsub: GossipSub }>;

/** A GossipSub node on loopback that talks only to `isMember`s, with defaults changed for many on one address. */
export async function createNode(
  privateKey: Ed25519PrivateKey,
  isMember: (peerId: string) => boolean,
  mayMeshWith: (peerId: string) => boolean = () => true,
): Promise<Node> {
  const node = await createLibp2p({
    ...nodeOptions(privateKey, isMember),
    services: {
      identify: identify({ timeout: LIBP2P_TIMEOUT_MS, runOnConnectionOpen: false }),
      pubsub: gossipsub({
        // Envelopes are signed already, and the peer vets each before it is relayed.
        globalSignaturePolicy: StrictNoSign,
        msgIdFn: ({ data }) => systemCrypto.hash(data),
        D: MESH_DEGREE,
        Dlo: MESH_DEGREE,
        Dhi: 2 * MESH_DEGREE,
        Dscore: MESH_DEGREE / 2,
        Dout: 1,
        floodPublish: false,
        // Peers fetch what they miss, so GossipSub need not advertise its messages outside the mesh.
        Dlazy: 0,
        gossipFactor: 0,
        // A message costs libp2p about the same at any size, so "I don't want it" saves nothing.
        idontwantMinDataSize: Infinity,
        maxInboundDataLength: 2 * LIMITS.packetBytes,
        allowPublishToZeroTopicPeers: true,
        // Peers that find the same proof publish the same bytes.
        ignoreDuplicatePublishError: true,
        scoreParams: {
          // Sharing an address, or losing packets as the scenario says, would empty the mesh.
          IPColocationFactorWeight: 0,
          behaviourPenaltyWeight: 0,
        },
      }),
    },
  });
  // GossipSub learns of a peer from identify. So the other connections stay out of the mesh, and cost less.
  node.addEventListener('connection:open', ({ detail: connection }) => {
    if (mayMeshWith(connection.remotePeer.toString()))
      void node.services.identify.identify(connection).catch(() => undefined);
  });
  return node;
}
