// The Python of the code route.
import { spawnSync } from 'node:child_process';
import { hasChromium } from '../../base/installed.ts';
import { packagePath } from '../../base/package.ts';
import type { Command, ProgramSupport } from '../../protocol/programs.ts';
import { isolation } from '../system/helpers.ts';

/** No display, cookie, bus or key. */
export const bareEnvironment = { PATH: process.env.PATH ?? '/usr/bin:/bin', LANG: 'C.UTF-8' };
let found: string | undefined;

/** Nothing if this machine has no Python with Pillow. The system's own is where apt puts Pillow. */
export function pythonCommand(): Command | undefined {
  const env = bareEnvironment;
  found ??= ['/usr/bin/python3', 'python3'].find(
    (python) => spawnSync(python, ['-I', '-c', 'import PIL'], { env, cwd: '/', stdio: 'ignore' }).status === 0,
  );
  return found ? { argv: [found, '-I', '-B', '-u', packagePath('image/python/runner.py')], env } : undefined;
}

export function programSupport(): ProgramSupport {
  return { isolation: isolation(), hasPython: pythonCommand() !== undefined, hasChromium: hasChromium() };
}
