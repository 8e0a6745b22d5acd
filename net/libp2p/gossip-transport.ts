import { TopicValidatorResult, type GossipSub, type MeshPeer } from '@libp2p/gossipsub';
import type { Connection, DialTarget, Libp2p, PeerId, Stream } from '@libp2p/interface';
import { decode, encode } from 'it-length-prefixed';
import { setMaxListeners } from 'main-event';
import type { Bytes } from '../../protocol/crypto.js';
import { LIMITS } from '../../protocol/limits.js';
import { contentsOfDirect, contentsOfGossip, type FrameContents } from './frame-contents.js';
import { batchWindowUpdates } from './window-updates.js';

const TOPIC = 'scrutineer/1';
const DIRECT = '/scrutineer/direct/1';

export interface GossipContext {
  /** Keeps one match apart from others on the same node. */
  channel?: string;
  /** Undefined for a peer outside the match, whose packets are ignored. */
  indexOf(peerId: string): number | undefined;
  addressOf(index: number): DialTarget;
  /** True if gossip is to be relayed. */
  receive(from: number, bytes: Bytes, gossip: boolean): boolean;
  /** Calls `write` when a frame to that node is due on the wire: never, once or twice. */
  shape?(to: number, frame: FrameContents, write: () => void): void;
}

/** One libp2p node as a driver sees it: gossip and direct packets, in and out. */
export class GossipTransport {
  /** The nodes in its gossip mesh. */
  readonly mesh = new Set<number>();
  private readonly direct = new Map<number, Promise<Stream>>();
  private readonly closed = new AbortController();
  private readonly topic: string;
  private readonly protocol: string;

  constructor(
    private readonly node: Libp2p<{ pubsub: GossipSub }>,
    private readonly context: GossipContext,
  ) {
    const suffix = context.channel ? `/${context.channel}` : '';
    this.topic = TOPIC + suffix;
    this.protocol = DIRECT + suffix;
    // Each dial in progress listens to it.
    setMaxListeners(Infinity, this.closed.signal);
  }

  get subscribers(): PeerId[] {
    return this.node.services.pubsub.getSubscribers(this.topic);
  }

  async listen(): Promise<void> {
    const { node, context } = this;
    const { pubsub } = node.services;
    if (context.shape) node.addEventListener('connection:open', this.shapeStreams);
    pubsub.addEventListener('gossipsub:graft', this.noteGraft);
    pubsub.topicValidators.set(this.topic, (peerId, { data }) => {
      const from = context.indexOf(peerId.toString());
      return from !== undefined && context.receive(from, new Uint8Array(data), true)
        ? TopicValidatorResult.Accept
        : TopicValidatorResult.Ignore;
    });
    await node.handle(this.protocol, async (stream, { remotePeer }) => {
      const from = context.indexOf(remotePeer.toString());
      if (from === undefined) return stream.abort(new Error('not in this match'));
      batchWindowUpdates(stream);
      for await (const frame of decode(stream, { maxDataLength: LIMITS.packetBytes })) {
        context.receive(from, new Uint8Array(frame.subarray()), false);
      }
    });
  }

  /** Removes its handlers and streams. The node keeps running, with its connections. */
  async close(): Promise<void> {
    const { node } = this;
    const { pubsub } = node.services;
    this.closed.abort();
    node.removeEventListener('connection:open', this.shapeStreams);
    pubsub.removeEventListener('gossipsub:graft', this.noteGraft);
    if (node.status === 'started') pubsub.unsubscribe(this.topic);
    pubsub.topicValidators.delete(this.topic);
    await Promise.allSettled([node.unhandle(this.protocol), ...this.direct.values()]);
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

  /** A packet that cannot be sent is lost, like any other. The next one dials again. */
  async send(to: number, bytes: Bytes): Promise<void> {
    await this.streamTo(to)
      .then((stream) => stream.send(encode.single(bytes)))
      .catch(() => undefined);
  }

  /** One long-lived stream for each node, because opening one costs more than many packets. */
  streamTo(to: number): Promise<Stream> {
    const open = this.direct.get(to);
    if (open) return open;
    const { signal } = this.closed;
    const opening = this.node.dialProtocol(this.context.addressOf(to), this.protocol, { signal });
    this.direct.set(to, opening);
    // Forgotten as it closes, so that no packet is spent on finding that out.
    const forget = (): void => void (this.direct.get(to) === opening && this.direct.delete(to));
    opening.then((stream) => stream.addEventListener('close', forget), forget);
    return opening;
  }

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
