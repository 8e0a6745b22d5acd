import type { IncomingHttpHeaders } from 'node:http';
import { Refusal, type Reply } from './reply.js';

/** Of a request's body, and of a message on the socket. */
export const MAX_MESSAGE_BYTES = 1024;

export interface Request {
  /** What the path's groups matched. */
  params: string[];
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  /** The JSON that was posted. */
  body: unknown;
}

export interface Route {
  method: 'GET' | 'POST';
  /** The whole path, or a pattern for it. */
  path: string | RegExp;
  /** May throw a Refusal. */
  answer(request: Request): Reply;
}

export function routeFor(
  routes: readonly Route[],
  method: string,
  path: string,
): { route: Route; params: string[] } {
  const matches = routes.flatMap((route) => {
    const found =
      typeof route.path === 'string' ? route.path === path && [path] : route.path.exec(path);
    return found ? [{ route, params: found.slice(1) }] : [];
  });
  if (matches.length === 0)
    throw new Refusal(404, 'not-found', 'there is nothing here; docs/api.md lists the paths');
  const match = matches.find(({ route }) => route.method === (method === 'HEAD' ? 'GET' : method));
  if (match) return match;
  const allow = matches.map(({ route }) => route.method).join(', ');
  throw new Refusal(405, 'wrong-method', `this path takes ${allow}`, { allow });
}

export function parseJson(bytes: Buffer): unknown {
  try {
    return JSON.parse(bytes.toString());
  } catch {
    throw new Refusal(400, 'bad-request', 'this is not JSON');
  }
}
