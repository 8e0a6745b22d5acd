import { kindOf, PACKET_KINDS } from '../protocol/codec.js';

/** docs/metrics.md defines each. */
export const TRAFFIC_KINDS = [
  ...PACKET_KINDS,
  // The packets of an authoritative baseline.
  'inputs',
  'state',
  // A packet that begins like no other kind.
  'junk',
  // What libp2p's streams carry beside the packets.
  'framing',
  'gossip_control',
] as const;

export type TrafficKind = (typeof TRAFFIC_KINDS)[number];
export type ByKind = Record<TrafficKind, number>;

export function byKind(of: (kind: TrafficKind) => number): ByKind {
  return Object.fromEntries(TRAFFIC_KINDS.map((kind) => [kind, of(kind)])) as ByKind;
}

/** Bytes sent plus received. It is plain data, so that processes can add theirs up. */
export interface TrafficTotals {
  byNode: number[];
  /** Of the peers together. A server and its proxies are left out. */
  byKind: ByKind;
}

/** Counts the bytes of one match. Every byte goes through `add`, so the kinds add up to the peers' total. */
export class Traffic implements TrafficTotals {
  readonly byNode: number[];
  readonly byKind = byKind(() => 0);

  /** The first `peers` of the nodes are the peers. `otherKindOf` names the packets of a baseline. */
  constructor(
    nodes: number,
    private readonly peers = nodes,
    private readonly otherKindOf?: (packet: Uint8Array) => TrafficKind | undefined,
  ) {
    this.byNode = new Array<number>(nodes).fill(0);
  }

  kindOf(packet: Uint8Array): TrafficKind {
    return kindOf(packet) ?? this.otherKindOf?.(packet) ?? 'junk';
  }

  add(node: number, kind: TrafficKind, bytes: number): void {
    this.byNode[node] += bytes;
    if (node < this.peers) this.byKind[kind] += bytes;
  }

  /** Adds what another process has counted of the same match. */
  merge(other: TrafficTotals): void {
    this.byNode.forEach((_, node) => (this.byNode[node] += other.byNode[node]));
    for (const kind of TRAFFIC_KINDS) this.byKind[kind] += other.byKind[kind];
  }
}
