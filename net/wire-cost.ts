// What a packet costs a link, on a long-lived libp2p stream over IPv4. `npm run bench:wire` measures it.

/** Yamux's header, and Noise's length and tag. */
const STREAM_BYTES = 12 + 2 + 16;
/** IP's header, and TCP's with timestamps. */
const SEGMENT_BYTES = 20 + 32;
const MTU_BYTES = 1500;
/** About every other segment gets an acknowledgement that no data carries. It is charged to the segment. */
const BARE_ACKS = 0.5;

/** The size of the length that goes before a frame on its stream: a varint, of 7 bits a byte. */
export function prefixBytes(length: number): number {
  return Math.max(1, Math.ceil((32 - Math.clz32(length)) / 7));
}

/** What is written to the socket for a packet of this length. */
export function socketBytes(length: number): number {
  return STREAM_BYTES + prefixBytes(length) + length;
}

export function wireBytes(length: number): number {
  const written = socketBytes(length);
  const segments = Math.ceil(written / (MTU_BYTES - SEGMENT_BYTES));
  return written + segments * (1 + BARE_ACKS) * SEGMENT_BYTES;
}
