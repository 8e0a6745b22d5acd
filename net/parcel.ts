// Deliveries as flat arrays, which pass between threads without being cloned one by one.
import { NO_BYTES, type Bytes } from '../protocol/crypto.js';
import type { Delivery } from './virtual.js';

/** The numbers of one delivery in a `Parcel`. */
const FIELDS = 5;
/** Packets are copied out in blocks: a buffer for each is slow, and a view would keep the whole parcel. */
export const BLOCK_BYTES = 8192;

/** One window's deliveries from one thread to another. A packet for several nodes is in it once. */
export interface Parcel {
  deliveries: Float64Array<ArrayBuffer>;
  lengths: number[];
  packets: Bytes;
}

export function pack(all: readonly Delivery[]): Parcel {
  const places = new Map<Bytes, number>();
  const deliveries = new Float64Array(FIELDS * all.length);
  let [at, length] = [0, 0];
  for (const { atMs, node, from, bytes, gossip } of all) {
    if (!places.has(bytes)) {
      places.set(bytes, places.size);
      length += bytes.length;
    }
    deliveries[at++] = atMs;
    deliveries[at++] = node;
    deliveries[at++] = from;
    deliveries[at++] = places.get(bytes)!;
    deliveries[at++] = Number(gossip);
  }
  const packets = new Uint8Array(length);
  const lengths: number[] = [];
  at = 0;
  for (const bytes of places.keys()) {
    packets.set(bytes, at);
    lengths.push(bytes.length);
    at += bytes.length;
  }
  return { deliveries, lengths, packets };
}

export function unpack(
  { deliveries, lengths, packets }: Parcel,
  take: (delivery: Delivery) => void,
): void {
  const copies = split(packets, lengths);
  for (let at = 0; at < deliveries.length; at += FIELDS) {
    take({
      atMs: deliveries[at],
      hops: 0,
      node: deliveries[at + 1] | 0,
      from: deliveries[at + 2] | 0,
      order: 0,
      bytes: copies[deliveries[at + 3]],
      gossip: deliveries[at + 4] === 1,
      task: undefined,
    });
  }
}

function split(packets: Bytes, lengths: readonly number[]): Bytes[] {
  let [block, blockStart, at] = [NO_BYTES, 0, 0];
  return lengths.map((length) => {
    if (at + length > blockStart + block.length) {
      block = packets.slice(at, at + Math.max(length, BLOCK_BYTES));
      blockStart = at;
    }
    const offset = at - blockStart;
    at += length;
    return block.subarray(offset, offset + length);
  });
}
