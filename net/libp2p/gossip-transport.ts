import { TopicValidatorResult, type GossipSub, type MeshPeer } from '@libp2p/gossipsub';
import type { Connection, DialTarget, Libp2p, PeerId } from '@libp2p/interface';
import { decode } from 'it-length-prefixed';
import type { Arrival } from '../../peer/machine.js';
import type { Bytes } from '../../protocol/crypto.js';
import { LIMITS } from '../../protocol/limits.js';
import type { Vetted } from '../driver.js';
import { contentsOfDirect, contentsOfGossip, type FrameContents } from './frame-contents.js';
import { Outlet } from './outlet.js';
import { batchWindowUpdates } from './window-updates.js';

const TOPIC = 'scrutineer/1';
const DIRECT = '/scrutineer/direct/1';

export interface GossipContext {
  /** Keeps one match apart from others on the same node. */
  channel?: string;
  /** Undefined for a peer outside the match, whose packets are ignored. */
  indexOf(peerId: string): number | undefined;
  addressOf(index: number): DialTarget;
  /** Gossip comes with `vetted`, and is relayed only if that says so. */
  receive(arrival: Arrival, vetted?: Vetted): void;
  /** Calls `write` when a frame to that node is due on the wire: never, once or twice. */
  shape?(to: number, frame: FrameContents, write: () => void): void;
}

/** One libp2p node as a driver sees it: gossip and direct packets, in and out. */
export class GossipTransport {
  /** The nodes in its gossip mesh. */
  readonly mesh = new Set<number>();
  private readonly outlets = new Map<number, Outlet>();
  private closed = false;
  private readonly topic: string;
  private readonly protocol: string;

  constructor(
    private readonly node: Libp2p<{ pubsub: GossipSub }>,
    private readonly context: GossipContext,
  ) {
    const suffix = context.channel ? `/${context.channel}` : '';
    this.topic = TOPIC + suffix;
    this.protocol = DIRECT + suffix;
  }

  get subscribers(): PeerId[] {
    return this.node.services.pubsub.getSubscribers(this.topic);
  }

  async listen(): Promise<void> {
    const { node, context } = this;
    const { pubsub } = node.services;
    if (context.shape) node.addEventListener('connection:open', this.shapeStreams);
    node.addEventListener('connection:open', this.noteConnection);
    pubsub.addEventListener('gossipsub:graft', this.noteGraft);
    pubsub.topicValidators.set(this.topic, async (peerId, { data }) => {
      const from = context.indexOf(peerId.toString());
      const relay =
        from !== undefined &&
        (await new Promise<boolean>((vetted) =>
          context.receive({ from, bytes: new Uint8Array(data), gossip: true }, vetted),
        ));
      return relay ? TopicValidatorResult.Accept : TopicValidatorResult.Ignore;
    });
    await node.handle(
      this.protocol,
      async (stream, connection) => {
        const id = connection.remotePeer.toString();
        const first = context.indexOf(id);
        if (first === undefined) return stream.abort(new Error('not in this match'));
        this.outletTo(first)?.heardOn(connection);
        batchWindowUpdates(stream);
        for await (const frame of decode(stream, { maxDataLength: LIMITS.packetBytes })) {
          const bytes = new Uint8Array(frame.subarray());
          context.receive({ from: context.indexOf(id)!, bytes, gossip: false });
        }
        await stream.close();
      },
      { runOnLimitedConnection: true },
    );
  }

  /** Removes its handlers and streams. The node keeps running, with its connections. */
  async close(): Promise<void> {
    const { node } = this;
    const { pubsub } = node.services;
    this.closed = true;
    node.removeEventListener('connection:open', this.shapeStreams);
    node.removeEventListener('connection:open', this.noteConnection);
    pubsub.removeEventListener('gossipsub:graft', this.noteGraft);
    if (node.status === 'started') pubsub.unsubscribe(this.topic);
    pubsub.topicValidators.delete(this.topic);
    const closing = [...this.outlets.values()].map((outlet) => outlet.close());
    await Promise.allSettled([node.unhandle(this.protocol), ...closing]);
    for (const stream of node.getConnections().flatMap(({ streams }) => streams))
      if (stream.protocol === this.protocol) stream.abort(new Error('left the match'));
  }

  subscribe(): void {
    this.node.services.pubsub.subscribe(this.topic);
  }

  async connect(to: number): Promise<void> {
    await this.node.dial(this.context.addressOf(to));
  }

  async publish(bytes: Bytes): Promise<void> {
    await this.node.services.pubsub.publish(this.topic, bytes);
  }

  /**
   * The connected nodes of the match that gossip may miss. GossipSub keeps to the first connection that
   * it had, even once that has died or been replaced, and by default it takes no relayed one.
   */
  get beyondGossip(): number[] {
    const { node, context, subscribers } = this;
    const { protocols } = node.services.pubsub;
    return node.getPeers().flatMap((peer) => {
      const index = context.indexOf(peer.toString());
      if (index === undefined) return [];
      const linked = this.outletTo(index)?.connection?.streams.some(
        ({ direction, protocol }) => direction === 'outbound' && protocols.includes(protocol),
      );
      return linked && subscribers.some((one) => one.equals(peer)) ? [] : index;
    });
  }

  /** A packet that cannot be sent is lost, like any other. A later one dials again. */
  send(to: number, bytes: Bytes): void {
    this.outletTo(to)?.send(bytes);
  }

  /** Opens the stream to that node, so that the first packet need not wait. */
  async streamTo(to: number): Promise<void> {
    await this.outletTo(to)?.opened();
  }

  private outletTo(index: number): Outlet | undefined {
    const { node, context, outlets } = this;
    if (this.closed) return undefined;
    if (outlets.has(index)) return outlets.get(index);
    const outlet = new Outlet(node, this.protocol, () => context.addressOf(index));
    outlets.set(index, outlet);
    for (const connection of node.getConnections())
      if (context.indexOf(connection.remotePeer.toString()) === index) outlet.notice(connection);
    return outlet;
  }

  private readonly noteConnection = ({ detail: connection }: CustomEvent<Connection>): void => {
    const index = this.context.indexOf(connection.remotePeer.toString());
    if (index !== undefined) this.outlets.get(index)?.notice(connection);
  };

  private readonly noteGraft = ({ detail }: CustomEvent<MeshPeer>): void => {
    const index = this.context.indexOf(detail.peerId);
    if (index !== undefined) this.mesh.add(index);
  };

  /**
   * Loopback has no delay and no loss, so they are added here, below GossipSub, where they affect
   * every hop and every duplicate. Both protocols write one whole frame at a time.
   */
  private readonly shapeStreams = ({ detail: connection }: CustomEvent<Connection>): void => {
    const to = this.context.indexOf(connection.remotePeer.toString())!;
    const newStream = connection.newStream.bind(connection);
    connection.newStream = async (protocols, options) => {
      const stream = await newStream(protocols, options);
      if (stream.protocol !== this.protocol && !stream.protocol.startsWith('/meshsub/'))
        return stream;
      const contentsOf = stream.protocol === this.protocol ? contentsOfDirect : contentsOfGossip;
      const send = stream.send.bind(stream);
      stream.send = (frame) => {
        this.context.shape!(to, contentsOf(frame.subarray()), () => {
          if (stream.writeStatus === 'writable') send(frame);
        });
        return true;
      };
      return stream;
    };
  };
}
