// Lets the apps use folders that are not theirs, for as long as the container runs. Only the root helper can.
import { spawnSync } from 'node:child_process';
import { chmodSync, chownSync, mkdirSync, openSync, realpathSync, statSync } from 'node:fs';
import { usageError } from '../../base/errors.ts';
import { lock } from '../../base/lock.ts';
import { assertUsableAsHome, homeInUse } from './lasting-home.ts';
import { appsId, appsUser, filesMount } from './users.ts';

/** Owners are given as chown takes them: `UID`, or `:GID`. */
function changeOwners(folder: string, from: string, to: string): void {
  spawnSync('chown', ['-R', '-h', '-P', `--from=${from}`, to, folder]);
}

function setFolder(gid: number, mode: number): void {
  try {
    chownSync(filesMount, 0, gid);
    chmodSync(filesMount, mode);
  } catch {
    // A read-only mount, or one without owners: there is nothing to lend.
  }
}

/**
 * Apps cannot run as the owner of a mount that root owns, as rootless engines and volumes present it. They borrow
 * its content instead. The folder itself stays root's, so that a start after a kill still knows whose it is.
 * Several containers can share the folder, and the last to end gives it back.
 */
export function lendFiles(): () => void {
  if (statSync(filesMount).uid !== 0) return () => undefined;
  const folder = openSync(filesMount, 'r');
  lock(folder, 'shared, waiting');
  const { gid, mode } = statSync(filesMount);
  changeOwners(filesMount, '0', `${appsId}`);
  setFolder(appsId, mode | 0o070);
  return () => {
    if (lock(folder) === 'held') return;
    changeOwners(filesMount, `${appsId}`, '0');
    changeOwners(filesMount, `:${appsId}`, ':0');
    // A folder that was found lent has lost its group's rights. Those of everyone else are the safe guess.
    if (gid === appsId) setFolder(0, (mode & ~0o070) | ((mode & 0o007) << 3));
    else setFolder(gid, mode);
  };
}

/** Apps check that they own their home, so all of it changes hands. */
export function lendHome(path: string): () => void {
  mkdirSync(path, { recursive: true });
  const home = realpathSync(path);
  if (/^\/host(\/|$)/.test(home)) {
    throw usageError(
      'Apps cannot enter the project folder: mount a volume elsewhere, as in -v logins:/data, and give --home /data.',
    );
  }
  assertUsableAsHome(home);
  if (lock(openSync(home, 'r')) === 'held') throw homeInUse(path);
  const [owner, apps] = [statSync(home), appsUser()];
  if (owner.uid === apps.uid) return () => undefined;
  changeOwners(home, `${owner.uid}`, `${apps.uid}:${apps.gid}`);
  return () => changeOwners(home, `${apps.uid}`, `${owner.uid}:${owner.gid}`);
}
