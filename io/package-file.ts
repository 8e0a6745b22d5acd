import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const root = dirname(createRequire(import.meta.url).resolve('scrutineer/package.json'));

/** A file that ships with the package, whether this code runs from source or from `dist/`. */
export function packageFile(...path: string[]): string {
  return join(root, ...path);
}
