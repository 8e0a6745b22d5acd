import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // Many tests wait on a clock or a socket, so even two cores are better used by two files at once.
    maxWorkers: Math.max(2, Math.min(8, availableParallelism() - 1)),
    setupFiles: ['test/support/setup.ts'],
    // Generous, so that only a hang fails: no test may depend on this machine's speed.
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});
