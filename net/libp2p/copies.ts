import { keyOf, type Bytes } from '../../protocol/crypto.js';
import { nodeCrypto } from '../crypto.js';

/** Packets nearly always differ within so many, and comparing costs far less than hashing. */
const TELLING_BYTES = 96;

export interface Copy {
  bytes: Bytes;
  /** The nodes that have had it. */
  seenBy: Set<number>;
}

/** A process's one copy of each recent packet, which is therefore decoded and verified only once. */
export class Copies {
  private newer = new Map<string, Copy>();
  private older = new Map<string, Copy>();
  private turnedMs = 0;

  /** Each is kept for at least `keptMs`. */
  constructor(private readonly keptMs: number) {}

  of(bytes: Uint8Array, nowMs: number): Copy {
    if (nowMs > this.turnedMs + this.keptMs)
      [this.older, this.newer, this.turnedMs] = [this.newer, new Map<string, Copy>(), nowMs];
    const packet = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    const likely = this.under(packet.toString('latin1', 0, TELLING_BYTES), packet);
    return packet.equals(likely.bytes) ? likely : this.under(hashKey(packet), packet);
  }

  private under(key: string, packet: Buffer): Copy {
    let copy = this.newer.get(key) ?? this.older.get(key);
    if (!copy) this.newer.set(key, (copy = { bytes: new Uint8Array(packet), seenBy: new Set() }));
    return copy;
  }
}

/** Longer than any packet's beginning, so that the two kinds of key cannot meet. */
function hashKey(packet: Buffer): string {
  return keyOf(nodeCrypto.hash(packet)).padEnd(TELLING_BYTES + 1);
}
