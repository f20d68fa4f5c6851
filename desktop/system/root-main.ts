// The only process that stays root in the image. It keeps files in the two mounts in their owners' hands.
import { spawnSync } from 'node:child_process';
import { chmodSync, chownSync, existsSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { answerCalls } from './channel.ts';
import { appsId, filesMount, projectMount } from './users.ts';
import { type Write, writeNow } from './write.ts';

function changeOwners(from: number, to: number): void {
  spawnSync('chown', ['-R', '-h', '-P', `--from=${from}`, `${to}:${to}`, filesMount]);
}

/**
 * Apps cannot run as the owner of a mount that root owns, as rootless engines and volumes present it. They borrow
 * its content instead. The folder itself stays root's, so that a start after a kill still knows whose it is.
 */
function lendFiles(): () => void {
  const { uid, gid, mode } = statSync(filesMount);
  if (uid !== 0) return () => undefined;
  const setFolder = (group: number, permissions: number): void => {
    try {
      chownSync(filesMount, 0, group);
      chmodSync(filesMount, permissions);
    } catch {
      // A read-only mount, or one without owners: there is nothing to lend.
    }
  };
  changeOwners(0, appsId);
  setFolder(appsId, mode | 0o070);
  return () => {
    changeOwners(appsId, 0);
    setFolder(gid === appsId ? 0 : gid, mode);
  };
}

const handlers = {
  ready: (): void => undefined,

  /** Writes in the project as the project's owner. */
  write(write: Write): void {
    let existing = write.path;
    while (!existsSync(existing)) existing = dirname(existing);
    if (!`${realpathSync(existing)}/`.startsWith(`${projectMount}/`))
      throw new Error('a link leads out of the project');
    const { uid, gid } = statSync(projectMount);
    process.setegid?.(gid);
    process.seteuid?.(uid);
    try {
      writeNow(write);
    } finally {
      process.seteuid?.(0);
      process.setegid?.(0);
    }
  },
};

export type RootApi = typeof handlers;

process.setgroups?.([]);
answerCalls(handlers, lendFiles());
