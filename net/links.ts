import { moverOfUpdate } from '../protocol/update.js';
import { LinkQueue, type Schedule, type Transfer } from './link-queue.js';
import { Traffic, type Direction } from './traffic.js';
import { wireBytes } from './wire-cost.js';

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

/** A node's own link: bits a second each way, and how long a packet may wait for it. */
export type Access = Record<Direction | 'queueMs', number>;

/** The way between the links of two nodes. */
export interface Path {
  /** Each packet takes up to this much longer, uniformly. */
  jitterMs: number;
  /** A share of all packets. */
  loss: number;
  /** How many are lost in a row, on average. Never fewer than chance alone gives. */
  lossBurst: number;
}

export interface Conditions {
  latencyMs(from: number, to: number): number;
  pathOf(from: number, to: number): Path;
  /** Unset, no link has a limit. */
  accessOf?(node: number): Access;
  /** Shares of all packets. */
  duplicates: number;
  reordering: number;
  outages: readonly Outage[];
  /** What leaves after this is no part of the upload, which could otherwise exceed the bandwidth. */
  playMs?: number;
  /** Nothing reaches a node that has yet to join, or has gone. Unset, all are there throughout. */
  isOnline?(node: number, atMs: number): boolean;
}

/** What happened to the packets, so that a run can show that its faults took effect. `shed` are the updates among `overflowed`. */
export type PacketCounts = Record<
  'sent' | 'lost' | 'duplicated' | 'reordered' | 'held' | 'cut' | 'overflowed' | 'shed',
  number
>;

/** A packet's way: its sender's uplink, the path, and its receiver's downlink. Both networks use it. */
export class Links {
  readonly packets: PacketCounts = {
    sent: 0,
    lost: 0,
    duplicated: 0,
    reordered: 0,
    held: 0,
    cut: 0,
    overflowed: 0,
    shed: 0,
  };
  /** By node. A link with no limit has none. */
  private readonly queues: Record<Direction, (LinkQueue | undefined)[]> = { up: [], down: [] };
  /** For each sender and receiver whose losses come in bursts: whether the last packet was lost. */
  private readonly lastLost = new Map<number, boolean>();
  /** One packet crosses many links, and is read once. */
  private readonly movers = new WeakMap<Uint8Array, number | undefined>();
  private readonly randoms = new Map<number, () => number>();
  private schedule?: Schedule;

  constructor(
    private readonly nodes: number,
    private readonly conditions: Conditions,
    /** Each sender has its own luck, so that none depends on when the others send. */
    private readonly randomFor: (sender: number) => () => number,
    /** Each network counts the bytes of its packets here, since only it knows what a frame holds. */
    readonly traffic = new Traffic(nodes),
    /** Whose movement a packet shows, if a newer one makes it needless. */
    private readonly moverOf = moverOfUpdate,
  ) {}

  /** Whether any link has a limit. */
  get limited(): boolean {
    return this.traffic.byNode.some((_, node) => {
      const { up = Infinity, down = Infinity } = this.conditions.accessOf?.(node) ?? {};
      return Math.min(up, down) < Infinity;
    });
  }

  /** A network calls this before its first packet. */
  start(schedule: Schedule): void {
    this.schedule = schedule;
    for (const direction of ['up', 'down'] as const) {
      this.queues[direction] = Array.from({ length: this.nodes }, (_, node) => {
        const access = this.conditions.accessOf?.(node);
        if (!access || access[direction] === Infinity) return undefined;
        return new LinkQueue(access[direction], access.queueMs, schedule, ({ flow }) => {
          this.packets.overflowed++;
          if (flow !== undefined) this.packets.shed++;
          this.traffic.overflowed[direction][node]++;
        });
      });
    }
  }

  /** Unless its uplink drops the packet, tells `left` when it reaches the far downlink: never, once or twice. */
  send(
    from: number,
    to: number,
    packet: Uint8Array,
    nowMs: number,
    left: (arrivals: readonly number[]) => void,
  ): void {
    const uplink = this.queues.up[from];
    if (!uplink) return left(this.sendAtOnce(from, to, packet, nowMs));
    this.packets.sent++;
    uplink.offer(
      this.transferOf(packet, to, (atMs) => left(this.cross(from, to, packet, atMs))),
      nowMs,
    );
  }

  /** Whether a packet can wait for the link, or be dropped by it. */
  hasQueue(direction: Direction, node: number): boolean {
    return this.queues[direction][node] !== undefined;
  }

  /** As `send`, for an uplink with no queue. It needs no closure, which would be most of a packet's garbage. */
  sendAtOnce(from: number, to: number, packet: Uint8Array, nowMs: number): readonly number[] {
    this.packets.sent++;
    return this.cross(from, to, packet, nowMs);
  }

  /** For a packet that reaches the downlink at `atMs`. Unless that drops it, tells `arrived` when the node has it. */
  receive(
    from: number,
    to: number,
    packet: Uint8Array,
    atMs: number,
    arrived: (atMs: number) => void,
  ): void {
    const downlink = this.queues.down[to];
    if (!downlink) return arrived(atMs);
    this.schedule!(atMs, () => downlink.offer(this.transferOf(packet, from, arrived), atMs));
  }

  private transferOf(packet: Uint8Array, farEnd: number, crossed: Transfer['crossed']): Transfer {
    if (!this.movers.has(packet)) this.movers.set(packet, this.moverOf(packet));
    const mover = this.movers.get(packet);
    const flow = mover === undefined ? undefined : mover * this.nodes + farEnd;
    return { bytes: wireBytes(packet.length), flow, crossed };
  }

  private cross(from: number, to: number, packet: Uint8Array, leftMs: number): readonly number[] {
    const { conditions, packets } = this;
    const path = conditions.pathOf(from, to);
    if (leftMs <= (conditions.playMs ?? Infinity))
      this.traffic.uploaded[from] += wireBytes(packet.length);
    if (this.isLost(from, to, path)) return NEVER;

    let arrivals = NEVER;
    for (
      let copies = this.happens(from, 'duplicated', conditions.duplicates) ? 2 : 1;
      copies > 0;
      copies--
    ) {
      let delayMs = conditions.latencyMs(from, to);
      if (path.jitterMs > 0) delayMs += this.random(from) * path.jitterMs;
      if (this.happens(from, 'reordered', conditions.reordering))
        delayMs += this.random(from) * REORDER_MS;
      const atMs = this.throughOutages(from, to, leftMs, leftMs + delayMs);
      if (atMs === Infinity || conditions.isOnline?.(to, atMs) === false) packets.cut++;
      else arrivals = arrivals === NEVER ? [atMs] : [...arrivals, atMs];
    }
    return arrivals;
  }

  /** Gilbert's model: a loss makes the next one likelier, and a delivery less likely. */
  private isLost(from: number, to: number, { loss, lossBurst }: Path): boolean {
    const again = 1 - 1 / lossBurst;
    if (again <= loss || loss === 0) return this.happens(from, 'lost', loss);
    const pair = from * this.nodes + to;
    const last = this.lastLost.get(pair);
    const afresh = (loss * (1 - again)) / (1 - loss);
    const lost = this.happens(from, 'lost', last === undefined ? loss : last ? again : afresh);
    this.lastLost.set(pair, lost);
    return lost;
  }

  private random(sender: number): number {
    if (!this.randoms.has(sender)) this.randoms.set(sender, this.randomFor(sender));
    return this.randoms.get(sender)!();
  }

  private happens(sender: number, fate: keyof PacketCounts, share: number): boolean {
    const happened = share > 0 && this.random(sender) < share;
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
