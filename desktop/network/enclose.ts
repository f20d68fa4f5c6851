import { usageError } from '../../base/errors.ts';
import { inImage } from '../../base/package.ts';
import type { Guards } from '../../protocol/guards.ts';
import { rootHelper } from '../system/helpers.ts';
import { GuardProxy } from './proxy.ts';

/** Starts the proxy and closes every other way out, or refuses: a proxy alone would be a guard that apps can ignore. */
export async function encloseNetwork(guards: Guards): Promise<GuardProxy> {
  const root = rootHelper();
  if (!root) {
    const fix = inImage
      ? 'start the container without --user, and with --cap-add NET_ADMIN'
      : 'run the Docker image with --cap-add NET_ADMIN';
    throw usageError(`--allow-host, --offline, --hold and --block need a firewall around the apps: ${fix}.`);
  }
  const proxy = await GuardProxy.start(guards);
  try {
    await root.call('allowOnlyPort', proxy.port, process.getuid?.() ?? 0);
    proxy.server.once('close', () => void root.call('closePort', proxy.port).catch(() => undefined));
    return proxy;
  } catch (error) {
    await proxy.end();
    throw error;
  }
}
