import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // Limits are for finding hangs, not for measuring speed: a loaded machine must still pass.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
    // Tests spend much of their time waiting for apps to rest, so two cores can carry a third worker.
    maxWorkers: 3,
  },
});
