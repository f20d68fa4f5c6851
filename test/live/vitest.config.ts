// These tests spend money, so the default run does not match their names, and this one must be asked for.
import { defineConfig } from 'vitest/config';
import { providers } from '../../agent/models.ts';

const keyVariables = Object.values(providers).map(({ keyVariable }) => keyVariable);

if (process.env.DESKHAND_LIVE !== '1' || !keyVariables.some((name) => process.env[name]?.trim())) {
  throw new Error(`The live tests call paid APIs: set DESKHAND_LIVE=1 and any of ${keyVariables.join(', ')}.`);
}

export default defineConfig({
  test: {
    include: ['test/live/*.live.ts'],
    setupFiles: ['test/support/setup.ts'],
    testTimeout: 360_000,
    hookTimeout: 120_000,
  },
});
