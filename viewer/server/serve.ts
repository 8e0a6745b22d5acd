import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, STATUS_CODES, IncomingMessage, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { InputError } from '../../io/input-error.js';
import { SERVER_HEADER } from '../api.js';
import type { MatchSource } from '../source.js';
import { urlFor } from './address.js';
import { admit, SAFE_HEADERS } from './guard.js';
import { RequestRates, TimeShare, Unsent } from './limits.js';
import { matchRoutes } from './match-routes.js';
import { pageRoutes } from './pages.js';
import { Refusal, refusalFor, type Reply } from './reply.js';
import { MAX_MESSAGE_BYTES, parseJson, routeFor, type Route } from './route.js';
import { Stream, type Connect } from './stream.js';

const MAX_CONNECTIONS = 256;
const IDLE_MS = 30_000;

export interface ServeOptions {
  /** 0 picks a free one. */
  port: number;
  /** An IP address of this machine. */
  ip?: string;
  /** Beside those that every match has. */
  routes?: Route[];
  /** Called for each socket on `/api/stream`, which gets the stream whatever this returns. */
  connect?: Connect;
}

export interface Serving {
  /** One that a browser can open. It ends in a slash. */
  url: string;
  port: number;
  /** Cuts every connection, and frees the port. */
  close(): Promise<void>;
}

/**
 * Node would take any offer of another protocol out of the HTTP server's hands, such as the HTTP/2
 * that some clients offer with every request. On Node 20, only this property can say no.
 */
class Request extends IncomingMessage {
  get upgrade(): boolean {
    return this.headers.upgrade?.toLowerCase() === 'websocket';
  }

  set upgrade(_offered: boolean) {}
}

/** Throws an InputError if it cannot listen there. */
export async function serve(source: MatchSource, options: ServeOptions): Promise<Serving> {
  const { ip = '127.0.0.1' } = options;
  const routes = [...matchRoutes(source), ...(options.routes ?? []), ...pageRoutes()];
  const [rates, unsent] = [new RequestRates(), new Unsent()];
  const timeShare = source.info.live ? new TimeShare() : undefined;
  const urlOf = (request: IncomingMessage): URL => {
    // First, so that another site's page cannot use up the address's requests.
    const url = admit(request, ip);
    rates.count(request.socket.remoteAddress);
    return url;
  };
  const answer = async (request: IncomingMessage): Promise<Reply> => {
    const { pathname, searchParams: query } = urlOf(request);
    const { route, params } = routeFor(routes, request.method!, pathname);
    const asked = { params, query, headers: request.headers, body: undefined };
    // A pilot's controls are cheap, and must not wait.
    if (route.method === 'POST') return route.answer({ ...asked, body: await bodyOf(request) });
    return timeShare?.run(() => route.answer(asked)) ?? route.answer(asked);
  };

  const identity = randomUUID();
  const server = createServer({ IncomingMessage: Request }, (request, response) => {
    response.setHeader(SERVER_HEADER, identity);
    void answer(request)
      .catch((error: unknown) => refusalFor(error).reply)
      .then((reply) => {
        if (request.socket.destroyed) return;
        unsent.add(response, reply.body.length);
        response.writeHead(reply.status, headersOf(reply)).end(reply.body);
      });
  });
  server.maxConnections = MAX_CONNECTIONS;
  server.timeout = IDLE_MS;
  const port = await listen(server, ip, options.port);

  const stream = new Stream(source, options.connect);
  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy());
    try {
      const { pathname, searchParams } = urlOf(request);
      if (pathname !== '/api/stream')
        throw new Refusal(404, 'not-found', 'the WebSocket is at /api/stream');
      stream.accept(request, socket, head, searchParams);
    } catch (error) {
      socket.end(spelled(refusalFor(error).reply, identity), () => socket.destroy());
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

function bodyOf(request: IncomingMessage): Promise<unknown> {
  return new Promise<Buffer>((resolve, reject) => {
    let body = Buffer.alloc(0);
    request.on('data', (chunk: Buffer) => {
      body = Buffer.concat([body, chunk]);
      if (body.length <= MAX_MESSAGE_BYTES) return;
      request.pause();
      reject(
        new Refusal(413, 'too-large', `a body has at most ${MAX_MESSAGE_BYTES} bytes`, {
          connection: 'close',
        }),
      );
    });
    request.on('end', () => resolve(body));
  }).then((body) => (body.length > 0 ? parseJson(body) : undefined));
}

function headersOf({ type, body, headers }: Reply): Record<string, string | number> {
  const length = Buffer.byteLength(body);
  return { ...SAFE_HEADERS, 'content-type': type, 'content-length': length, ...headers };
}

/** For a socket that has left the HTTP server's hands. */
function spelled(reply: Reply, identity: string): string {
  const headers = Object.entries({
    ...headersOf(reply),
    [SERVER_HEADER]: identity,
    connection: 'close',
  });
  return [
    `HTTP/1.1 ${reply.status} ${STATUS_CODES[reply.status]}`,
    ...headers.map(([name, value]) => `${name}: ${value}`),
    '',
    reply.body,
  ].join('\r\n');
}
