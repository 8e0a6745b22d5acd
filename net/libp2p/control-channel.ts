// Messages between two machines, in order and once each, over as many connections as that takes.
import type { Connection, Stream } from '@libp2p/interface';
import { decode, encode } from 'it-length-prefixed';
import { z } from 'zod';
import { fromJson, toJson } from './json.js';
import { Offset } from './offset.js';
import { machineMs } from './wall-clock.js';

const MAX_FRAME_BYTES = 64 * 1024 * 1024;
const BEAT_MS = 500;
/** Counted in beats and not by the clock, so that a pause of our own is not held against the other. */
const SILENT_BEATS = 6;
/** How many round trips are timed in a row as a line opens. */
const FIRST_PINGS = 8;

const frame = z.union([
  z.object({ number: z.int(), message: z.unknown() }),
  z.object({ received: z.int(), ping: z.number().optional() }),
  z.object({ pong: z.number(), atMs: z.number() }),
]);

/** A stream of JSON frames. */
export class Channel {
  /** Raised once the other end is known. */
  private mostBytes = 4096;
  private readonly frames: AsyncIterator<{ subarray(): Uint8Array }>;

  constructor(
    private readonly stream: Stream,
    private readonly connection: Connection,
  ) {
    const onLength = (length: number): void => {
      if (length > this.mostBytes) throw new Error('the frame is too long');
    };
    this.frames = decode(stream, { maxDataLength: MAX_FRAME_BYTES, onLength });
  }

  trust(): void {
    this.mostBytes = MAX_FRAME_BYTES;
  }

  /** If the stream has closed, `read` says so. */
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

/** Whatever is sent is kept until the other end has it, and sent again on the next channel. */
export class ControlChannel {
  /** Of the other machine's clock. */
  readonly offset = new Offset();
  /** In all, of the silences that a new channel has ended. */
  cutOffMs = 0;
  private channel?: Channel;
  private readonly unconfirmed: { number: number; message: unknown }[] = [];
  private sent = 0;
  private received = 0;
  private silentBeats = 0;
  private heardMs?: number;
  private readonly beating = setInterval(() => this.beat(), BEAT_MS);

  constructor(private readonly onMessage: (message: unknown) => void) {}

  get connected(): boolean {
    return this.channel !== undefined;
  }

  get silentMs(): number {
    return this.silentBeats * BEAT_MS;
  }

  get delivered(): boolean {
    return this.unconfirmed.length === 0;
  }

  attach(channel: Channel): void {
    this.channel?.hangUp();
    this.channel = channel;
    this.cutOffMs += machineMs() - (this.heardMs ?? machineMs());
    [this.silentBeats, this.heardMs] = [0, machineMs()];
    channel.trust();
    for (const numbered of this.unconfirmed) channel.write(numbered);
    this.ping();
    void this.listen(channel).catch(() => this.drop(channel));
  }

  send(message: unknown): void {
    const numbered = { number: ++this.sent, message };
    this.unconfirmed.push(numbered);
    this.channel?.write(numbered);
  }

  /** Asks at once whether all has come. */
  ping(): void {
    this.channel?.write({ received: this.received, ping: machineMs() });
  }

  close(): void {
    clearInterval(this.beating);
    if (this.channel) this.drop(this.channel);
  }

  private beat(): void {
    if (++this.silentBeats > SILENT_BEATS && this.channel) this.drop(this.channel);
    this.ping();
  }

  private drop(channel: Channel): void {
    channel.hangUp();
    if (this.channel === channel) this.channel = undefined;
  }

  private async listen(channel: Channel): Promise<void> {
    for (;;) {
      const heard = frame.parse(await channel.read());
      [this.silentBeats, this.heardMs] = [0, machineMs()];
      if ('pong' in heard) {
        this.offset.add(heard.pong, heard.atMs, machineMs());
        if (this.offset.samples < FIRST_PINGS) this.ping();
      } else if ('received' in heard) {
        const confirmed = this.unconfirmed.length - (this.sent - heard.received);
        this.unconfirmed.splice(0, Math.max(0, confirmed));
        if (heard.ping === undefined) continue;
        channel.write({ pong: heard.ping, atMs: machineMs() });
        channel.write({ received: this.received });
      } else if (heard.number === this.received + 1) {
        this.received++;
        this.onMessage(heard.message);
      }
    }
  }
}
