// The image's health check. With the argument `readyz`, it asks whether calls are taken.
import { readFile } from 'node:fs/promises';
import { addressFile } from './address-file.ts';

const healthy = await readFile(addressFile, 'utf8')
  .then((url) => fetch(`${url}/${process.argv[2] ?? 'healthz'}`, { signal: AbortSignal.timeout(4000) }))
  .then((response) => response.ok)
  .catch(() => false);
process.exitCode = healthy ? 0 : 1;
