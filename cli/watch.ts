// `run --watch`: what the terminal says of it, and how long the server stays.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import QRCode from 'qrcode';
import { colorsFor } from '../report/terminal.js';
import { Broadcast } from '../viewer/live/broadcast.js';
import type { ServingFlags } from './serving.js';

/** For the pages' last requests. */
const FAREWELL_MS = 1000;

/** Serves the match that `work` plays, and frees the port whatever happens. */
export async function watching(
  { port = 0, listen }: ServingFlags,
  signal: AbortSignal,
  work: (watcher: Broadcast) => Promise<void>,
): Promise<void> {
  const broadcast = new Broadcast({ port, ip: listen, signal, onAir: announce });
  try {
    await work(broadcast);
    if (signal.aborted) return;
    // A person will want to look back over it, and a script will want it to end.
    if (process.stdin.isTTY && process.stdout.isTTY) {
      console.error('The viewer is still open. Ctrl-C closes it.');
      await once(signal, 'abort');
    } else await sleep(FAREWELL_MS);
  } finally {
    await broadcast.close();
  }
}

async function announce(url: string, token?: string): Promise<void> {
  console.error(`Watch at ${url}`);
  if (token === undefined) return;
  const link = new URL(`/pilot#${token}`, url).href;
  const code = colorsFor(process.stderr).isColorSupported
    ? await QRCode.toString(link, { type: 'terminal', small: true })
    : await QRCode.toString(link, { type: 'utf8', margin: 2 });
  console.error(`Fly at ${link}\n${code}`);
  if (/^(127\.|\[::1\])/.test(new URL(url).hostname))
    console.error(
      'Only this machine can open that. For phones on its network, add --listen 0.0.0.0',
    );
}
