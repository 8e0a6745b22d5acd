import { setImmediate } from 'node:timers/promises';
import type { Bytes } from '../protocol/crypto.js';
import { systemCrypto } from './crypto.js';
import { DeliveryBatch, type Deliver } from './delivery-batch.js';
import { Driver, type DriverIo } from './driver.js';
import { EventQueue, type EventTask } from './event-queue.js';
import type { Network, NetworkOutcome, NetworkSetup } from './network.js';
import { gossipNeighbours, type Neighbours } from './overlay.js';

/** As long as GossipSub remembers a message. */
const SEEN_MS = 120_000;
/** The event loop gets a turn after this many tasks, for Ctrl-C and the progress bar. */
const TASKS_PER_TURN = 2000;

interface GossipMessage {
  publishedMs: number;
  /**
   * Per node: SEEN, or when the earliest copy in flight arrives, so that later copies need no event.
   * Sparse, so that junk which nobody relays takes no memory for every node.
   */
  dueMs: (number | undefined)[];
}

const SEEN = -1;

/** A discrete-event network. Gossip floods the mesh, and every duplicate counts as traffic. */
class VirtualNetwork implements DriverIo {
  private readonly events = new EventQueue();
  private readonly driver: Driver;
  private readonly neighbours: Neighbours;
  private readonly messages = new Map<string, GossipMessage>();
  private readonly batches = new Map<number, DeliveryBatch>();
  /** Tasks and packets since the event loop's last turn. */
  private worked = 0;
  private clockMs = 0;

  constructor(private readonly setup: NetworkSetup) {
    this.driver = new Driver(setup, this);
    this.neighbours = gossipNeighbours(setup.overlay, setup.machines.length);
  }

  async run(): Promise<NetworkOutcome> {
    const { events, setup } = this;
    setup.links.start((atMs, task) => this.schedule(atMs, task));
    this.driver.start();
    for (let next = events.take(); next && !setup.signal?.aborted; next = events.take()) {
      if (setup.pace && next.atMs > this.clockMs) {
        setup.progress?.(this.clockMs);
        await setup.pace(next.atMs);
        if (setup.signal?.aborted) break;
      }
      this.clockMs = next.atMs;
      const working = next.task();
      if (working) await working;
      if (++this.worked < TASKS_PER_TURN) continue;
      this.worked = 0;
      setup.progress?.(this.clockMs);
      await setImmediate();
    }
    return { elapsedMs: this.clockMs };
  }

  nowMs(): number {
    return this.clockMs;
  }

  schedule(atMs: number, task: EventTask): void {
    this.events.add(atMs, task);
  }

  send(from: number, to: number, bytes: Bytes): void {
    this.carry(from, to, bytes, (atMs) => {
      if (this.setup.overlay.batched) this.batchAt(Math.ceil(atMs)).add(from, to, bytes);
      else this.schedule(atMs, () => this.deliver(from, to, bytes));
    });
  }

  private readonly deliver: Deliver = (from, to, bytes) => {
    this.worked++;
    this.driver.dispatch(to, { type: 'packet', from, bytes, gossip: false });
  };

  private batchAt(atMs: number): DeliveryBatch {
    const open = this.batches.get(atMs);
    if (open) return open;
    const batch = new DeliveryBatch();
    this.batches.set(atMs, batch);
    this.schedule(atMs, () => {
      this.batches.delete(atMs);
      batch.deliverAll(this.deliver);
    });
    return batch;
  }

  publish(node: number, bytes: Bytes): void {
    for (const [id, { publishedMs }] of this.messages) {
      if (publishedMs > this.clockMs - SEEN_MS) break;
      this.messages.delete(id);
    }
    const id = Buffer.from(systemCrypto.hash(bytes)).toString('latin1');
    const message = this.messages.get(id) ?? { publishedMs: this.clockMs, dueMs: [] };
    this.messages.set(id, message);
    if (message.dueMs[node] === SEEN) return;
    message.dueMs[node] = SEEN;
    this.forward(message, bytes, node);
  }

  private carry(from: number, to: number, bytes: Bytes, arrives: (atMs: number) => void): void {
    const { links } = this.setup;
    const kind = links.traffic.kindOf(bytes);
    links.send(from, to, bytes, this.clockMs, (arrivals) => {
      links.traffic.add(from, kind, bytes.length);
      for (const reachedMs of arrivals) {
        links.receive(from, to, bytes, reachedMs, (atMs) => {
          links.traffic.add(to, kind, bytes.length);
          arrives(atMs);
        });
      }
    });
  }

  private forward(message: GossipMessage, bytes: Bytes, from: number, source?: number): void {
    for (const to of this.neighbours(from, this.clockMs)) {
      if (to === source) continue;
      this.carry(from, to, bytes, (atMs) => {
        if (atMs >= (message.dueMs[to] ?? Infinity)) return;
        message.dueMs[to] = atMs;
        this.schedule(atMs, () => this.receiveGossip(message, bytes, to, from));
      });
    }
  }

  private receiveGossip(message: GossipMessage, bytes: Bytes, node: number, from: number): void {
    if (message.dueMs[node] === SEEN) return;
    message.dueMs[node] = SEEN;
    this.driver.dispatch(node, { type: 'packet', from, bytes, gossip: true }, (relay) => {
      if (relay) this.forward(message, bytes, node, from);
    });
  }
}

export const virtualNetwork: Network = (setup) => new VirtualNetwork(setup).run();
