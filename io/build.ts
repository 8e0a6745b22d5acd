import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { onFile, stampOf } from './files.js';
import { InputError } from './input-error.js';
import { packageFile } from './package-file.js';

/** The soak is not in the published package, and has no say in a run. */
const CODE = /^(?!test\/).*\.(js|wasm|wgsl)$/;

let known: { build: string; paths: string[]; stamps: string } | undefined;

/**
 * The package's version and a hash of its code, such as `0.1.0+3fa9c2d1e07b`. Runs may be pooled only
 * if they come from one build, and two checkouts can differ under one version.
 */
export function thisBuild(): string {
  return (known ??= readBuild()).build;
}

/** Throws an InputError if the code on the disk has changed. Threads load it late, so they would run the new. */
export function checkBuild(): void {
  known ??= readBuild();
  if (known.paths.map(stampOf).join() === known.stamps) return;
  const now = onFile(packageFile('dist'), readBuild);
  if (now.build !== known.build) {
    throw new InputError(
      { source: packageFile('dist') },
      'Scrutineer was rebuilt or upgraded while it ran, and runs of two builds are not pooled; start it again',
    );
  }
  known = now;
}

function readBuild(): NonNullable<typeof known> {
  const files = ['dist', 'shaders'].flatMap((folder) =>
    readdirSync(packageFile(folder), { recursive: true, encoding: 'utf8' })
      .map((name) => name.replaceAll('\\', '/'))
      .filter((name) => CODE.test(name))
      .sort()
      .map((name) => ({ name, path: packageFile(folder, name) })),
  );
  const paths = files.map(({ path }) => path);
  const stamps = paths.map(stampOf).join();
  const hash = createHash('sha256');
  for (const { name, path } of files)
    hash.update(`${name}\0${readFileSync(path, 'latin1').replaceAll('\r\n', '\n')}\0`);
  const { version } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as {
    version: string;
  };
  return { build: `${version}+${hash.digest('hex').slice(0, 12)}`, paths, stamps };
}
