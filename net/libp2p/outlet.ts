// The way to one other node: a long-lived stream, because opening one costs more than many packets.
import type { Connection, DialTarget, Libp2p, PeerId, Stream } from '@libp2p/interface';
import { encode } from 'it-length-prefixed';
import { kindOf } from '../../protocol/codec.js';
import type { Bytes } from '../../protocol/crypto.js';
import { LIMITS } from '../../protocol/limits.js';

/** What may wait for a stream to open, and for a node to read. The rest is lost, updates first, and fetched if it is missed. */
const MOST_WAITING = { packets: 256, bytes: 2 * LIMITS.packetBytes };
const MOST_UNREAD_BYTES = 16 * LIMITS.packetBytes;
/** After a failure the next dial waits, twice as long each time. */
const BACKOFF_MS = { least: 100, most: 2000 };

export class Outlet {
  private open?: { stream: Stream; connection: Connection };
  /** It has no connection while it dials. */
  private attempt?: { connection?: Connection; done: Promise<void>; giveUp: AbortController };
  private waiting: Bytes[] = [];
  private waitingBytes = 0;
  private unsettled = false;
  private failures = 0;
  private trouble?: Error;
  private retryAtMs = 0;
  /** Known from the first connection on. */
  private peer?: PeerId;
  /** When the other node last opened a stream on each connection, by `Date.now`, as libp2p's times are. */
  private readonly heardAt = new WeakMap<Connection, number>();
  private readonly closed = new AbortController();

  constructor(
    private readonly node: Libp2p,
    private readonly protocol: string,
    private readonly address: () => DialTarget,
  ) {}

  /**
   * The best of the open connections: a direct one before a relayed one, and then the newest. A page
   * that reloads leaves dead ones open, so any that has been silent since the other node took to a
   * newer one is passed over.
   */
  get connection(): Connection | undefined {
    const { node, peer, heardAt } = this;
    const all = peer ? node.getConnections(peer).filter(({ status }) => status === 'open') : [];
    const newestUsed = Math.max(...all.map((one) => (heardAt.has(one) ? one.timeline.open : 0)));
    return all
      .filter((one) => Math.max(one.timeline.open, heardAt.get(one) ?? 0) >= newestUsed)
      .sort((a, b) => Number(b.direct) - Number(a.direct) || b.timeline.open - a.timeline.open)
      .at(0);
  }

  send(bytes: Bytes): void {
    if (this.unsettled) this.moveToBest();
    const stream = this.open?.stream;
    // Where the link is backed up, an update would come stale, and keep an envelope waiting.
    if (stream?.writableNeedsDrain && isUpdate(bytes)) return;
    if (stream?.writeStatus === 'writable') return write(stream, bytes);
    this.waiting.push(bytes);
    this.waitingBytes += bytes.length;
    while (this.waiting.length > MOST_WAITING.packets || this.waitingBytes > MOST_WAITING.bytes) {
      const [lost] = this.waiting.splice(Math.max(0, this.waiting.findIndex(isUpdate)), 1);
      this.waitingBytes -= lost.length;
    }
    if (performance.now() >= this.retryAtMs) this.connect();
  }

  /** Settles once the stream is open, and rejects if it cannot be. */
  async opened(): Promise<void> {
    this.connect();
    while (this.attempt && !this.closed.signal.aborted) await this.attempt.done;
    if (!this.open) throw this.trouble ?? new Error('left the match');
  }

  /** A connection has opened. It is looked at with the next packet, since libp2p at once aborts a duplicate. */
  notice({ remotePeer }: Connection): void {
    this.peer = remotePeer;
    this.unsettled = true;
  }

  /** The other node has opened a stream on it. */
  heardOn(connection: Connection): void {
    this.heardAt.set(connection, Date.now());
    this.moveToBest(connection);
  }

  async close(): Promise<void> {
    this.closed.abort();
    this.attempt?.giveUp.abort();
    await this.attempt?.done;
  }

  private moveToBest(known?: Connection): void {
    this.peer ??= known?.remotePeer;
    this.unsettled = false;
    const [best, used] = [this.connection, this.attempt ?? this.open];
    if (best && (used ? used.connection !== best : this.waiting.length > 0)) this.openOn(best);
  }

  private connect(): void {
    if (!this.attempt && this.open?.stream.writeStatus !== 'writable') this.openOn(this.connection);
  }

  /** The stream that is open goes on carrying packets until the new one is ready. */
  private openOn(connection?: Connection): void {
    if (this.closed.signal.aborted) return;
    this.attempt?.giveUp.abort();
    const giveUp = new AbortController();
    const options = { signal: giveUp.signal, runOnLimitedConnection: true };
    const isCurrent = (): boolean => this.attempt?.giveUp === giveUp && !this.closed.signal.aborted;
    const opening = async (): Promise<void> => {
      // Only closing stops a dial: a relayed connection may be its first step to a direct one.
      if (!connection)
        return this.moveToBest(
          await this.node.dial(this.address(), { signal: this.closed.signal }),
        );
      const stream = await connection.newStream(this.protocol, options);
      if (isCurrent()) this.use(stream, connection);
      else stream.abort(new Error('another connection is used'));
    };
    const done = opening()
      .catch((error: Error) => isCurrent() && this.fail(error))
      .then(() => void (isCurrent() && (this.attempt = undefined)));
    this.attempt = { connection, done, giveUp };
  }

  private use(stream: Stream, connection: Connection): void {
    const old = this.open?.stream;
    old?.close().catch((error: Error) => old.abort(error));
    stream.maxWriteBufferLength = MOST_UNREAD_BYTES;
    this.open = { stream, connection };
    this.failures = this.retryAtMs = 0;
    for (const bytes of this.takeWaiting()) write(stream, bytes);
  }

  private fail(error: Error): void {
    this.trouble = error;
    this.takeWaiting();
    const waitMs = Math.min(BACKOFF_MS.most, BACKOFF_MS.least * 2 ** this.failures++);
    this.retryAtMs = performance.now() + waitMs;
  }

  private takeWaiting(): Bytes[] {
    this.waitingBytes = 0;
    return this.waiting.splice(0);
  }
}

function isUpdate(packet: Bytes): boolean {
  return kindOf(packet) === 'update';
}

function write(stream: Stream, bytes: Bytes): void {
  try {
    stream.send(encode.single(bytes));
  } catch (error) {
    stream.abort(error as Error);
  }
}
