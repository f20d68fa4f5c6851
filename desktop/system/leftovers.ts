// Clears away what a killed process had no chance to.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { processStat } from './proc.ts';
import { ProcessSet } from './processes.ts';

export const removeFolder = (path: string): void => rmSync(path, { recursive: true, force: true, maxRetries: 3 });

export function processSetsOf(folder: string): { display: ProcessSet; session: ProcessSet } {
  return { display: new ProcessSet(`${folder}:display`), session: new ProcessSet(`${folder}:session`) };
}

/** Gives a function that removes the display's socket, unless another server has taken that number since. */
export function socketRemover(display: string): () => void {
  const path = `/tmp/.X11-unix/X${display.slice(1)}`;
  const identity = (): string | undefined => {
    const stat = statSync(path, { bigint: true, throwIfNoEntry: false });
    return stat && `${stat.ino} ${stat.ctimeNs}`;
  };
  const ours = identity();
  return () => {
    if (ours && identity() === ours) rmSync(path, { force: true });
  };
}

/** System V segments outlive their maker, and x11vnc makes dozens. */
export function removeSharedMemory(maker: number): void {
  const table = '/proc/sysvipc/shm';
  if (!existsSync(table)) return;
  const options = readFileSync(table, 'utf8')
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .flatMap(([, id = '', , , creator]) => (Number(creator) === maker ? ['-m', id] : []));
  if (options.length > 0) spawnSync('ipcrm', options, { stdio: 'ignore', env: { PATH: process.env.PATH } });
}

/**
 * Removes the folders that a killed container left. Process ids start again in a container, so a live process with a
 * folder's id proves nothing. The time at which its first process began tells one start from the next.
 */
export function removeAbandonedFolders(tmp = '/tmp'): void {
  const mark = `${tmp}/.deskhand-start`;
  try {
    const start = String(processStat(1)?.startedAt);
    // Listed first: a folder of this start is made only after the mark is written.
    const names = readdirSync(tmp);
    const isNewStart = !existsSync(mark) || readFileSync(mark, 'latin1') !== start;
    if (isNewStart) writeFileSync(mark, start);
    for (const name of names) {
      const pid = /^deskhand-(\d+)-/.exec(name)?.[1];
      if (pid && (isNewStart || !existsSync(`/proc/${pid}`))) removeFolder(`${tmp}/${name}`);
    }
  } catch {
    // What is read-only or another user's is in nobody's way.
  }
}

/** Ends the desktops of a keeper that has died. It needs the rights of the keeper's user. */
export async function endDesktopsOf(keeper: number): Promise<void> {
  const names = readdirSync('/tmp').filter((name) => name.startsWith(`deskhand-${keeper}-`));
  await Promise.allSettled(
    names.map(async (name) => {
      const folder = `/tmp/${name}`;
      const { display, session } = processSetsOf(folder);
      await session.end();
      await display.end();
      removeFolder(folder);
    }),
  );
}
