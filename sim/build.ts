import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { packageFile } from '../backends/package-file.js';

/** The soak is not in the published package, and has no say in a run. */
const CODE = /^(?!soak[/\\]).*\.(js|wasm|wgsl)$/;

let known: string | undefined;

/**
 * The package's version and a hash of its code, such as `0.1.0+3fa9c2d1e07b`. Runs may be pooled only
 * if they come from one build, and two checkouts can differ under one version.
 */
export function thisBuild(): string {
  if (known) return known;
  const hash = createHash('sha256');
  for (const folder of ['dist', 'shaders']) {
    const names = readdirSync(packageFile(folder), { recursive: true, encoding: 'utf8' });
    for (const name of names
      .filter((n) => CODE.test(n))
      .map((n) => n.replaceAll('\\', '/'))
      .sort()) {
      hash.update(
        `${name}\0${readFileSync(packageFile(folder, name), 'latin1').replaceAll('\r\n', '\n')}\0`,
      );
    }
  }
  const { version } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as {
    version: string;
  };
  return (known = `${version}+${hash.digest('hex').slice(0, 12)}`);
}
