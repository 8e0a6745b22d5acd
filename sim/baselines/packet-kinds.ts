import type { TrafficKind } from '../../net/traffic.js';
import { NO_BYTES } from '../../protocol/crypto.js';
import { Authoritative } from './generated/messages.js';

const KINDS = new Map<number, TrafficKind>([
  [Authoritative.encode({ inputs: { firstTick: 0, controls: NO_BYTES } })[0], 'inputs'],
  [Authoritative.encode({ state: Uint8Array.of(0) })[0], 'state'],
]);

/** The kind of a packet between an authoritative server and a client, by its first byte. */
export function authoritativeKindOf(packet: Uint8Array): TrafficKind | undefined {
  return KINDS.get(packet[0]);
}
