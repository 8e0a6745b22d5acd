// `run --watch`: what the terminal says of it, and how long the server stays.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { LiveServer } from '../viewer/live/live-server.js';
import { isLocal, ONLY_HERE, qrCodeOf } from './phones.js';
import type { ServingFlags } from './serving.js';
import type { Terminal } from './terminal.js';

/** For the pages' last requests. */
const FAREWELL_MS = 1000;

/** Serves the match that `work` plays, and frees the port whatever happens. Gives `work`'s exit code. */
export async function watching(
  terminal: Terminal,
  { port = 0, listen }: ServingFlags,
  signal: AbortSignal,
  work: (watcher: LiveServer) => Promise<number>,
): Promise<number> {
  const server = new LiveServer({
    port,
    ip: listen,
    signal,
    onListening: (url, token) => announce(terminal, url, token),
  });
  try {
    const code = await work(server);
    // A person will want to look back over it, and a script will want it to end.
    if (!signal.aborted && process.stdin.isTTY && terminal.stdout.isTTY) {
      terminal.say('The viewer is still open. Ctrl-C closes it.');
      await once(signal, 'abort');
    } else await sleep(FAREWELL_MS);
    return code;
  } finally {
    await server.close();
  }
}

async function announce(terminal: Terminal, url: string, token?: string): Promise<void> {
  terminal.say(`Watch at ${url}`);
  if (token === undefined) return;
  const link = new URL(`/pilot#${token}`, url).href;
  terminal.say(`Fly at ${link}\n${await qrCodeOf(link, terminal)}`);
  if (isLocal(url)) terminal.say(ONLY_HERE);
}
