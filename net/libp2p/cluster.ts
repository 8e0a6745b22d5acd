import type { Ed25519PrivateKey } from '@libp2p/interface';
import { Queue } from '@libp2p/utils';
import { createLibp2p, type Libp2p } from 'libp2p';
import { setTimeout as sleep } from 'node:timers/promises';
import { reasonOf } from '../../io/reason.js';
import type { Machine } from '../../peer/machine.js';
import type { Network, NetworkOutcome, NetworkSetup } from '../network.js';
import { allEdges } from '../overlay.js';
import { endpointOf, LOOPBACK, tcpAddress } from './address.js';
import { Flood } from './flood.js';
import { nodeOptions, PARALLEL_DIALS } from './node-options.js';
import { StreamTransport, WATCH_MS, type Destination } from './stream-transport.js';
import { machineMs } from './machine-time.js';

const POLL_MS = 50;
/** A frame that waits this long for a dial, in match time, is dropped: the peer has asked another by then. */
const STALE_MS = 5000;
/** Peers that fall behind ask each other for help. If all dialled at once, they would never catch up. */
const NEAR_DIALS = 2;

/** Stands for a node of another process. */
export const REMOTE_MACHINE: Machine = { handle: () => [{ type: 'done' }] };

/** The nodes of one process: each a libp2p node of its own, with its own port and connections. */
export class Cluster {
  private readonly nodes: Libp2p[] = [];
  private readonly transports = new Map<number, StreamTransport>();
  private readonly indices = new Map<string, number>();
  private readonly destinations = new Map<number, Destination>();
  private readonly flood: Flood;
  private watch?: NodeJS.Timeout;
  private loopAtStart = performance.eventLoopUtilization();

  /** `setup.machines` has REMOTE_MACHINE for each node that is not among `keys`. */
  constructor(
    private readonly setup: Omit<NetworkSetup, 'keys'>,
    private readonly keys: ReadonlyMap<number, Ed25519PrivateKey>,
    private readonly ip = LOOPBACK,
  ) {
    this.flood = new Flood(setup, (from, to, frame) => this.transports.get(from)!.send(to, frame));
  }

  /** Whether every machine is done, and nothing has come for a while. Throws if one has thrown. */
  get quiet(): boolean {
    return this.flood.quiet;
  }

  get outcome(): Required<Pick<NetworkOutcome, 'elapsedMs' | 'load'>> {
    const { nowMs, worstLagMs } = this.flood;
    const busyShare = performance.eventLoopUtilization(this.loopAtStart).utilization || 0;
    const load = { worstLagMs, busyShare, missedDials: 0, silences: 0 };
    for (const { missedDials, silences } of this.transports.values()) {
      load.missedDials += missedDials;
      load.silences += silences;
    }
    return { elapsedMs: Math.max(0, nowMs), load };
  }

  /** Starts the nodes, and returns the address of each. */
  async listen(): Promise<[node: number, address: string][]> {
    const addresses: [number, string][] = [];
    for (const [index, key] of this.keys) {
      if (this.setup.signal?.aborted) break;
      const isMember = (peerId: string): boolean => this.indices.has(peerId);
      const node = await createLibp2p(nodeOptions(key, isMember, [tcpAddress(this.ip)]));
      this.nodes.push(node);
      const transport = new StreamTransport(node, {
        staleMs: STALE_MS / (this.setup.timeScale ?? 1),
        indexOf: (peerId) => this.indices.get(peerId),
        destinationOf: (other) => this.destinations.get(other),
        receive: (from, frame) => this.flood.receive(index, from, frame),
      });
      this.transports.set(index, transport);
      await transport.listen();
      addresses.push([index, node.getMultiaddrs()[0].toString()]);
    }
    return addresses;
  }

  /** Sets the address of every node of the match. Every process must call it before any connects. */
  introduce(addresses: readonly [node: number, address: string][]): void {
    const queues = new Map<string, Queue<void>>();
    for (const [node, address] of addresses) {
      const { ip, peerId } = endpointOf(address)!;
      const far = ip !== this.ip;
      const dials = queues.get(ip) ?? new Queue({ concurrency: far ? PARALLEL_DIALS : NEAR_DIALS });
      queues.set(ip, dials);
      this.indices.set(peerId, node);
      this.destinations.set(node, { address, far, dials, gone: new AbortController() });
    }
  }

  /** Disconnects these nodes, and neither dials nor admits them again. */
  forget(nodes: readonly number[]): void {
    for (const node of nodes) {
      this.destinations.get(node)?.gone.abort();
      this.destinations.delete(node);
    }
    for (const [peerId, node] of this.indices)
      if (nodes.includes(node)) this.indices.delete(peerId);
    for (const connection of this.nodes.flatMap((node) => node.getConnections()))
      if (!this.indices.has(connection.remotePeer.toString()))
        connection.abort(new Error('it is lost'));
  }

  /** Dials its share of the overlay. It stops at the first node that it cannot reach, and says why. */
  async connect(): Promise<string | undefined> {
    const { overlay, machines, signal } = this.setup;
    const nodes = overlay.founders ?? [...machines.keys()];
    // Dialling costs more than accepting, so the two nodes of a pair take turns.
    const pairs = overlay.direct
      ? allEdges(nodes.length).map(([a, b]) =>
          ((a + b) % 2 === 0 ? [a, b] : [b, a]).map((i) => nodes[i]),
        )
      : overlay.edges;
    const dials = pairs.filter(([a, b]) => this.transports.has(a) && this.destinations.has(b));
    let problem: string | undefined;
    const dialInTurn = async (): Promise<void> => {
      for (let dial; !problem && !signal?.aborted && (dial = dials.pop());) {
        const [from, to] = dial;
        const { address } = this.destinations.get(to)!;
        try {
          await this.transports.get(from)!.connect(to);
        } catch (error) {
          const { ip, port } = endpointOf(address)!;
          problem ??= `cannot reach node ${to} at ${ip}, port ${port} (${reasonOf(error)})`;
        }
      }
    };
    await Promise.all(Array.from({ length: PARALLEL_DIALS }, dialInTurn));
    return problem;
  }

  /** The match begins when `machineMs` reads `originMs`. */
  start(originMs: number): void {
    this.loopAtStart = performance.eventLoopUtilization();
    this.flood.start(performance.now() + originMs - machineMs());
    this.watch = setInterval(
      () => this.transports.forEach((transport) => transport.watch()),
      WATCH_MS,
    );
  }

  async close(): Promise<void> {
    clearInterval(this.watch);
    this.flood.stop();
    for (const { dials } of this.destinations.values()) dials.abort();
    // A graceful close waits for the other end, which may be gone.
    for (const connection of this.nodes.flatMap((node) => node.getConnections()))
      connection.abort(new Error('the match is over'));
    await Promise.allSettled(this.nodes.map(async (node) => node.stop()));
  }
}

/** A whole match as one cluster. */
export const bundledNetwork: Network = async (setup) => {
  const cluster = new Cluster(setup, new Map(setup.keys.entries()));
  try {
    cluster.introduce(await cluster.listen());
    const problem = await cluster.connect();
    if (problem) throw new Error(problem);
    if (setup.signal?.aborted) return { elapsedMs: 0 };
    cluster.start(machineMs());
    while (!cluster.quiet && !setup.signal?.aborted) {
      await sleep(POLL_MS);
      setup.progress?.(cluster.outcome.elapsedMs);
    }
    return cluster.outcome;
  } finally {
    await cluster.close();
  }
};
