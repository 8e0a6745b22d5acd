import { setImmediate } from 'node:timers/promises';
import { keyOf, type Bytes } from '../protocol/crypto.js';
import { systemCrypto } from './crypto.js';
import { Driver, type DriverIo } from './driver.js';
import { EventCalendar, type Dated } from './event-calendar.js';
import type { EventTask } from './event-queue.js';
import type { NetworkOutcome, NetworkSetup } from './network.js';
import { gossipNeighbours, type Neighbours } from './overlay.js';

/** As long as GossipSub remembers a message. */
const SEEN_MS = 120_000;
/** The event loop gets a turn after this many events, for Ctrl-C and the progress bar. */
const EVENTS_PER_TURN = 2000;

/** A packet that reaches `node`'s downlink at `atMs`. */
export interface Delivery extends Dated {
  bytes: Bytes;
  gossip: boolean;
  task?: undefined;
}

interface Task extends Dated {
  bytes?: undefined;
  gossip: false;
  task: EventTask;
}

/** It has a Delivery's fields in their order, so that the calendar sees one shape. */
function taskAt(atMs: number, hops: number, node: number, from: number, task: EventTask): Task {
  return { atMs, hops, node, from, order: 0, bytes: undefined, gossip: false, task };
}

/** The other threads, for a network that runs only some of the nodes. */
export interface OtherThreads {
  isHere(node: number): boolean;
  /** For a node that is not. */
  post(delivery: Delivery): void;
  /**
   * Waits for the others to finish their windows too, and hands `take` what they have posted. Returns
   * the end of the next window, before which nothing more can come; or undefined if the match is over.
   */
  nextWindow(soonestMs: number, take: (delivery: Delivery) => void): number | undefined;
}

interface GossipMessage {
  /** All get this copy, so that it is decoded once. */
  bytes: Bytes;
  /** By node. */
  seenMs: Map<number, number>;
  lastSeenMs: number;
}

type VirtualSetup = Omit<NetworkSetup, 'keys'>;

/** A discrete-event network. Gossip floods the mesh, and every duplicate counts as traffic. */
class VirtualNetwork implements DriverIo {
  private readonly events = new EventCalendar<Delivery | Task>();
  private readonly driver: Driver;
  private readonly neighbours: Neighbours;
  /** By hash. */
  private readonly messages = new Map<string, GossipMessage>();
  private readonly hashes = new WeakMap<Bytes, string>();
  private eventsInTurn = 0;
  private clockMs = 0;
  /** Of the event in hand. */
  private node = 0;
  private hops = 0;

  constructor(
    private readonly setup: VirtualSetup,
    private readonly others?: OtherThreads,
  ) {
    this.driver = new Driver(setup, this);
    this.neighbours = gossipNeighbours(setup.overlay, setup.machines.length);
  }

  async run(): Promise<NetworkOutcome> {
    const { events, setup, others } = this;
    setup.links.start((atMs, task) => this.schedule(atMs, task));
    for (const node of setup.machines.keys()) {
      if (others && !others.isHere(node)) continue;
      events.add(taskAt(0, 0, node, -1, () => this.driver.dispatch(node, { type: 'start' })));
    }
    if (!others) await this.playUntil(Infinity);
    for (let endMs; (endMs = others?.nextWindow(events.soonestMs, (one) => events.add(one)));)
      await this.playUntil(endMs);
    return { elapsedMs: this.clockMs };
  }

  private async playUntil(endMs: number): Promise<void> {
    const { events, setup } = this;
    for (let event; !setup.signal?.aborted && (event = events.takeBefore(endMs));) {
      if (setup.pace && event.atMs > this.clockMs) {
        setup.progress?.(this.clockMs);
        await setup.pace(event.atMs);
        if (setup.signal?.aborted) break;
      }
      this.clockMs = event.atMs;
      this.node = event.node;
      this.hops = event.hops;
      const working = event.task ? event.task() : this.reachDownlink(event);
      if (working) await working;
      if (++this.eventsInTurn < EVENTS_PER_TURN) continue;
      this.eventsInTurn = 0;
      setup.progress?.(this.clockMs);
      await setImmediate();
    }
  }

  nowMs(): number {
    return this.clockMs;
  }

  schedule(atMs: number, task: EventTask): void {
    const hops = atMs > this.clockMs ? 0 : this.hops;
    this.events.add(taskAt(atMs, hops, this.node, this.node, task));
  }

  send(from: number, node: number, bytes: Bytes, gossip = false): void {
    const { links } = this.setup;
    if (links.hasQueue('up', from)) this.queueUp(from, node, bytes, gossip);
    else this.post(from, node, bytes, gossip, links.sendAtOnce(from, node, bytes, this.clockMs));
  }

  publish(node: number, bytes: Bytes): void {
    const news = this.see(node, bytes);
    if (news) this.forward(node, news);
  }

  private queueUp(from: number, node: number, bytes: Bytes, gossip: boolean): void {
    const left = this.post.bind(this, from, node, bytes, gossip);
    this.setup.links.send(from, node, bytes, this.clockMs, left);
  }

  /** For a packet that has left its sender. */
  private post(
    from: number,
    node: number,
    bytes: Bytes,
    gossip: boolean,
    arrivals: readonly number[],
  ): void {
    const { links, overlay } = this.setup;
    links.traffic.add(from, links.traffic.kindOf(bytes), bytes.length);
    for (let i = 0; i < arrivals.length; i++) {
      const atMs = overlay.batched ? Math.ceil(arrivals[i]) : arrivals[i];
      const hops = atMs > this.clockMs ? 0 : this.hops + 1;
      const delivery = { atMs, hops, node, from, order: 0, bytes, gossip, task: undefined };
      if (this.others?.isHere(node) === false) this.others.post(delivery);
      else this.events.add(delivery);
    }
  }

  private reachDownlink(delivery: Delivery): void {
    if (this.setup.links.hasQueue('down', delivery.node)) this.queueDown(delivery);
    else this.deliver(delivery);
  }

  private queueDown(delivery: Delivery): void {
    const { from, node, bytes, atMs } = delivery;
    this.setup.links.receive(from, node, bytes, atMs, (arrivedMs) => {
      if (arrivedMs > this.clockMs) this.schedule(arrivedMs, () => this.deliver(delivery));
      else this.deliver(delivery);
    });
  }

  private deliver({ from, node, bytes, gossip }: Delivery): void {
    const { traffic } = this.setup.links;
    traffic.add(node, traffic.kindOf(bytes), bytes.length);
    if (!gossip) return this.driver.dispatch(node, { type: 'packet', from, bytes, gossip });
    const news = this.see(node, bytes);
    if (news) this.deliverNews(from, node, news);
  }

  private deliverNews(from: number, node: number, bytes: Bytes): void {
    this.driver.dispatch(node, { type: 'packet', from, bytes, gossip: true }, (relay) => {
      if (relay) this.forward(node, bytes, from);
    });
  }

  private forward(from: number, bytes: Bytes, source?: number): void {
    for (const to of this.neighbours(from, this.clockMs))
      if (to !== source) this.send(from, to, bytes, true);
  }

  /** The message, unless the node has seen it lately. */
  private see(node: number, bytes: Bytes): Bytes | undefined {
    const { clockMs, messages, hashes } = this;
    let hash = hashes.get(bytes);
    if (!hash) hashes.set(bytes, (hash = keyOf(systemCrypto.hash(bytes))));
    let message = messages.get(hash);
    if (!message) {
      for (const [old, { lastSeenMs }] of messages) {
        if (lastSeenMs > clockMs - SEEN_MS) break;
        messages.delete(old);
      }
      messages.set(hash, (message = { bytes, seenMs: new Map(), lastSeenMs: clockMs }));
    }
    if ((message.seenMs.get(node) ?? -Infinity) > clockMs - SEEN_MS) return undefined;
    message.seenMs.set(node, (message.lastSeenMs = clockMs));
    return message.bytes;
  }
}

export function virtualNetwork(
  setup: VirtualSetup,
  others?: OtherThreads,
): Promise<NetworkOutcome> {
  return new VirtualNetwork(setup, others).run();
}
