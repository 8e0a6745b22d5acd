import { peerIdFromPrivateKey } from '@libp2p/peer-id';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Arrival } from '../../peer/machine.js';
import { Driver, type Vetted } from '../driver.js';
import type { Network, NetworkOutcome, NetworkSetup } from '../network.js';
import { allEdges, neighboursIn, type Overlay } from '../overlay.js';
import type { FrameContents } from './frame-contents.js';
import { GossipTransport } from './gossip-transport.js';
import { PARALLEL_DIALS } from './node-options.js';
import { createNode, type Node } from './node.js';
import { WallClock } from './wall-clock.js';

const POLL_MS = 50;
const MESH_DEADLINE_MS = 120_000;
/** With every machine done, this many polls without a packet mean that none is in flight. */
const QUIET_POLLS = 3;

/** One real libp2p node per machine, with GossipSub, over TCP on loopback, on the wall clock. */
class Libp2pNetwork {
  private readonly nodes: Node[] = [];
  private readonly transports: GossipTransport[] = [];
  private readonly indices: Map<string, number>;
  /** Set only while the match is on. Before it, links are perfect and nothing is counted. */
  private live?: { clock: WallClock; driver: Driver };
  private failure?: { error: unknown };
  private quietPolls = 0;

  constructor(
    private readonly setup: NetworkSetup,
    private readonly create: typeof createNode,
  ) {
    this.indices = new Map(setup.keys.map((key, i) => [peerIdFromPrivateKey(key).toString(), i]));
  }

  async run(): Promise<NetworkOutcome> {
    try {
      await this.startNodes();
      await this.connect();
      return this.stopping ? { elapsedMs: 0 } : await this.play();
    } finally {
      this.live?.clock.stop();
      this.live = undefined;
      await Promise.allSettled(this.nodes.map(async (node) => node.stop()));
    }
  }

  private get stopping(): boolean {
    if (this.failure) throw this.failure.error;
    return this.setup.signal?.aborted ?? false;
  }

  private readonly fail = (error: unknown): void => {
    this.failure ??= { error };
  };

  private async startNodes(): Promise<void> {
    const { keys, overlay } = this.setup;
    const neighbours = neighboursIn(overlay, keys.length);
    for (const [index, key] of keys.entries()) {
      const node = await this.create(
        key,
        (peerId) => this.indices.has(peerId),
        // Otherwise each direct connection could thicken the mesh, beyond that of the virtual network.
        (peerId) => overlay.gossip && neighbours[index].includes(this.indices.get(peerId)!),
      );
      this.nodes.push(node);
      const transport = new GossipTransport(node, {
        indexOf: (peerId) => this.indices.get(peerId),
        addressOf: (other) => this.nodes[other].getMultiaddrs(),
        receive: (arrival, vetted) => this.receive(index, arrival, vetted),
        shape: (to, frame, write) => this.shape(index, to, frame, write),
      });
      this.transports.push(transport);
      await transport.listen();
    }
  }

  private async connect(): Promise<void> {
    const { transports } = this;
    const { edges, gossip, direct } = this.setup.overlay;
    if (gossip) for (const transport of transports) transport.subscribe();
    await this.dial(edges, !gossip);
    if (direct) await this.dial(allEdges(transports.length), true);
    const meshed = (): boolean =>
      edges.every(([a, b]) => transports[a].mesh.has(b) && transports[b].mesh.has(a));
    for (let waitedMs = 0; gossip && !meshed() && !this.stopping; waitedMs += POLL_MS) {
      if (waitedMs > MESH_DEADLINE_MS) throw new Error('the gossip mesh did not form');
      await sleep(POLL_MS);
    }
  }

  private async dial(edges: Overlay['edges'], withStreams: boolean): Promise<void> {
    const { transports } = this;
    for (let i = 0; i < edges.length && !this.stopping; i += PARALLEL_DIALS) {
      const dials = edges.slice(i, i + PARALLEL_DIALS).map(async ([a, b]) => {
        await transports[a].connect(b);
        if (withStreams) await Promise.all([transports[a].streamTo(b), transports[b].streamTo(a)]);
      });
      await Promise.all(dials);
    }
  }

  private async play(): Promise<NetworkOutcome> {
    const clock = new WallClock(this.fail, performance.now(), this.setup.timeScale);
    const driver = new Driver(this.setup, {
      nowMs: () => clock.nowMs(),
      schedule: (atMs, task) => clock.schedule(atMs, task),
      publish: (node, bytes) => void this.transports[node].publish(bytes).catch(this.fail),
      send: (node, to, bytes) => this.transports[node].send(to, bytes),
    });
    this.live = { clock, driver };
    this.setup.links.start((atMs, task) => clock.schedule(atMs, task));
    const loopBefore = performance.eventLoopUtilization();
    driver.start();
    while (!this.stopping && this.quietPolls < QUIET_POLLS) {
      await sleep(POLL_MS);
      this.quietPolls = driver.idle && clock.idle ? this.quietPolls + 1 : 0;
      this.setup.progress?.(clock.nowMs());
    }
    const busyShare = performance.eventLoopUtilization(loopBefore).utilization;
    return { elapsedMs: clock.nowMs(), load: { worstLagMs: clock.worstLagMs, busyShare } };
  }

  private receive(node: number, arrival: Arrival, vetted?: Vetted): void {
    this.quietPolls = 0;
    try {
      if (this.live) this.live.driver.dispatch(node, { type: 'packet', ...arrival }, vetted);
      else vetted?.(false);
    } catch (error) {
      // libp2p would swallow it, and the run would go on to report wrong figures.
      this.fail(error);
    }
  }

  private shape(from: number, to: number, frame: FrameContents, write: () => void): void {
    if (!this.live) return write();
    const { clock } = this.live;
    const { links } = this.setup;
    links.send(from, to, frame.body, clock.nowMs(), (arrivals) => {
      this.count(from, frame);
      for (const reachedMs of arrivals) {
        links.receive(from, to, frame.body, reachedMs, (atMs) => {
          this.count(to, frame);
          if (atMs <= clock.nowMs()) write();
          else clock.schedule(atMs, write);
        });
      }
    });
  }

  private count(node: number, { packets, controlBytes, framingBytes }: FrameContents): void {
    const { traffic } = this.setup.links;
    for (const packet of packets) traffic.add(node, traffic.kindOf(packet), packet.length);
    traffic.add(node, 'gossip_control', controlBytes);
    traffic.add(node, 'framing', framingBytes);
  }
}

export function gossipSubNetwork(create: typeof createNode): Network {
  return (setup) => new Libp2pNetwork(setup, create).run();
}

export const libp2pNetwork = gossipSubNetwork(createNode);
