// What an HTTP request passes through, in order, before it reaches a route.
import type { IncomingMessage } from 'node:http';
import type { HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { methodNotAllowed } from 'hono/method-not-allowed';
import { MAX_MESSAGE_BYTES } from './limits.js';
import { HttpError, refusalFor } from './refusal.js';

export type App = Hono<{ Bindings: HttpBindings }>;

/** `admit` throws a HttpError for a request that may not use the server. */
export function createApp(admit: (request: IncomingMessage) => void, advice: string): App {
  const app: App = new Hono();
  const tooLarge = new HttpError(
    413,
    'too-large',
    `a body has at most ${MAX_MESSAGE_BYTES} bytes`,
    {
      connection: 'close',
    },
  );
  const noPath = new HttpError(404, 'not-found', `there is nothing here; ${advice}`);
  const wrongMethod = (allow: string) =>
    new HttpError(405, 'wrong-method', `this path takes ${allow}`, { allow }).response;

  app.use((c, next) => {
    admit(c.env.incoming);
    return next();
  });
  app.use(methodNotAllowed({ app, onMethodNotAllowed: (_, all) => wrongMethod(all.join(', ')) }));
  app.use(bodyLimit({ maxSize: MAX_MESSAGE_BYTES, onError: () => tooLarge.response }));
  app.notFound(() => noPath.response);
  // A client that hangs up in the middle of its body is no bug of ours, and reads no reply.
  app.onError((error, c) => (c.env.incoming.errored ? c.body(null) : refusalFor(error).response));
  return app;
}
