// The image's health check. The desktop leaves its address in a file, so this holds for any --port or --host.
// With the argument `readyz`, it asks whether calls are taken.
import { readFile } from 'node:fs/promises';

export const addressFile = '/tmp/deskhand.url';

if (import.meta.main) {
  const healthy = await readFile(addressFile, 'utf8')
    .then((url) => fetch(`${url}/${process.argv[2] ?? 'healthz'}`, { signal: AbortSignal.timeout(4000) }))
    .then((response) => response.ok)
    .catch(() => false);
  process.exitCode = healthy ? 0 : 1;
}
