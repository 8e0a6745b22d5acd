import { TopicValidatorResult } from '@libp2p/gossipsub';
import type { Connection, Stream } from '@libp2p/interface';
import { decode, encode } from 'it-length-prefixed';
import type { Bytes } from '../../protocol/crypto.js';
import { LIMITS } from '../../protocol/limits.js';
import type { Node } from './node.js';

const TOPIC = 'scrutineer/1';
const DIRECT = '/scrutineer/direct/1';

export interface StationContext {
  indexOf(peerId: string): number;
  node(index: number): Node;
  /** True if gossip is to be relayed. */
  receive(from: number, bytes: Bytes, gossip: boolean): boolean;
  /** Calls `write` when a frame to that node is due on the wire: never, once or twice. */
  shape(to: number, size: number, write: () => void): void;
}

/** One libp2p node as a driver sees it: gossip and direct packets, in and out. */
export class Station {
  /** The nodes in its gossip mesh. */
  readonly mesh = new Set<number>();
  private readonly direct = new Map<number, Promise<Stream>>();

  constructor(
    private readonly node: Node,
    private readonly context: StationContext,
  ) {}

  async listen(): Promise<void> {
    const { node, context } = this;
    const { pubsub } = node.services;
    node.addEventListener('connection:open', ({ detail }) => this.shapeStreams(detail));
    pubsub.addEventListener('gossipsub:graft', ({ detail }) =>
      this.mesh.add(context.indexOf(detail.peerId)),
    );
    pubsub.topicValidators.set(TOPIC, (from, { data }) =>
      context.receive(context.indexOf(from.toString()), new Uint8Array(data), true)
        ? TopicValidatorResult.Accept
        : TopicValidatorResult.Ignore,
    );
    await node.handle(DIRECT, async (stream, { remotePeer }) => {
      const from = context.indexOf(remotePeer.toString());
      for await (const frame of decode(stream, { maxDataLength: LIMITS.packetBytes })) {
        context.receive(from, new Uint8Array(frame.subarray()), false);
      }
    });
  }

  subscribe(): void {
    this.node.services.pubsub.subscribe(TOPIC);
  }

  async connect(to: number): Promise<void> {
    await this.node.dial(this.context.node(to).getMultiaddrs());
  }

  async publish(bytes: Bytes): Promise<void> {
    await this.node.services.pubsub.publish(TOPIC, bytes);
  }

  /** A packet that cannot be sent is lost, like any other. The next one dials again. */
  async send(to: number, bytes: Bytes): Promise<void> {
    try {
      const stream = await this.streamTo(to);
      if (stream.status === 'open') stream.send(encode.single(bytes));
      else this.direct.delete(to);
    } catch {
      this.direct.delete(to);
    }
  }

  /** One long-lived stream for each node, because opening one costs more than many packets. */
  streamTo(to: number): Promise<Stream> {
    const stream =
      this.direct.get(to) ?? this.node.dialProtocol(this.context.node(to).getMultiaddrs(), DIRECT);
    this.direct.set(to, stream);
    return stream;
  }

  /**
   * Loopback has no delay and no loss, so they are added here, below GossipSub, where they strike
   * every hop and every duplicate. Both protocols write one whole frame at a time.
   */
  private shapeStreams(connection: Connection): void {
    const to = this.context.indexOf(connection.remotePeer.toString());
    const newStream = connection.newStream.bind(connection);
    connection.newStream = async (protocols, options) => {
      const stream = await newStream(protocols, options);
      if (stream.protocol !== DIRECT && !stream.protocol.startsWith('/meshsub/')) return stream;
      const send = stream.send.bind(stream);
      stream.send = (frame) => {
        this.context.shape(to, frame.byteLength, () => {
          if (stream.writeStatus === 'writable') send(frame);
        });
        return true;
      };
      return stream;
    };
  }
}
