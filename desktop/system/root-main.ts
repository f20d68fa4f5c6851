// The only process that stays root in the image. It keeps the mounts' files in their owners' hands, sets the firewall,
// and starts a model's Python or Node as a user of its own.
import { lstatSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Disk, disk } from '../../base/disk.ts';
import type { Command } from '../../protocol/programs.ts';
import { answerCalls } from './channel.ts';
import { allowOnlyPort, closePort, takeAttempts } from './firewall.ts';
import { endInterpreters, interpreterCalls, startInterpreter, uidsInUse } from './interpreters.ts';
import { lendFiles, lendHome } from './lending.ts';
import { projectMount, userApart } from './users.ts';

let giveFilesBack: (() => void) | undefined;
let giveHomeBack: (() => void) | undefined;

const handlers = {
  /** Comes before each desktop, so that a command which starts none leaves the apps' mount alone. */
  ready(home?: string): void {
    giveFilesBack ??= lendFiles();
    if (home) giveHomeBack ??= lendHome(home);
  },

  allowOnlyPort,
  closePort,
  takeAttempts,

  startApart: (id: string, command: Command): void => startInterpreter(id, command, userApart(uidsInUse())),
  ...interpreterCalls,

  /** Works in the project as the project's owner. */
  asOwner(name: keyof Disk, path: string, args: unknown[]): unknown {
    let existing = path;
    while (!lstatSync(existing, { throwIfNoEntry: false })) existing = dirname(existing);
    if (!`${realpathSync(existing)}/`.startsWith(`${projectMount}/`))
      throw new Error('a link leads out of the project');
    const { uid, gid } = statSync(projectMount);
    process.setegid?.(gid);
    process.seteuid?.(uid);
    try {
      return Reflect.apply(disk[name], disk, [path, ...args]);
    } finally {
      process.seteuid?.(0);
      process.setegid?.(0);
    }
  },
};

export type RootApi = typeof handlers;

process.setgroups?.([]);
answerCalls(handlers, async () => {
  await endInterpreters();
  giveHomeBack?.();
  giveFilesBack?.();
});
