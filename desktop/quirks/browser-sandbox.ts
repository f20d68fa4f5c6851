// Browser engines put their pages into namespaces, which Docker's default seccomp profile forbids, and then refuse to start.
// In our image they go without, as the container and the apps' own user confine them. Elsewhere nothing is turned off.
import { spawnSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import type { Command } from '../../protocol/programs.ts';

/** `--test-type` takes away the bar that warns of the first. Docker's /dev/shm is too small for a page's pictures. */
const chromiumFlags = ['--no-sandbox', '--test-type', '--disable-dev-shm-usage'];
const marker = 'DESKHAND_CHROMIUM_FLAGS';

/** Variables for the apps in our image. image/chromium-flags hands the marker's flags to Debian's Chromium, however that is started. */
export function sandboxEnvironment(): Record<string, string> {
  const { status } = spawnSync('unshare', ['--map-root-user', '--pid', '--net', '--fork', '--root=/', 'true']);
  if (status === 0) return {};
  return {
    [marker]: chromiumFlags.join(' '),
    ELECTRON_DISABLE_SANDBOX: '1',
    QTWEBENGINE_DISABLE_SANDBOX: '1',
    WEBKIT_DISABLE_SANDBOX_THIS_IS_DANGEROUS: '1',
  };
}

/** Other builds of Chromium, such as Chrome and Edge, read no variable. Their files give them away. */
export function withSandboxFlags(command: Command): Command {
  const { argv, env = {}, cwd = '.' } = command;
  const [program = '', ...args] = argv;
  if (!env[marker]) return command;
  const folders = program.includes('/') ? [cwd] : (env.PATH ?? '').split(delimiter);
  const file = folders.map((folder) => resolve(folder, program)).find((path) => existsSync(path));
  const has = (name: string): boolean => file !== undefined && existsSync(join(dirname(realpathSync(file)), name));
  // An Electron app has `resources`, and would take the flags for arguments of its own.
  const isElectron = ['app', 'app.asar', 'default_app.asar'].some((name) => has(`resources/${name}`));
  return has('resources.pak') && !isElectron ? { ...command, argv: [program, ...chromiumFlags, ...args] } : command;
}
