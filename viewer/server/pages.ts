import { readdirSync, readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { packageFile } from '../../io/package-file.js';
import { isFolder } from '../../logs/folder.js';
import type { Route } from './route.js';

const TYPES: Partial<Record<string, string>> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.txt': 'text/plain; charset=utf-8',
  '.svg': 'image/svg+xml',
};

/** A route for each bundled file, so that no path in a request ever reaches the file system. */
export function pageRoutes(folder = packageFile('dist', 'viewer', 'public')): Route[] {
  return (isFolder(folder) ? readdirSync(folder) : []).flatMap((name) => {
    const type = TYPES[extname(name)];
    if (!type) return [];
    const body = readFileSync(join(folder, name));
    const paths = new Set([name, name.replace(/(^index)?\.html$/, '')]);
    return [...paths].map((path) => ({
      method: 'GET',
      path: `/${path}`,
      answer: () => ({ status: 200, type, body }),
    }));
  });
}
