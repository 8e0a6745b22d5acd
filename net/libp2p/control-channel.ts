// Messages between two machines, in order and once each, over as many connections as that takes.
import type { Connection, Stream } from '@libp2p/interface';
import { decode, encode } from 'it-length-prefixed';
import { z } from 'zod';
import { ClockOffset } from './clock-offset.js';
import { fromJson, toJson } from './json.js';
import { machineMs } from './machine-time.js';

const MAX_FRAME_BYTES = 64 * 1024 * 1024;
const HEARTBEAT_MS = 500;
/** Counted in heartbeats and not by the clock, so that a local pause does not look like a remote failure. */
const MAX_MISSED_HEARTBEATS = 6;
/** How many round trips are timed in a row as a channel opens. */
const FIRST_PINGS = 8;

const frameShape = z.union([
  z.object({ number: z.int(), message: z.unknown() }),
  z.object({ received: z.int(), ping: z.number().optional() }),
  z.object({ pong: z.number(), atMs: z.number() }),
]);

/** A stream of JSON frames. */
export class JsonStream {
  /** Raised by `trust`, once the other end is authenticated. */
  private maxBytes = 4096;
  private readonly frames: AsyncIterator<{ subarray(): Uint8Array }>;

  constructor(
    private readonly stream: Stream,
    private readonly connection: Connection,
  ) {
    const onLength = (length: number): void => {
      if (length > this.maxBytes) throw new Error('the frame is too long');
    };
    this.frames = decode(stream, { maxDataLength: MAX_FRAME_BYTES, onLength });
  }

  trust(): void {
    this.maxBytes = MAX_FRAME_BYTES;
  }

  /** Never throws: `read` reports a closed stream. */
  write(value: unknown): void {
    try {
      this.stream.send(encode.single(toJson(value), { maxDataLength: MAX_FRAME_BYTES }));
    } catch {
      this.hangUp();
    }
  }

  /** Throws once the stream has ended. */
  async read(): Promise<unknown> {
    const next = await this.frames.next();
    if (next.done) throw new Error('the connection was closed');
    return fromJson(next.value.subarray());
  }

  hangUp(): void {
    this.connection.abort(new Error('hung up'));
  }
}

/** Keeps each message until the other end confirms it, and sends it again on the next stream. */
export class ControlChannel {
  readonly offset = new ClockOffset();
  /** The total length of the outages that a new stream has ended. */
  cutOffMs = 0;
  private stream?: JsonStream;
  private readonly unconfirmed: { number: number; message: unknown }[] = [];
  private sent = 0;
  private received = 0;
  private missedHeartbeats = 0;
  private lastReceivedMs?: number;
  private readonly heartbeatTimer = setInterval(() => this.heartbeat(), HEARTBEAT_MS);

  constructor(private readonly onMessage: (message: unknown) => void) {}

  get connected(): boolean {
    return this.stream !== undefined;
  }

  get silentMs(): number {
    return this.missedHeartbeats * HEARTBEAT_MS;
  }

  get delivered(): boolean {
    return this.unconfirmed.length === 0;
  }

  attach(stream: JsonStream): void {
    this.stream?.hangUp();
    this.stream = stream;
    this.cutOffMs += machineMs() - (this.lastReceivedMs ?? machineMs());
    [this.missedHeartbeats, this.lastReceivedMs] = [0, machineMs()];
    stream.trust();
    for (const numbered of this.unconfirmed) stream.write(numbered);
    this.ping();
    void this.listen(stream).catch(() => this.drop(stream));
  }

  send(message: unknown): void {
    const numbered = { number: ++this.sent, message };
    this.unconfirmed.push(numbered);
    this.stream?.write(numbered);
  }

  /** Asks the other end to confirm what it has received. */
  ping(): void {
    this.stream?.write({ received: this.received, ping: machineMs() });
  }

  close(): void {
    clearInterval(this.heartbeatTimer);
    if (this.stream) this.drop(this.stream);
  }

  private heartbeat(): void {
    if (++this.missedHeartbeats > MAX_MISSED_HEARTBEATS && this.stream) this.drop(this.stream);
    this.ping();
  }

  private drop(stream: JsonStream): void {
    stream.hangUp();
    if (this.stream === stream) this.stream = undefined;
  }

  private async listen(stream: JsonStream): Promise<void> {
    for (;;) {
      const frame = frameShape.parse(await stream.read());
      [this.missedHeartbeats, this.lastReceivedMs] = [0, machineMs()];
      if ('pong' in frame) {
        this.offset.add(frame.pong, frame.atMs, machineMs());
        if (this.offset.samples < FIRST_PINGS) this.ping();
      } else if ('received' in frame) {
        const confirmed = this.unconfirmed.length - (this.sent - frame.received);
        this.unconfirmed.splice(0, Math.max(0, confirmed));
        if (frame.ping === undefined) continue;
        stream.write({ pong: frame.ping, atMs: machineMs() });
        stream.write({ received: this.received });
      } else if (frame.number === this.received + 1) {
        this.received++;
        this.onMessage(frame.message);
      }
    }
  }
}
