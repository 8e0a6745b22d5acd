// What can be read of any match.
import type { MatchSource } from '../source.js';
import { frameFloats } from '../story/frame.js';
import { bytesOf, json, Refusal, type Reply } from './reply.js';
import type { Request, Route } from './route.js';

const MAX_FRAMES_BYTES = 8 * 1024 * 1024;

export function matchRoutes(source: MatchSource): Route[] {
  const { info } = source;
  const tickIn = ({ query }: Request): number =>
    whole('tick', query.get('tick'), 0, source.newestTick) ?? source.newestTick;
  const peerIn = ({ params: [name] }: Request): number => {
    const peer = /^\d+$/.test(name) ? Number(name) : info.ships.findIndex(({ id }) => id === name);
    if (peer >= 0 && peer < info.ships.length) return peer;
    throw new Refusal(
      404,
      'not-found',
      `name a peer from 0 to ${info.ships.length - 1}, or its id`,
    );
  };
  const get = (path: Route['path'], read: (request: Request) => unknown): Route => ({
    method: 'GET',
    path,
    answer: (request) => json(read(request)),
  });
  return [
    get('/api/match', () => info),
    get('/api/state', (request) => source.state(tickIn(request))),
    get('/api/peers', (request) => source.state(tickIn(request)).peers),
    get(/^\/api\/peers\/(\w+)$/, (request) => source.state(tickIn(request)).peers[peerIn(request)]),
    get('/api/marks', () => source.marks()),
    get('/api/truth', () => source.truth()),
    get('/api/verdicts', () => source.verdicts()),
    get(
      /^\/api\/verdicts\/(\w+)$/,
      (request) => source.explain(peerIn(request)) ?? lacking('no honest peer has convicted it'),
    ),
    get(
      /^\/api\/proofs\/(\w+)$/,
      (request) => source.proof(peerIn(request)) ?? lacking('there is no proof against it'),
    ),
    { method: 'GET', path: '/api/frames', answer: ({ query }) => frames(source, query) },
  ];
}

function frames(source: MatchSource, query: URLSearchParams): Reply {
  const { info, newestTick } = source;
  const from = whole('from', query.get('from'), 0) ?? 0;
  const step = whole('step', query.get('step'), 1) ?? 1;
  const wanted = whole('count', query.get('count'), 1) ?? 1;
  const count = Math.min(wanted, Math.floor((newestTick - from) / step) + 1);
  const most = Math.floor(MAX_FRAMES_BYTES / Float32Array.BYTES_PER_ELEMENT / frameFloats(info));
  if (count > most)
    throw new Refusal(400, 'bad-request', `count is at most ${most} for a match of this size`);
  const floats = count > 0 ? source.frames(from, count, step) : new Float32Array();
  return { status: 200, type: 'application/octet-stream', body: bytesOf(floats) };
}

function whole(name: string, text: string | null, min: number, max = 2 ** 31): number | undefined {
  if (text === null) return undefined;
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw new Refusal(400, 'bad-request', `${name} is a whole number from ${min} to ${max}`);
}

function lacking(message: string): never {
  throw new Refusal(404, 'not-found', message);
}
