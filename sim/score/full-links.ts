import type { Direction } from '../../net/traffic.js';
import type { Played } from './played.js';

/** A link that had no room for some packets. */
export interface FullLink {
  /** A place in `peers`, or a node of a baseline. */
  node: number | 'server' | 'proxy';
  direction: Direction;
  overflowed: number;
}

export function fullLinksOf({ links, match: { peers } }: Played): FullLink[] {
  const nameOf = (node: number): FullLink['node'] =>
    node < peers ? node : node === peers ? 'server' : 'proxy';
  return (['up', 'down'] as const).flatMap((direction) =>
    links.traffic.overflowed[direction].flatMap((overflowed, node) =>
      overflowed > 0 ? { node: nameOf(node), direction, overflowed } : [],
    ),
  );
}
