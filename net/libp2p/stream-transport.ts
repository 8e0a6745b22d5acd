import type { Connection, Libp2p, Stream } from '@libp2p/interface';
import type { Queue } from '@libp2p/utils';
import { multiaddr } from '@multiformats/multiaddr';
import { decode, encode } from 'it-length-prefixed';
import { MAX_BUNDLE_BYTES } from './bundle.js';
import { LIBP2P_TIMEOUT_MS } from './node-options.js';

const PROTOCOL = '/scrutineer/bundles/1';
/** How often `watch` is called. */
export const WATCH_MS = 1000;
/** In calls of `watch`. TCP alone would back off, and stay silent long after an outage had ended. */
const SILENCE = { probed: 2, dead: 5 };
/** For a dial to another machine, which may be cut off. */
const DIAL_MS = 10_000;
/** No bundle is this short, so the length identifies these frames. */
const [PROBE, ANSWER] = [new Uint8Array(1), new Uint8Array(2)];

export interface Destination {
  address: string;
  /** On another machine, so that the path to it can fail. */
  far: boolean;
  /** Limits how many dials this process has open to that machine. */
  dials: Queue<void>;
  /** Aborted once the node has left the match. */
  gone: AbortController;
}

export interface StreamContext {
  /** A frame that has waited this long for its turn to dial is lost. */
  staleMs: number;
  indexOf(peerId: string): number | undefined;
  /** Undefined for a node that is not in the match. */
  destinationOf(node: number): Destination | undefined;
  /** If it throws, the stream is reset. */
  receive(from: number, frame: Uint8Array): void;
}

interface PeerStream {
  open?: { stream: Stream; connection: Connection };
  dialling?: Promise<void>;
  /** Set after a failed dial, until the next watch. */
  backingOff?: boolean;
  /** Calls of `watch` since the first frame that has had no answer. */
  silence?: number;
}

/** One libp2p node's frames to and from the others: a long-lived stream for each, dialled at need. */
export class StreamTransport {
  /** Dials to this machine that expired in the queue, which only its own load can cause. */
  missedDials = 0;
  /** How often another machine has left a probe or a dial unanswered. */
  silences = 0;
  private readonly peers = new Map<number, PeerStream>();

  constructor(
    private readonly node: Libp2p,
    private readonly context: StreamContext,
  ) {}

  async listen(): Promise<void> {
    await this.node.handle(PROTOCOL, (stream, connection) => {
      const from = this.context.indexOf(connection.remotePeer.toString());
      if (from === undefined) stream.abort(new Error('not in this match'));
      else this.adopt(from, stream, connection);
    });
  }

  /** Throws if the node cannot be reached, or the dial's turn has not come within `turnMs`. */
  async connect(to: number, turnMs = Infinity): Promise<void> {
    const peer = this.peerAt(to);
    const destination = this.context.destinationOf(to)!;
    const deadlineMs = performance.now() + turnMs;
    const dial = async (): Promise<void> => {
      if (peer.open) return;
      if (performance.now() <= deadlineMs) return this.dial(to, destination);
      if (!destination.far) this.missedDials++;
      throw new Error('too many dials are waiting');
    };
    await (peer.dialling ??= destination.dials
      .add(dial)
      .finally(() => (peer.dialling = undefined)));
  }

  /** False if the frame was lost because there was no connection. */
  async send(to: number, frame: Uint8Array): Promise<boolean> {
    const peer = this.peerAt(to);
    const destination = this.context.destinationOf(to);
    if (!destination) return false;
    if (!peer.open && !peer.backingOff)
      await this.connect(to, this.context.staleMs).catch(() => (peer.backingOff = true));
    if (destination.far) peer.silence ??= 0;
    return this.write(peer, frame);
  }

  /** Disconnects nodes that do not answer, so that the next frame dials again. */
  watch(): void {
    for (const peer of this.peers.values()) {
      peer.backingOff = false;
      if (peer.silence === undefined || !peer.open) continue;
      if (++peer.silence === SILENCE.probed) this.write(peer, PROBE);
      if (peer.silence === SILENCE.probed + 1) this.silences++;
      if (peer.silence >= SILENCE.dead) peer.open.connection.abort(new Error('no answer'));
    }
  }

  private peerAt(node: number): PeerStream {
    let peer = this.peers.get(node);
    if (!peer) this.peers.set(node, (peer = {}));
    return peer;
  }

  private write({ open }: PeerStream, frame: Uint8Array): boolean {
    try {
      open?.stream.send(encode.single(frame, { maxDataLength: MAX_BUNDLE_BYTES }));
      return open !== undefined;
    } catch {
      return false;
    }
  }

  private async dial(to: number, { address, far, gone }: Destination): Promise<void> {
    const deadline = AbortSignal.timeout(far ? DIAL_MS : LIBP2P_TIMEOUT_MS);
    // Without a listener of its own, Node may collect it before it fires.
    deadline.addEventListener('abort', () => undefined);
    const signal = AbortSignal.any([deadline, gone.signal]);
    const connection = await this.node
      .dial(multiaddr(address), { signal })
      .catch((error: unknown) => {
        if (far && deadline.aborted) this.silences++;
        throw error;
      });
    try {
      this.adopt(to, await connection.newStream(PROTOCOL, { signal }), connection);
    } catch (error) {
      // Otherwise the next dial would reuse the same dead connection.
      connection.abort(error as Error);
      throw error;
    }
  }

  /** Both ends may dial at once. Every stream is read, and the newest is written to. */
  private adopt(other: number, stream: Stream, connection: Connection): void {
    const peer = this.peerAt(other);
    Object.assign(peer, { open: { stream, connection }, silence: undefined });
    void this.read(other, peer, stream)
      .catch((error: Error) => stream.abort(error))
      .finally(() => peer.open?.stream === stream && (peer.open = undefined));
  }

  private async read(from: number, peer: PeerStream, stream: Stream): Promise<void> {
    for await (const frame of decode(stream, { maxDataLength: MAX_BUNDLE_BYTES })) {
      peer.silence = undefined;
      if (frame.length === PROBE.length) this.write(peer, ANSWER);
      else if (frame.length !== ANSWER.length) this.context.receive(from, frame.subarray());
    }
  }
}
