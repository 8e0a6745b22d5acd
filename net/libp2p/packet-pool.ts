import { keyOf, type Bytes } from '../../protocol/crypto.js';
import { systemCrypto } from '../crypto.js';

/** Packets nearly always differ within this prefix, and comparing it costs far less than hashing. */
const PREFIX_BYTES = 96;

export interface PooledPacket {
  bytes: Bytes;
  /** The nodes that have received it. */
  seenBy: Set<number>;
}

/** A process's one copy of each recent packet, which is therefore decoded and verified only once. */
export class PacketPool {
  private newer = new Map<string, PooledPacket>();
  private older = new Map<string, PooledPacket>();
  private rotatedMs = 0;

  /** Each packet is kept for at least `keptMs`. */
  constructor(private readonly keptMs: number) {}

  of(bytes: Uint8Array, nowMs: number): PooledPacket {
    if (nowMs > this.rotatedMs + this.keptMs)
      [this.older, this.newer, this.rotatedMs] = [
        this.newer,
        new Map<string, PooledPacket>(),
        nowMs,
      ];
    const packet = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    const likely = this.getOrAdd(packet.toString('latin1', 0, PREFIX_BYTES), packet);
    return packet.equals(likely.bytes) ? likely : this.getOrAdd(hashKey(packet), packet);
  }

  private getOrAdd(key: string, packet: Buffer): PooledPacket {
    let copy = this.newer.get(key) ?? this.older.get(key);
    if (!copy) this.newer.set(key, (copy = { bytes: new Uint8Array(packet), seenBy: new Set() }));
    return copy;
  }
}

/** Longer than a prefix, so that the two kinds of key cannot collide. */
function hashKey(packet: Buffer): string {
  return keyOf(systemCrypto.hash(packet)).padEnd(PREFIX_BYTES + 1);
}
