import { Traffic } from './traffic.js';

/** The longest that a reordered packet is held back. */
const REORDER_MS = 2000;
const NEVER: readonly number[] = [];

export interface Outage {
  /** A stall holds packets to and from the nodes; a partition cuts them off as a group; a crash, singly. */
  kind: 'stall' | 'partition' | 'crash';
  nodes: ReadonlySet<number>;
  startMs: number;
  endMs: number;
}

export interface Conditions {
  latencyMs(from: number, to: number): number;
  /** Each packet takes up to this much longer, uniformly. */
  jitterMs: number;
  /** Shares of all packets. */
  loss: number;
  duplicates: number;
  reordering: number;
  outages: readonly Outage[];
  /** Nothing reaches a node that has yet to join, or has gone. Unset, all are there throughout. */
  isOnline?(node: number, atMs: number): boolean;
}

/** What happened to the packets, so that a run can show that its faults took effect. */
export type PacketCounts = Record<
  'sent' | 'lost' | 'duplicated' | 'reordered' | 'held' | 'cut',
  number
>;

/** The conditions between every two nodes, and the traffic that they carry. Both networks use it. */
export class Links {
  readonly packets: PacketCounts = {
    sent: 0,
    lost: 0,
    duplicated: 0,
    reordered: 0,
    held: 0,
    cut: 0,
  };

  constructor(
    nodes: number,
    private readonly conditions: Conditions,
    private readonly random: () => number,
    /** Each network counts its own bytes here, since only it knows what a frame holds and whether it came. */
    readonly traffic = new Traffic(nodes),
  ) {}

  /** When a packet sent now arrives: never, once or twice. */
  carry(from: number, to: number, nowMs: number): readonly number[] {
    const { conditions, packets } = this;
    packets.sent++;
    if (this.happens('lost', conditions.loss)) return NEVER;

    let arrivals = NEVER;
    for (
      let copies = this.happens('duplicated', conditions.duplicates) ? 2 : 1;
      copies > 0;
      copies--
    ) {
      let delayMs = conditions.latencyMs(from, to);
      if (conditions.jitterMs > 0) delayMs += this.random() * conditions.jitterMs;
      if (this.happens('reordered', conditions.reordering)) delayMs += this.random() * REORDER_MS;
      const atMs = this.throughOutages(from, to, nowMs, nowMs + delayMs);
      if (atMs === Infinity || conditions.isOnline?.(to, atMs) === false) packets.cut++;
      else arrivals = arrivals === NEVER ? [atMs] : [...arrivals, atMs];
    }
    return arrivals;
  }

  private happens(fate: keyof PacketCounts, share: number): boolean {
    const happened = share > 0 && this.random() < share;
    if (happened) this.packets[fate]++;
    return happened;
  }

  private throughOutages(from: number, to: number, sentMs: number, dueMs: number): number {
    let atMs = dueMs;
    for (const { kind, nodes, startMs, endMs } of this.conditions.outages) {
      const crosses =
        kind === 'partition' ? nodes.has(from) !== nodes.has(to) : nodes.has(from) || nodes.has(to);
      if (!crosses || atMs < startMs || sentMs >= endMs) continue;
      if (kind !== 'stall') return Infinity;
      this.packets.held++;
      atMs = Math.max(atMs, endMs + dueMs - sentMs);
    }
    return atMs;
  }
}
