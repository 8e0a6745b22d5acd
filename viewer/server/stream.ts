// The WebSocket. The match never waits for it: a page that falls behind misses frames.
import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer, type WebSocket } from 'ws';
import type { StreamMessage } from '../api.js';
import type { MatchSource } from '../source.js';
import { fullBucket, MAX_MESSAGE_BYTES } from './limits.js';
import { parseJson, HttpError, refusalFor } from './refusal.js';

const MAX_SOCKETS = 64;
const MESSAGES_PER_S = 120;
/** With more than this unsent, a socket gets no frames. */
const SKIP_FRAMES_BYTES = 256 * 1024;
/** Text cannot be skipped, so with more than this unsent the socket is cut. */
const DISCONNECT_BYTES = 4 * 1024 * 1024;
const PING_MS = 5000;
/** A page cannot see pings, and must be able to tell a slow match from a stalled connection. */
const IDLE_MS = 1000;
const POLICY_VIOLATION = 1008;

/** A page on the socket. */
export interface Client {
  query: URLSearchParams;
  /** Sends the message as JSON. */
  send(message: object): void;
  close(): void;
}

export interface SocketHandler {
  /** Gets the parsed JSON. A HttpError that it throws is sent back, and the socket stays open. */
  receive(message: unknown): void;
  /** The socket has closed, or stopped answering pings. */
  end(): void;
}

/** Returns nothing for a page that only watches. A HttpError that it throws is sent, and ends the socket. */
export type Connect = (client: Client) => SocketHandler | undefined;

export class Stream {
  private readonly server = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });
  private readonly unanswered = new WeakSet<WebSocket>();
  // After a stall, timers run before sockets are read, and a pong may be waiting in one.
  private readonly pinger = setInterval(() => setImmediate(() => this.ping()), PING_MS).unref();
  private readonly unsubscribe?: () => void;
  private readonly idler?: NodeJS.Timeout;

  constructor(
    source: MatchSource,
    private readonly connect?: Connect,
  ) {
    // `ws` emits this synchronously, so `accept` throws the HttpError.
    this.server.on('wsClientError', ({ message }) => {
      throw new HttpError(400, 'bad-request', message);
    });
    this.unsubscribe = source.subscribe?.((message) => this.broadcast(message));
    this.idler =
      this.unsubscribe && setInterval(() => this.broadcast({ type: 'idle' }), IDLE_MS).unref();
  }

  accept(request: IncomingMessage, socket: Duplex, head: Buffer, query: URLSearchParams): void {
    if (this.server.clients.size >= MAX_SOCKETS)
      throw new HttpError(
        503,
        'too-many-sockets',
        `at most ${MAX_SOCKETS} pages can watch at once`,
      );
    this.server.handleUpgrade(request, socket, head, (opened) => this.attach(opened, query));
  }

  close(): void {
    this.unsubscribe?.();
    clearInterval(this.pinger);
    clearInterval(this.idler);
    for (const socket of this.server.clients) socket.terminate();
  }

  private attach(socket: WebSocket, query: URLSearchParams): void {
    const bucket = fullBucket(MESSAGES_PER_S);
    const send = (message: object): void => sendText(socket, JSON.stringify(message));
    const refuse = (error: unknown): void => send({ type: 'error', ...refusalFor(error).json });
    const disconnect = (error: unknown): void => {
      refuse(error);
      socket.close(POLICY_VIOLATION);
      // Reading what the client still sends would take time from the match.
      socket.pause();
    };
    const withinRate = (): boolean => {
      if (socket.readyState !== socket.OPEN) return false;
      if (bucket.tryRemoveTokens(1)) return true;
      disconnect(
        new HttpError(429, 'too-fast', `send at most ${MESSAGES_PER_S} messages a second`),
      );
      return false;
    };
    // The library has already closed the socket, with a code that says why.
    socket.on('error', () => {});
    socket.on('ping', withinRate);
    socket.on('pong', () => withinRate() && this.unanswered.delete(socket));

    let handler: SocketHandler | undefined;
    try {
      handler = this.connect?.({ query, send, close: () => socket.close() });
    } catch (error) {
      return disconnect(error);
    }
    socket.on('close', () => handler?.end());
    socket.on('message', (data: Buffer) => {
      if (!withinRate()) return;
      try {
        if (!handler) throw new HttpError(403, 'no-seat', 'only a pilot may send messages');
        handler.receive(parseJson(data.toString()));
      } catch (error) {
        refuse(error);
      }
    });
  }

  private broadcast(message: StreamMessage | Float32Array): void {
    const { clients } = this.server;
    this.idler?.refresh();
    if (message instanceof Float32Array) {
      for (const socket of clients)
        if (socket.bufferedAmount <= SKIP_FRAMES_BYTES) socket.send(message);
    } else {
      if (message.type === 'end') clearInterval(this.idler);
      const text = JSON.stringify(message);
      for (const socket of clients) sendText(socket, text);
    }
  }

  private ping(): void {
    for (const socket of this.server.clients) {
      if (this.unanswered.has(socket)) socket.terminate();
      else socket.ping();
      this.unanswered.add(socket);
    }
  }
}

function sendText(socket: WebSocket, text: string): void {
  if (socket.bufferedAmount > DISCONNECT_BYTES) socket.terminate();
  else socket.send(text);
}
