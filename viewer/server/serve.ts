import { randomUUID } from 'node:crypto';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { packageFile } from '../../io/package-file.js';
import { SERVER_HEADER } from '../api.js';
import type { MatchSource } from '../source.js';
import { serveSite, type Place, type Serving, type Site } from './http.js';
import { TimeShare } from './limits.js';
import { matchRoutes } from './match-routes.js';
import { Stream, type Connect } from './stream.js';

export interface ServeOptions extends Place {
  /** Routes to serve beside those that every match has. */
  routes?: Hono;
  /** Called for each socket on `/api/stream`, which gets the stream whatever this returns. */
  connect?: Connect;
}

/** Serves the viewer. Throws an InputError if it cannot listen there. */
export async function serve(source: MatchSource, options: ServeOptions): Promise<Serving> {
  const root = packageFile('dist', 'viewer', 'public');
  const timeShare = new TimeShare();
  const site: Site = {
    headers: { [SERVER_HEADER]: randomUUID() },
    advice: 'docs/viewer.md lists the paths',
    route(app) {
      // A pilot's controls are cheap, and must not wait.
      if (source.info.live)
        app.use((c, next) => (c.req.method === 'POST' ? next() : timeShare.run(next)));
      app.route('/', matchRoutes(source));
      app.route('/', options.routes ?? new Hono());
      app.get('/pilot', serveStatic({ root, path: 'pilot.html' }));
      app.use(serveStatic({ root }));
    },
    socketPath: '/api/stream',
    upgrade: (request, socket, head, url) => stream.accept(request, socket, head, url.searchParams),
  };
  const serving = await serveSite(site, options);
  const stream = new Stream(source, options.connect);
  return {
    ...serving,
    close() {
      stream.close();
      return serving.close();
    },
  };
}
