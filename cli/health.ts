// The image's health check. The desktop leaves its address in a file, so this holds for any --port or --host.
import { readFile } from 'node:fs/promises';

export const addressFile = '/tmp/deskhand.url';

if (import.meta.main) {
  const healthy = await readFile(addressFile, 'utf8')
    .then((url) => fetch(`${url}/healthz`, { signal: AbortSignal.timeout(4000) }))
    .then((response) => response.ok)
    .catch(() => false);
  process.exitCode = healthy ? 0 : 1;
}
