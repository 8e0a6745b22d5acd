import { existsSync } from 'node:fs';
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

/** These break devices, fake clocks or open libp2p nodes, so each file has a process to itself. */
const ALONE = [
  'test/{backends,bench,library,net,viewer,world}/**/*.test.ts',
  'test/sim/{baselines,libp2p,shards,world-server}.test.ts',
  'test/cli/host.test.ts',
];

export default defineConfig(({ mode }) => ({
  plugins: mode === 'built' ? [built] : [],
  test: {
    // Node loads the build itself. The runner would turn each use of an import into a getter's call.
    server: { deps: { external: [/\/dist\/.*\.js$/] } },
    projects: [
      { extends: true, test: { name: 'alone', include: ALONE } },
      // The rest share processes, so that the build is loaded and optimised once in each.
      {
        extends: true,
        test: { name: 'shared', include: ['test/**/*.test.ts'], exclude: ALONE, isolate: false },
      },
    ],
    // Many tests wait on a clock or a socket, so even two cores are better used by three files at once.
    maxWorkers: Math.max(3, Math.min(8, availableParallelism() - 1)),
    setupFiles: ['test/support/setup.ts'],
    // Generous, so that only a hang fails: no test may depend on this machine's speed.
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
}));
