import { keyOf, type Bytes } from '../../protocol/crypto.js';
import { nodeCrypto } from '../crypto.js';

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
    const key = keyOf(nodeCrypto.hash(bytes));
    let copy = this.newer.get(key) ?? this.older.get(key);
    if (!copy) this.newer.set(key, (copy = { bytes: new Uint8Array(bytes), seenBy: new Set() }));
    return copy;
  }
}
