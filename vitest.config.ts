import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    setupFiles: ['test/support/setup.ts'],
    // Generous, so that only a hang fails: no test may depend on this machine's speed.
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});
