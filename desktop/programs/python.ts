// The Python of the code route.
import { spawnSync } from 'node:child_process';
import { packagePath } from '../package.ts';
import { type Isolation, isolation } from '../system/helpers.ts';
import type { Command } from '../system/processes.ts';

export const pythonMissing =
  'The code route needs Python 3 with Pillow beside the desktop: run scripts/setup, or "sudo apt-get install python3-pil".';

/** No display, cookie, bus or key. */
const env = { PATH: process.env.PATH ?? '/usr/bin:/bin', LANG: 'C.UTF-8' };
let found: string | undefined;

/** Nothing if this machine has no Python with Pillow. The system's own is where apt puts Pillow. */
export function pythonCommand(): Command | undefined {
  found ??= ['/usr/bin/python3', 'python3'].find(
    (python) => spawnSync(python, ['-I', '-c', 'import PIL'], { env, cwd: '/', stdio: 'ignore' }).status === 0,
  );
  return found ? { argv: [found, '-I', '-B', '-u', packagePath('image/python/runner.py')], env } : undefined;
}

/** What decides whether a model may, and can, run programs beside this process's desktops. */
export function programSupport(): { isolation: Isolation; hasPython: boolean } {
  return { isolation: isolation(), hasPython: pythonCommand() !== undefined };
}
