import type { Bytes } from '../protocol/crypto.js';

export type Deliver = (from: number, to: number, bytes: Bytes) => void;

const PLACES = 2 ** 32;

/** The direct packets that arrive at one moment. */
export class DeliveryBatch {
  private readonly senders: number[] = [];
  private readonly packets: Bytes[] = [];
  /** The receiver, and then the packet's place in the bag, in one number that sorts by both. */
  private readonly labels: number[] = [];

  add(from: number, to: number, bytes: Bytes): void {
    this.labels.push(to * PLACES + this.packets.length);
    this.senders.push(from);
    this.packets.push(bytes);
  }

  /** Node by node. Among thousands, fetching a node from memory costs more than its packet does. */
  empty(deliver: Deliver): void {
    for (const label of new Float64Array(this.labels).sort()) {
      const to = Math.floor(label / PLACES);
      const place = label - to * PLACES;
      deliver(this.senders[place], to, this.packets[place]);
    }
  }
}
