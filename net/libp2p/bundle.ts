// Many packets in one frame, because libp2p's CPU cost is per frame and hardly per byte.
// Little-endian: when it was sent, as a double; then for each packet a word, and its bytes. From its
// lowest bit, the word holds whether it is gossip (1 bit), its hold (10) and its length (21).
import { LIMITS } from '../../protocol/limits.js';

export const BUNDLE_HEADER_BYTES = 8;
export const PACKET_HEADER_BYTES = 4;
export const MAX_BUNDLE_BYTES = 2 * LIMITS.packetBytes;
const HOLD = { stepMs: 0.1, most: 1023 };

export interface BundledPacket {
  bytes: Uint8Array;
  gossip: boolean;
  /** When it is to be delivered. On the wire this is a hold: up to 0.1 s after the bundle's time. */
  dueMs: number;
}

export interface Bundle {
  /** On the match's clock. */
  sentMs: number;
  packets: BundledPacket[];
}

export function sizeOf(packets: readonly BundledPacket[]): number {
  return packets.reduce(
    (size, { bytes }) => size + PACKET_HEADER_BYTES + bytes.length,
    BUNDLE_HEADER_BYTES,
  );
}

export function encodeBundle({ sentMs, packets }: Bundle): Uint8Array {
  const frame = Buffer.allocUnsafe(sizeOf(packets));
  let at = frame.writeDoubleLE(sentMs);
  for (const { bytes, gossip, dueMs } of packets) {
    const hold = Math.min(HOLD.most, Math.max(0, Math.ceil((dueMs - sentMs) / HOLD.stepMs)));
    at = frame.writeUInt32LE(((bytes.length << 11) | (hold << 1) | Number(gossip)) >>> 0, at);
    frame.set(bytes, at);
    at += bytes.length;
  }
  return frame;
}

/** The packets are views of `bytes`. Throws a RangeError if the bundle is malformed. */
export function decodeBundle(bytes: Uint8Array): Bundle {
  const frame = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const bundle: Bundle = { sentMs: frame.readDoubleLE(), packets: [] };
  for (let at = BUNDLE_HEADER_BYTES; at < frame.length;) {
    const word = frame.readUInt32LE(at);
    const start = at + PACKET_HEADER_BYTES;
    at = start + (word >>> 11);
    if (at > frame.length) throw new RangeError('a packet runs past its bundle');
    const dueMs = bundle.sentMs + ((word >>> 1) & HOLD.most) * HOLD.stepMs;
    bundle.packets.push({ bytes: frame.subarray(start, at), gossip: (word & 1) === 1, dueMs });
  }
  return bundle;
}
