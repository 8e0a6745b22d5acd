import type { Bytes } from './crypto.js';
import { Packet } from './generated/wire.js';

/** Any field of a message may be left out. */
type PacketFields = { [Kind in keyof Packet]?: Partial<Packet[Kind]> };

export function encodePacket(packet: PacketFields): Bytes {
  // Its own buffer: the encoder's result may be a view that pins a far larger one.
  return new Uint8Array(Packet.encode(packet as Packet));
}

/** Untrusted bytes as a message, or undefined if they are not one. */
export function tryDecode<T>(
  type: { decode(bytes: Uint8Array): T },
  bytes: Uint8Array,
): T | undefined {
  try {
    return type.decode(bytes);
  } catch {
    return undefined;
  }
}

export type PacketKind = keyof Packet;

// prettier-ignore
export const PACKET_KINDS: readonly PacketKind[] = [
  'envelope', 'proof', 'fetch', 'notice', 'update', 'votes', 'leaders', 'page', 'snapshot',
  'roster', 'testimony', 'hole', 'visit', 'company', 'departure',
];
const TAGS = PACKET_KINDS.map((kind) => encodePacket({ [kind]: {} })[0]);
const KIND_BY_TAG = Array.from({ length: 256 }, (_, tag) => PACKET_KINDS[TAGS.indexOf(tag)]);

/** What a packet that `encodePacket` made holds, without decoding it. */
export function kindOf(packet: Uint8Array): PacketKind | undefined {
  return KIND_BY_TAG[packet[0]];
}
