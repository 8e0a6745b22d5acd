import { kindOf, PACKET_KINDS } from '../protocol/codec.js';

/** docs/metrics.md defines each. */
export const TRAFFIC_KINDS = [
  ...PACKET_KINDS,
  // The packets of the authoritative and lockstep baselines.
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

export type Direction = 'up' | 'down';

/** It is plain data, so that processes can add theirs up. */
export interface TrafficTotals {
  /** Bytes sent plus received, without headers. */
  byNode: number[];
  /** The same, of the peers together. A server and its proxies are left out. */
  byKind: ByKind;
  /** By node: the bytes that crossed its uplink during play, with their headers. */
  uploaded: number[];
  /** By node: the packets that its link had no room for. */
  overflowed: Record<Direction, number[]>;
}

/** Counts the bytes of one match. Every byte goes through `add`, so the kinds add up to the peers' total. */
export class Traffic implements TrafficTotals {
  readonly byNode: number[];
  readonly byKind = byKind(() => 0);
  readonly uploaded: number[];
  readonly overflowed: Record<Direction, number[]>;

  /** The first `peers` of the nodes are the peers. `otherKindOf` names the packets of a baseline. */
  constructor(
    nodes: number,
    private readonly peers = nodes,
    private readonly otherKindOf?: (packet: Uint8Array) => TrafficKind | undefined,
  ) {
    const zeros = (): number[] => new Array<number>(nodes).fill(0);
    this.byNode = zeros();
    this.uploaded = zeros();
    this.overflowed = { up: zeros(), down: zeros() };
  }

  kindOf(packet: Uint8Array): TrafficKind {
    return kindOf(packet) ?? this.otherKindOf?.(packet) ?? 'junk';
  }

  add(node: number, kind: TrafficKind, bytes: number): void {
    this.byNode[node] += bytes;
    if (node < this.peers) this.byKind[kind] += bytes;
  }

  get totals(): TrafficTotals {
    const { byNode, byKind, uploaded, overflowed } = this;
    return structuredClone({ byNode, byKind, uploaded, overflowed });
  }

  /** Adds what another process has counted of the same match. */
  merge(other: TrafficTotals): void {
    const add = (totals: number[], more: number[]): void =>
      totals.forEach((_, node) => (totals[node] += more[node]));
    add(this.byNode, other.byNode);
    add(this.uploaded, other.uploaded);
    add(this.overflowed.up, other.overflowed.up);
    add(this.overflowed.down, other.overflowed.down);
    for (const kind of TRAFFIC_KINDS) this.byKind[kind] += other.byKind[kind];
  }
}
