import { shuffled } from '../protocol/crypto.js';

/** The connections that exist from the start. Direct messages may use any other pair too. */
export interface Overlay {
  /** Each as [who dials, who listens]. */
  edges: [number, number][];
  /** Whether gossip flows along them. */
  gossip: boolean;
  /** Whether every other pair will talk too, and so should be connected before the clock starts. */
  direct?: boolean;
  /** Whether the virtual network delivers direct packets in one batch a millisecond. */
  batched?: boolean;
}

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
