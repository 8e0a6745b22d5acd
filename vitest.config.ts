import { existsSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const root = dirname(fileURLToPath(import.meta.url));

/** `npm test` has just built, so there a test's import of a source file is given the built one. */
const built = {
  name: 'built',
  enforce: 'pre' as const,
  resolveId(id: string, importer = ''): string | undefined {
    if (!id.startsWith('.')) return undefined;
    const file = join(root, 'dist', relative(root, resolve(dirname(importer), id)));
    return file.endsWith('.js') && existsSync(file) ? file : undefined;
  },
};

const { imports } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

/** Elsewhere a `#name` must be a source file too, or its classes would be loaded twice. */
const source = {
  name: 'source',
  enforce: 'pre' as const,
  resolveId: (id: string, importer = ''): string | undefined =>
    id in imports && importer.endsWith('.ts')
      ? join(root, imports[id]['scrutineer-source'].default)
      : undefined,
};

/** What `npm test` leaves to `npm run test:all`. Every other test file is in the quick set. */
const SLOW = [
  'test/**/*.slow.test.ts',
  // These open Chromium.
  'test/report/{run,sweep}-report.test.ts',
  'test/viewer/{page,pilot}.test.ts',
  // These keep the wall clock.
  'test/bench/bench.test.ts',
  'test/library/attach.test.ts',
  'test/net/compliance.test.ts',
  'test/viewer/watch.test.ts',
  // These break devices, start processes, or keep a software GPU busy.
  'test/backends/{compliance,fallback,process}.test.ts',
  'test/world/gpu.test.ts',
];

/** A project that extends this file reads it again without the mode, so each is given the plug-in. */
const project = (mode: string) => ({
  extends: true as const,
  plugins: mode === 'built' ? [built] : [source],
});

const workers = (least: number): number => Math.max(least, Math.min(8, availableParallelism() - 1));

export default defineConfig(({ mode }) => ({
  test: {
    // Node loads the build itself. The runner would turn each use of an import into a getter's call.
    server: { deps: { external: [/\/dist\/.*\.js$/] } },
    projects: [
      // Quick files share processes, so that the build is loaded and optimised once in each.
      {
        ...project(mode),
        test: {
          name: 'quick',
          include: ['test/**/*.test.ts'],
          exclude: SLOW,
          isolate: false,
          maxWorkers: workers(2),
        },
      },
      // Slow files mostly wait on a clock or a socket, so even two cores have room for three.
      {
        ...project(mode),
        test: { name: 'slow', include: SLOW, maxWorkers: workers(3), sequence: { groupOrder: 1 } },
      },
    ],
    // A match makes many short-lived objects, and with Node's small default most would be copied.
    execArgv: ['--min-semi-space-size=64', '--max-semi-space-size=64'],
    reporters: ['default', './test/support/omissions.ts'],
    setupFiles: ['test/support/setup.ts'],
    // Generous, so that only a hang fails: no test may depend on this machine's speed.
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
}));
