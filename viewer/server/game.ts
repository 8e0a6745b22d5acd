// Serves examples/hopper-web, and a relay through which its tabs meet. It knows nothing of their matches.
import type { IncomingMessage } from 'node:http';
import { connect } from 'node:net';
import { pipeline, type Duplex } from 'node:stream';
import { serveStatic } from '@hono/node-server/serve-static';
import { packageFile } from '../../io/package-file.js';
import { LOOPBACK } from '../../net/libp2p/address.js';
import { startRelay } from '../../net/libp2p/relay.js';
import { SAFE_HEADERS } from './guard.js';
import { serveSite, type Place, type Serving, type Site } from './http.js';

/** Signatures are checked in WebAssembly. */
const POLICY = `${SAFE_HEADERS['content-security-policy']}; script-src 'self' 'wasm-unsafe-eval'`;

/** Throws an InputError if it cannot listen there. */
export async function serveGame(place: Place, bots: number): Promise<Serving> {
  // The relay takes only what has come through the page's own port, which is guarded.
  const forwarded = new Set<number>();
  const relay = await startRelay(LOOPBACK, 0, (port) => forwarded.has(port));
  const site: Site = {
    headers: { 'content-security-policy': POLICY },
    advice: 'the game is at /',
    route(app) {
      app.get('/lobby.json', (c) => c.json({ relay: relay.id, peers: relay.reachable(), bots }));
      app.use(serveStatic({ root: packageFile('dist', 'hopper-web') }));
    },
    socketPath: '/',
    upgrade(request, socket, head) {
      const onward = connect({ host: LOOPBACK, port: relay.port, noDelay: true }, () => {
        const port = onward.localPort!;
        forwarded.add(port);
        onward.on('close', () => forwarded.delete(port));
      });
      forward(request, socket, head, onward);
    },
  };
  try {
    const serving = await serveSite(site, place);
    return {
      ...serving,
      close: async () => void (await Promise.all([serving.close(), relay.close()])),
    };
  } catch (error) {
    await relay.close();
    throw error;
  }
}

function forward({ headers }: IncomingMessage, socket: Duplex, head: Buffer, onward: Duplex): void {
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${String(value)}\r\n`);
  onward.write(`GET / HTTP/1.1\r\n${lines.join('')}\r\n`, 'latin1');
  onward.write(head);
  pipeline(socket, onward, socket, () => undefined);
  onward.on('close', () => socket.destroy());
}
