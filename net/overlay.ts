import { shuffled } from '../protocol/crypto.js';

/** The connections that exist from the start. Direct messages may use any other pair too. */
export interface Overlay {
  /** Each as [who dials, who listens]. */
  edges: [number, number][];
  /** Whether gossip flows along them. */
  gossip: boolean;
  /** Whether every other pair will talk too, and so should be connected before the clock starts. */
  direct?: boolean;
  /** Whether the virtual network delivers on whole milliseconds, so that a node takes many packets together. */
  batched?: boolean;
  /** Where nodes come and go: those that are there at the start. Any other dials as it needs to. */
  founders?: readonly number[];
  /** Where nodes come and go: a node's neighbours for gossip. `edges` has only those at the start. */
  neighboursAt?: Neighbours;
}

export type Neighbours = (node: number, atMs: number) => readonly number[];

export const MESH_DEGREE = 4;

/** Random rings laid over each other: always connected, and a few hops across at any size. */
export function mesh(nodes: number, random: () => number): Overlay {
  const edges = new Map<string, [number, number]>();
  for (let ring = 0; ring < MESH_DEGREE / 2; ring++) {
    const order = shuffled(nodes, random);
    order.forEach((node, i) => {
      const next = order[(i + 1) % nodes];
      edges.set(`${Math.min(node, next)}-${Math.max(node, next)}`, [node, next]);
    });
  }
  return { edges: [...edges.values()], gossip: true };
}

/** The rings of `mesh`, each closed at every moment over the nodes that are in it then. */
export function changingMesh(
  nodes: number,
  random: () => number,
  isIn: (node: number, atMs: number) => boolean,
): Neighbours {
  const rings = Array.from({ length: MESH_DEGREE / 2 }, () => shuffled(nodes, random));
  return (node, atMs) => {
    const neighbours = new Set<number>();
    for (const order of rings) {
      const place = order.indexOf(node);
      for (const step of [1, nodes - 1]) {
        let next = (place + step) % nodes;
        while (next !== place && !isIn(order[next], atMs)) next = (next + step) % nodes;
        if (next !== place) neighbours.add(order[next]);
      }
    }
    return [...neighbours];
  };
}

/** Nodes 0 to clients − 1, each connected to the node after them all. */
export function star(clients: number): Overlay {
  return {
    edges: Array.from({ length: clients }, (_, client) => [client, clients]),
    gossip: false,
  };
}

export function allEdges(nodes: number): Overlay['edges'] {
  const pairs: Overlay['edges'] = [];
  for (let a = 0; a < nodes; a++) for (let b = a + 1; b < nodes; b++) pairs.push([a, b]);
  return pairs;
}

export function neighboursIn({ edges }: Overlay, nodes: number): number[][] {
  const neighbours = Array.from({ length: nodes }, (): number[] => []);
  for (const [a, b] of edges) {
    neighbours[a].push(b);
    neighbours[b].push(a);
  }
  return neighbours;
}

export function gossipNeighbours(overlay: Overlay, nodes: number): Neighbours {
  const fixed = neighboursIn(overlay, nodes);
  return overlay.neighboursAt ?? ((node) => fixed[node]);
}
