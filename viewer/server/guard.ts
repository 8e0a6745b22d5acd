// Stops other sites' pages from using the server.
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { HttpError } from './refusal.js';

/** Sent with every reply. */
export const SAFE_HEADERS = {
  'content-security-policy':
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'cross-origin-resource-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  // A pilot's link holds a token.
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-store',
};

const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '::1'];

/**
 * Returns the request's URL, or throws if its `Host` or `Origin` is not this server's. Any name but
 * `localhost` could be one that another site has pointed here. Any port is allowed, for tunnels.
 */
export function checkHostAndOrigin({ headers, url = '' }: IncomingMessage, listening: string): URL {
  const { host = '', origin } = headers;
  const own = URL.canParse(`http://${host}`) ? new URL(`http://${host}`) : undefined;
  const name = own?.hostname.replace(/^\[|\]$/g, '') ?? '';
  const known =
    [...LOOPBACK_NAMES, listening].includes(name) ||
    (!LOOPBACK_NAMES.includes(listening) && isIP(name) !== 0);
  if (!own || !known)
    throw new HttpError(403, 'wrong-host', 'use the address that the command printed');
  // A proxy may put HTTPS in front.
  const ownOrigins = [undefined, own.origin, new URL(`https://${host}`).origin];
  if (!ownOrigins.includes(origin) || isEmbeddedElsewhere(headers))
    throw new HttpError(403, 'wrong-origin', 'pages from other sites may not use this server');
  if (!url.startsWith('/')) throw new HttpError(400, 'bad-request', 'a path starts with /');
  return new URL(own.origin + url);
}

/** Browsers send no `Origin` for an image, a script or a frame. Following a link is allowed. */
function isEmbeddedElsewhere(headers: IncomingHttpHeaders): boolean {
  const site = headers['sec-fetch-site'];
  const foreign = site === 'cross-site' || site === 'same-site';
  return foreign && headers['sec-fetch-dest'] !== 'document';
}
