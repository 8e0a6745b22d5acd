import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, STATUS_CODES, IncomingMessage, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import type { Hono } from 'hono';
import { InputError } from '../../io/input-error.js';
import { SERVER_HEADER } from '../api.js';
import type { MatchSource } from '../source.js';
import { urlFor } from './address.js';
import { createApp } from './app.js';
import { checkHostAndOrigin, SAFE_HEADERS } from './guard.js';
import { RequestRates, UnsentReplies } from './limits.js';
import { HttpError, refusalFor } from './refusal.js';
import { Stream, type Connect } from './stream.js';

const MAX_CONNECTIONS = 256;
const IDLE_MS = 30_000;

export interface ServeOptions {
  /** 0 picks a free port. */
  port: number;
  /** An IP address of this machine. */
  ip?: string;
  /** Routes to serve beside those that every match has. */
  routes?: Hono;
  /** Called for each socket on `/api/stream`, which gets the stream whatever this returns. */
  connect?: Connect;
}

export interface Serving {
  /** A URL that a browser can open. It ends in a slash. */
  url: string;
  port: number;
  /** Cuts every connection, and frees the port. */
  close(): Promise<void>;
}

/**
 * Node treats any `Upgrade` header as an upgrade, even the offer of HTTP/2 that some clients send
 * with every request. On Node 20, overriding this property is the only way to decline it.
 */
class WebSocketOnlyRequest extends IncomingMessage {
  get upgrade(): boolean {
    return this.headers.upgrade?.toLowerCase() === 'websocket';
  }

  set upgrade(_offered: boolean) {}
}

/** Throws an InputError if it cannot listen there. */
export async function serve(source: MatchSource, options: ServeOptions): Promise<Serving> {
  const { ip = '127.0.0.1' } = options;
  const rates = new RequestRates();
  const admit = (request: IncomingMessage): URL => {
    // The guard comes first, so that another site's page cannot use up the address's requests.
    const url = checkHostAndOrigin(request, ip);
    rates.count(request.socket.remoteAddress);
    return url;
  };
  const respond = getRequestListener(createApp(source, admit, options.routes).fetch, {
    errorHandler: () =>
      new HttpError(400, 'bad-request', 'the Host or the path is malformed').response,
  });

  const headers = { ...SAFE_HEADERS, [SERVER_HEADER]: randomUUID() };
  const unsent = new UnsentReplies();
  const server = createServer({ IncomingMessage: WebSocketOnlyRequest }, (request, response) => {
    response.setHeaders(new Headers(headers));
    void respond(request, response).then(() => unsent.add(response));
  });
  server.maxConnections = MAX_CONNECTIONS;
  server.timeout = IDLE_MS;
  const port = await listen(server, ip, options.port);

  const stream = new Stream(source, options.connect);
  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy());
    try {
      const { pathname, searchParams } = admit(request);
      if (pathname !== '/api/stream')
        throw new HttpError(404, 'not-found', 'the WebSocket is at /api/stream');
      stream.accept(request, socket, head, searchParams);
    } catch (error) {
      socket.end(rawResponse(refusalFor(error), headers), () => socket.destroy());
    }
  });
  return {
    url: urlFor(ip, port),
    port,
    async close() {
      stream.close();
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

async function listen(server: Server, ip: string, port: number): Promise<number> {
  try {
    await once(server.listen(port, ip), 'listening');
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'EADDRINUSE' || code === 'EACCES') {
      const why = code === 'EACCES' ? 'is not for this user' : 'is in use';
      throw new InputError(
        { source: '--port' },
        `port ${port} ${why}; name another, or 0 for any that is free`,
      );
    }
    throw new InputError(
      { source: '--listen' },
      code === 'EADDRNOTAVAIL' ? `${ip} is not an address of this machine` : message,
    );
  }
  return (server.address() as AddressInfo).port;
}

/** After an upgrade, Node leaves the HTTP reply to us. Hono's own refusal would have no body. */
function rawResponse({ status, headers, json }: HttpError, common: object): string {
  const all = { ...common, ...headers, 'content-type': 'application/json', connection: 'close' };
  const lines = Object.entries(all).map(([name, value]) => `${name}: ${value}\r\n`);
  return `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${lines.join('')}\r\n${JSON.stringify(json)}`;
}
