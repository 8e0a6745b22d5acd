// A Merkle tree, in which a node with no sibling moves up as it is. Leaves and nodes have different tags.
import { TAG, type Bytes, type Crypto } from './crypto.js';

export class MerkleTree {
  /** From the leaves up to the root. */
  private readonly levels: (readonly Bytes[])[];

  constructor(crypto: Crypto, leaves: readonly Bytes[]) {
    this.levels = [leaves];
    for (let below = leaves; below.length > 1; this.levels.push(below)) {
      const level: Bytes[] = [];
      for (let i = 0; i < below.length; i += 2)
        level.push(i + 1 < below.length ? crypto.hash(TAG.node, below[i], below[i + 1]) : below[i]);
      below = level;
    }
  }

  get root(): Bytes {
    return this.levels.at(-1)![0];
  }

  pathOf(index: number): Bytes[] {
    return this.levels.flatMap((level, height) => level[(index >> height) ^ 1] ?? []);
  }
}

/** The root that a leaf's path leads to, in a tree of `size` leaves. Undefined if its length is wrong. */
export function rootFrom(
  crypto: Crypto,
  leaf: Bytes,
  index: number,
  size: number,
  path: readonly Bytes[],
): Bytes | undefined {
  let [node, used] = [leaf, 0];
  for (let at = index, width = size; width > 1; at >>= 1, width = (width + 1) >> 1) {
    if ((at ^ 1) >= width) continue;
    const sibling = path.at(used++);
    if (sibling?.length !== leaf.length) return undefined;
    node = at & 1 ? crypto.hash(TAG.node, sibling, node) : crypto.hash(TAG.node, node, sibling);
  }
  return used === path.length ? node : undefined;
}
