// The GET routes that every match has, live or recorded.
import { Hono, type Context } from 'hono';
import type { MatchSource } from '../source.js';
import { frameFloats } from '../story/frame.js';
import { HttpError } from './refusal.js';

const MAX_FRAMES_BYTES = 8 * 1024 * 1024;

export function matchRoutes(source: MatchSource): Hono {
  const { info } = source;
  const stateIn = (c: Context) =>
    source.state(wholeNumber(c, 'tick', 0, source.newestTick) ?? source.newestTick);
  const peerIn = (c: Context): number => {
    const name = c.req.param('peer')!;
    const peer = /^\d+$/.test(name) ? Number(name) : info.ships.findIndex(({ id }) => id === name);
    if (peer >= 0 && peer < info.ships.length) return peer;
    return notFound(`name a peer from 0 to ${info.ships.length - 1}, or its id`);
  };
  return new Hono()
    .get('/api/match', () => Response.json(info))
    .get('/api/state', (c) => Response.json(stateIn(c)))
    .get('/api/peers', (c) => Response.json(stateIn(c).peers))
    .get('/api/peers/:peer', (c) => Response.json(stateIn(c).peers[peerIn(c)]))
    .get('/api/marks', () => Response.json(source.marks()))
    .get('/api/truth', () => Response.json(source.truth()))
    .get('/api/podium', () => Response.json(source.podium()))
    .get('/api/verdicts', () => Response.json(source.verdicts()))
    .get('/api/verdicts/:peer', (c) =>
      Response.json(source.explain(peerIn(c)) ?? notFound('no honest peer has convicted it')),
    )
    .get('/api/proofs/:peer', (c) =>
      Response.json(source.proof(peerIn(c)) ?? notFound('there is no proof against it')),
    )
    .get('/api/frames', (c) => frames(source, c));
}

function frames(source: MatchSource, c: Context): Response {
  const { info, newestTick } = source;
  const from = wholeNumber(c, 'from', 0) ?? 0;
  const step = wholeNumber(c, 'step', 1) ?? 1;
  const wanted = wholeNumber(c, 'count', 1) ?? 1;
  const count = Math.min(wanted, Math.floor((newestTick - from) / step) + 1);
  const most = Math.floor(MAX_FRAMES_BYTES / Float32Array.BYTES_PER_ELEMENT / frameFloats(info));
  if (count > most)
    throw new HttpError(400, 'bad-request', `count is at most ${most} for a match of this size`);
  const floats = count > 0 ? source.frames(from, count, step) : new Float32Array();
  const bytes = new Uint8Array(floats.buffer, floats.byteOffset, floats.byteLength);
  return new Response(bytes, { headers: { 'content-type': 'application/octet-stream' } });
}

function wholeNumber(c: Context, name: string, min: number, max = 2 ** 31): number | undefined {
  const text = c.req.query(name);
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw new HttpError(400, 'bad-request', `${name} is a whole number from ${min} to ${max}`);
}

function notFound(message: string): never {
  throw new HttpError(404, 'not-found', message);
}
