import { availableParallelism } from 'node:os';
import { defaultExclude, defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['packages/**/*.test.ts'],
    exclude: [...defaultExclude, 'packages/e2e/install/**'],
    // Most tests spend their time waiting for a child process, so two run at once even on two cores.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    // Tests wait for conditions; these limits only end one that will never be met.
    testTimeout: 90_000 + 1000 * (Number(process.env.FUZZ_SECONDS) || 0),
    hookTimeout: 90_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
  },
});
