import type { Bytes } from './crypto.js';
import { Offence, Packet } from './generated/wire.js';

export function encodePacket(packet: Parameters<typeof Packet.encode>[0]): Bytes {
  // Its own buffer: the encoder's result may be a view that pins a far larger one.
  return new Uint8Array(Packet.encode(packet));
}

/** Untrusted bytes as a message, or undefined if they are not one. */
export function tryDecode<T>(type: { decode(bytes: Bytes): T }, bytes: Bytes): T | undefined {
  try {
    return type.decode(bytes);
  } catch {
    return undefined;
  }
}

const PROOF_TAGS = [
  encodePacket({ proof: { offence: Offence.BAD_SEGMENT, exhibits: [] } })[0],
  encodePacket({ notice: { convicted: [] } })[0],
];

/** Whether a packet that `encodePacket` made is a proof or a notice, without decoding it. */
export function isAboutProofs(packet: Bytes): boolean {
  return packet[0] === PROOF_TAGS[0] || packet[0] === PROOF_TAGS[1];
}
