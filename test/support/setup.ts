// Runs before each file. A hook in a helper would serve only the first of the files that share a process.
import { afterAll, vi } from 'vitest';
import { removeTempFolders } from './files.ts';

afterAll(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  removeTempFolders();
});
