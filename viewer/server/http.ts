// An HTTP server behind the guard: what the viewer and the game's page share.
import { once } from 'node:events';
import { createServer, STATUS_CODES, IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { getRequestListener } from '@hono/node-server';
import { listenError } from '../../io/listen-error.js';
import { urlFor } from './address.js';
import { createApp, type App } from './app.js';
import { checkHostAndOrigin, SAFE_HEADERS } from './guard.js';
import { RequestRates, UnsentReplies } from './limits.js';
import { HttpError, refusalFor } from './refusal.js';

const MAX_CONNECTIONS = 256;
const IDLE_MS = 30_000;

export interface Place {
  /** 0 picks a free port. */
  port: number;
  /** An IP address of this machine. */
  ip?: string;
}

export interface Site {
  /** Sent with every reply, beside the safe ones or in their place. */
  headers: Record<string, string>;
  /** What a request for an unknown path is told. */
  advice: string;
  route(app: App): void;
  socketPath: string;
  /** Takes a request for a WebSocket at that path. It may throw a HttpError. */
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer, url: URL): void;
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

/** The site must close its own WebSockets. Throws an InputError if it cannot listen there. */
export async function serveSite(site: Site, place: Place): Promise<Serving> {
  const { ip = '127.0.0.1' } = place;
  const rates = new RequestRates();
  const admit = (request: IncomingMessage): URL => {
    // The guard comes first, so that another site's page cannot use up the address's requests.
    const url = checkHostAndOrigin(request, ip);
    rates.count(request.socket.remoteAddress);
    return url;
  };
  const app = createApp(admit, site.advice);
  site.route(app);
  const respond = getRequestListener(app.fetch, {
    errorHandler: () =>
      new HttpError(400, 'bad-request', 'the Host or the path is malformed').response,
  });

  const headers = { ...SAFE_HEADERS, ...site.headers };
  const unsent = new UnsentReplies();
  const server = createServer({ IncomingMessage: WebSocketOnlyRequest }, (request, response) => {
    response.setHeaders(new Headers(headers));
    void respond(request, response).then(() => unsent.add(response));
  });
  server.maxConnections = MAX_CONNECTIONS;
  server.timeout = IDLE_MS;
  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy());
    try {
      const url = admit(request);
      if (url.pathname !== site.socketPath)
        throw new HttpError(404, 'not-found', `the WebSocket is at ${site.socketPath}`);
      site.upgrade(request, socket, head, url);
    } catch (error) {
      socket.end(rawResponse(refusalFor(error), headers), () => socket.destroy());
    }
  });
  await once(server.listen(place.port, ip), 'listening').catch((error: Error) => {
    throw listenError(error, ip, place.port);
  });
  const { port } = server.address() as AddressInfo;
  return {
    url: urlFor(ip, port),
    port,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

/** After an upgrade, Node leaves the HTTP reply to us. Hono's own refusal would have no body. */
function rawResponse({ status, headers, json }: HttpError, common: object): string {
  const all = { ...common, ...headers, 'content-type': 'application/json', connection: 'close' };
  const lines = Object.entries(all).map(([name, value]) => `${name}: ${value}\r\n`);
  return `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${lines.join('')}\r\n${JSON.stringify(json)}`;
}
