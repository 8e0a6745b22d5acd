import type { Bytes } from '../../protocol/crypto.js';
import { Driver } from '../driver.js';
import type { NetworkSetup } from '../network.js';
import { gossipNeighbours, type Neighbours } from '../overlay.js';
import { prefixBytes } from '../wire-cost.js';
import {
  BUNDLE_HEADER_BYTES,
  decodeBundle,
  encodeBundle,
  MAX_BUNDLE_BYTES,
  PACKET_HEADER_BYTES,
  sizeOf,
  type BundledPacket,
} from './bundle.js';
import { PacketPool, type PooledPacket } from './packet-pool.js';
import { WallClock } from './wall-clock.js';

/**
 * Gossip leaves at multiples of this, in match time, so that one frame carries many packets. The wait
 * comes out of the scenario's latency, and so adds delay only where that is shorter.
 */
const SLOT_MS = 25;
/** Gossip skips slots for this many times as long as the last frames took to write, so that a busy process sends fewer. */
const BACKOFF_FACTOR = 2;
/** As long as GossipSub remembers a message. */
const SEEN_MS = 120_000;
/** A packet that is sent to many reaches them all well within this. */
const DIRECT_KEPT_MS = 2000;
/** In real time. With every machine done, this long without a packet means that none is in flight. */
const QUIET_MS = 150;
/** The most that a sender's clock is believed to be ahead. Clocks are aligned far better than this. */
const MAX_CLOCK_SKEW_MS = 1000;

/** False if the frame was lost. */
export type SendFrame = (from: number, to: number, frame: Uint8Array) => Promise<boolean>;

interface Outgoing {
  from: number;
  to: number;
  packets: BundledPacket[];
  size: number;
}

/** Runs machines on the wall clock. Gossip floods the mesh as on the virtual network, but in bundles. */
export class Flood {
  private readonly neighbours: Neighbours;
  private readonly gossipPackets = new PacketPool(SEEN_MS);
  private readonly directPackets = new PacketPool(DIRECT_KEPT_MS);
  private readonly driver: Driver;
  private clock?: WallClock;
  /** Frames that arrived before the match began in this process. Undefined once it has begun. */
  private early?: (() => void)[] = [];
  private outgoing = new Map<number, Outgoing>();
  private framesSending = 0;
  private backoffUntilMs = 0;
  private lastActivityMs = 0;
  private stopped = false;
  private failure?: { error: unknown };

  constructor(
    private readonly setup: Omit<NetworkSetup, 'keys'>,
    private readonly sendFrame: SendFrame,
  ) {
    this.neighbours = gossipNeighbours(setup.overlay, setup.machines.length);
    this.driver = new Driver(setup, {
      nowMs: () => this.nowMs,
      schedule: (atMs, task) => this.clock!.schedule(atMs, task),
      publish: (node, bytes) => this.publish(node, bytes),
      send: (node, to, bytes) => this.carry(node, to, bytes, false),
    });
  }

  get nowMs(): number {
    return this.clock?.nowMs() ?? 0;
  }

  get worstLagMs(): number {
    return this.clock?.worstLagMs ?? 0;
  }

  get quiet(): boolean {
    if (this.failure) throw this.failure.error;
    const idle =
      this.driver.idle && this.clock!.idle && this.outgoing.size + this.framesSending === 0;
    return idle && performance.now() > this.lastActivityMs + QUIET_MS;
  }

  /** `originMs` is by `performance.now`. */
  start(originMs: number): void {
    this.clock = new WallClock(this.fail, originMs, this.setup.timeScale);
    this.setup.links.start((atMs, task) => this.clock!.schedule(atMs, task));
    this.clock.schedule(0, () => {
      const { early } = this;
      this.early = undefined;
      this.driver.start();
      for (const receive of early!) receive();
    });
  }

  stop(): void {
    this.stopped = true;
    this.clock?.stop();
  }

  /** Throws if the frame is malformed. */
  receive(node: number, from: number, frame: Uint8Array): void {
    const { sentMs, packets } = decodeBundle(frame);
    const unpack = (): void => {
      const { nowMs } = this;
      this.lastActivityMs = performance.now();
      // Counted as it arrives, since the real network can lose it too.
      this.setup.links.traffic.add(
        node,
        'framing',
        BUNDLE_HEADER_BYTES + prefixBytes(frame.length),
      );
      // Where the sender's clock is ahead, a conviction could otherwise be dated before its offence.
      const arrivedMs = Math.max(nowMs, Math.min(sentMs, nowMs + MAX_CLOCK_SKEW_MS));
      for (const { bytes, gossip, dueMs } of packets) {
        const pooled = (gossip ? this.gossipPackets : this.directPackets).of(bytes, nowMs);
        this.setup.links.receive(from, node, pooled.bytes, arrivedMs + (dueMs - sentMs), (atMs) => {
          this.count(node, pooled.bytes);
          if (gossip && pooled.seenBy.has(node)) return;
          if (atMs <= this.nowMs) this.deliver(node, from, pooled, gossip);
          else this.clock!.schedule(atMs, () => this.deliver(node, from, pooled, gossip));
        });
      }
    };
    if (this.early) return void this.early.push(unpack);
    try {
      if (!this.stopped) unpack();
    } catch (error) {
      // libp2p would swallow it, and the run would go on to report wrong figures.
      this.fail(error);
    }
  }

  private readonly fail = (error: unknown): void => {
    this.failure ??= { error };
  };

  private deliver(
    node: number,
    from: number,
    { bytes, seenBy }: PooledPacket,
    gossip: boolean,
  ): void {
    if (gossip && seenBy.has(node)) return;
    if (gossip) seenBy.add(node);
    this.driver.dispatch(node, { type: 'packet', from, bytes, gossip }, (relay) => {
      if (gossip && relay) this.forward(node, bytes, from);
    });
  }

  private publish(node: number, bytes: Bytes): void {
    const { seenBy } = this.gossipPackets.of(bytes, this.nowMs);
    if (seenBy.has(node)) return;
    seenBy.add(node);
    this.forward(node, bytes);
  }

  private forward(from: number, bytes: Bytes, source?: number): void {
    for (const to of this.neighbours(from, this.nowMs))
      if (to !== source) this.carry(from, to, bytes, true);
  }

  /** The sender's process plays its uplink and the path. The receiver's plays its downlink. */
  private carry(from: number, to: number, bytes: Bytes, gossip: boolean): void {
    this.setup.links.send(from, to, bytes, this.nowMs, (arrivals) => {
      this.count(from, bytes);
      for (const dueMs of arrivals) this.packWhenDue(from, to, { bytes, gossip, dueMs });
    });
  }

  private packWhenDue(from: number, to: number, packet: BundledPacket): void {
    const { nowMs } = this;
    const size = PACKET_HEADER_BYTES + packet.bytes.length;
    // Gossip waits for its slot, unless frames are about to be sent anyway.
    const waits = packet.gossip && this.outgoing.size === 0;
    const soonestMs = waits
      ? Math.ceil(Math.max(nowMs, this.backoffUntilMs) / SLOT_MS) * SLOT_MS
      : nowMs;
    const atMs = Math.max(soonestMs, Math.floor(packet.dueMs / SLOT_MS) * SLOT_MS);
    if (atMs <= nowMs) this.pack(from, to, packet, size);
    else this.clock!.schedule(atMs, () => this.pack(from, to, packet, size));
  }

  private count(node: number, packet: Uint8Array): void {
    const { traffic } = this.setup.links;
    traffic.add(node, traffic.kindOf(packet), packet.length);
    traffic.add(node, 'framing', PACKET_HEADER_BYTES);
  }

  /** A link's packets of one turn of the event loop go in one frame. */
  private pack(from: number, to: number, packet: BundledPacket, size: number): void {
    const link = from * this.setup.machines.length + to;
    let bundle = this.outgoing.get(link);
    if (bundle && bundle.size + size <= MAX_BUNDLE_BYTES) {
      bundle.packets.push(packet);
      bundle.size += size;
      return;
    }
    if (bundle) void this.dispatch(bundle);
    if (this.outgoing.size === 0) setImmediate(() => this.flush());
    bundle = { from, to, packets: [packet], size: sizeOf([packet]) };
    this.outgoing.set(link, bundle);
  }

  private flush(): void {
    const { outgoing, nowMs: beganMs } = this;
    this.outgoing = new Map();
    if (!this.stopped) for (const bundle of outgoing.values()) void this.dispatch(bundle);
    this.backoffUntilMs = this.nowMs + BACKOFF_FACTOR * (this.nowMs - beganMs);
  }

  private async dispatch({ from, to, packets }: Outgoing): Promise<void> {
    const { links } = this.setup;
    const frame = encodeBundle({ sentMs: this.nowMs, packets });
    links.traffic.add(from, 'framing', BUNDLE_HEADER_BYTES + prefixBytes(frame.length));
    this.framesSending++;
    const sent = await this.sendFrame(from, to, frame);
    this.framesSending--;
    this.lastActivityMs = performance.now();
    if (!sent) links.packets.cut += packets.length;
  }
}
