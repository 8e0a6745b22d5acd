// What an HTTP request passes through, in order.
import type { IncomingMessage } from 'node:http';
import type { HttpBindings } from '@hono/node-server';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { methodNotAllowed } from 'hono/method-not-allowed';
import { packageFile } from '../../io/package-file.js';
import type { MatchSource } from '../source.js';
import { MAX_MESSAGE_BYTES, TimeShare } from './limits.js';
import { matchRoutes } from './match-routes.js';
import { HttpError, refusalFor } from './refusal.js';

type App = Hono<{ Bindings: HttpBindings }>;

/** `admit` throws a HttpError for a request that may not use the server. */
export function createApp(
  source: MatchSource,
  admit: (request: IncomingMessage) => void,
  routes = new Hono(),
): App {
  const app: App = new Hono();
  const root = packageFile('dist', 'viewer', 'public');
  const timeShare = new TimeShare();
  const tooLarge = new HttpError(
    413,
    'too-large',
    `a body has at most ${MAX_MESSAGE_BYTES} bytes`,
    {
      connection: 'close',
    },
  );
  const noPath = new HttpError(
    404,
    'not-found',
    'there is nothing here; docs/api.md lists the paths',
  );
  const wrongMethod = (allow: string) =>
    new HttpError(405, 'wrong-method', `this path takes ${allow}`, { allow }).response;

  app.use((c, next) => {
    admit(c.env.incoming);
    return next();
  });
  app.use(methodNotAllowed({ app, onMethodNotAllowed: (_, all) => wrongMethod(all.join(', ')) }));
  app.use(bodyLimit({ maxSize: MAX_MESSAGE_BYTES, onError: () => tooLarge.response }));
  // A pilot's controls are cheap, and must not wait.
  if (source.info.live)
    app.use((c, next) => (c.req.method === 'POST' ? next() : timeShare.run(next)));
  app.route('/', matchRoutes(source));
  app.route('/', routes);
  app.get('/pilot', serveStatic({ root, path: 'pilot.html' }));
  app.use(serveStatic({ root }));
  app.notFound(() => noPath.response);
  // A client that hangs up in the middle of its body is no bug of ours, and reads no reply.
  app.onError((error, c) => (c.env.incoming.errored ? c.body(null) : refusalFor(error).response));
  return app;
}
