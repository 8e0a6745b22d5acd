// What the link model and the count of traffic must know of the baselines' own packets.
import type { TrafficKind } from '../../net/traffic.js';
import { tryDecode } from '../../protocol/codec.js';
import { NO_BYTES } from '../../protocol/crypto.js';
import { Update } from '../../protocol/generated/wire.js';
import { moverOfUpdate } from '../../protocol/update.js';
import { hasServer, isLockstep, type Architecture } from './architectures.js';
import { Authoritative, Forward } from './generated/messages.js';

const KINDS = new Map<number, TrafficKind>([
  [Authoritative.encode({ inputs: { firstTick: 0, controls: NO_BYTES } })[0], 'inputs'],
  [Authoritative.encode({ state: Uint8Array.of(0) })[0], 'state'],
]);
const FORWARD_TAG = Forward.encode({ clients: [0], packet: NO_BYTES })[0];

/** The kind of a packet of a baseline that simulates, by its first byte. */
export function simulatedKindOf(packet: Uint8Array): TrafficKind | undefined {
  return KINDS.get(packet[0]);
}

/** As `moverOfUpdate`, so that a server sheds its states, and what it sends to a proxy, as a peer does its updates. */
function moverOfBaselinePacket(packet: Uint8Array): number | undefined {
  if (packet[0] === FORWARD_TAG)
    return moverOfUpdate(tryDecode(Forward, packet)?.packet ?? NO_BYTES);
  const state = simulatedKindOf(packet) === 'state' && tryDecode(Authoritative, packet)?.state;
  return state ? tryDecode(Update, state)?.mover : moverOfUpdate(packet);
}

/** How `Links` tells whose movement a packet shows. */
export function moverReaderOf(architecture: Architecture): typeof moverOfUpdate {
  // In lockstep a peer's turn holds all that its earlier ones did, so it yields as an update does. It is always the sender's.
  if (isLockstep(architecture)) return () => 0;
  return hasServer(architecture) ? moverOfBaselinePacket : moverOfUpdate;
}
