import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['packages/e2e/install/*.test.ts'],
    // Each install may compile SQLite.
    testTimeout: 20 * 60_000,
  },
});
