// The only process that stays root in the image. It keeps files in the two mounts in their owners' hands.
import { spawnSync } from 'node:child_process';
import { chmodSync, chownSync, lstatSync, openSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { answerCalls } from './channel.ts';
import { appsId, filesMount, projectMount } from './users.ts';
import { type Write, writeNow } from './write.ts';

const lockIsHeld = 75;

/** Owners are given as chown takes them: `UID`, or `:GID`. */
function changeOwners(from: string, to: string): void {
  spawnSync('chown', ['-R', '-h', '-P', `--from=${from}`, to, filesMount]);
}

function setFolder(gid: number, mode: number): void {
  try {
    chownSync(filesMount, 0, gid);
    chmodSync(filesMount, mode);
  } catch {
    // A read-only mount, or one without owners: there is nothing to lend.
  }
}

/** The lock belongs to the open folder, so it outlasts flock and ends with this process. */
function lock(folder: number, ...flags: string[]): boolean {
  const stdio = ['ignore' as const, 'ignore' as const, 'ignore' as const, folder];
  return spawnSync('flock', [...flags, `--conflict-exit-code=${lockIsHeld}`, '3'], { stdio }).status !== lockIsHeld;
}

/**
 * Apps cannot run as the owner of a mount that root owns, as rootless engines and volumes present it. They borrow
 * its content instead. The folder itself stays root's, so that a start after a kill still knows whose it is.
 * Several containers can share the folder, and the last to end gives it back.
 */
function lendFiles(): () => void {
  if (statSync(filesMount).uid !== 0) return () => undefined;
  const folder = openSync(filesMount, 'r');
  lock(folder, '--shared', '--timeout=30');
  const { gid, mode } = statSync(filesMount);
  changeOwners('0', `${appsId}`);
  setFolder(appsId, mode | 0o070);
  return () => {
    if (!lock(folder, '--exclusive', '--nonblock')) return;
    changeOwners(`${appsId}`, '0');
    changeOwners(`:${appsId}`, ':0');
    // A folder that was found lent has lost its group's rights. Those of everyone else are the safe guess.
    if (gid === appsId) setFolder(0, (mode & ~0o070) | ((mode & 0o007) << 3));
    else setFolder(gid, mode);
  };
}

let giveFilesBack: (() => void) | undefined;

const handlers = {
  /** Comes before each desktop, so that a command which starts none leaves the apps' mount alone. */
  ready(): void {
    giveFilesBack ??= lendFiles();
  },

  /** Writes in the project as the project's owner. */
  write(write: Write): void {
    let existing = write.path;
    while (!lstatSync(existing, { throwIfNoEntry: false })) existing = dirname(existing);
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
answerCalls(handlers, () => giveFilesBack?.());
