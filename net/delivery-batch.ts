import type { Bytes } from '../protocol/crypto.js';

export type Deliver = (from: number, to: number, bytes: Bytes) => void;

const MAX_PACKETS = 2 ** 32;

/** The direct packets that arrive at one moment. */
export class DeliveryBatch {
  private readonly senders: number[] = [];
  private readonly packets: Bytes[] = [];
  /** The receiver, and then the packet's index, in one number that sorts by both. */
  private readonly sortKeys: number[] = [];

  add(from: number, to: number, bytes: Bytes): void {
    this.sortKeys.push(to * MAX_PACKETS + this.packets.length);
    this.senders.push(from);
    this.packets.push(bytes);
  }

  /** Grouped by receiver: among thousands of nodes, a cache miss on a node costs more than its packet. */
  deliverAll(deliver: Deliver): void {
    for (const key of new Float64Array(this.sortKeys).sort()) {
      const to = Math.floor(key / MAX_PACKETS);
      const index = key - to * MAX_PACKETS;
      deliver(this.senders[index], to, this.packets[index]);
    }
  }
}
