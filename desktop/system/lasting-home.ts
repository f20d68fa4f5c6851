// A home that outlives its desktop, given with --home.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { codeOf, DeskhandError, usageError } from '../../base/errors.ts';
import { lock } from '../../base/lock.ts';

const marker = '.deskhand-home';

/** Apps refuse a profile that names a process or a host from before, and a new container has neither. */
const staleLocks = [
  '{.mozilla,.config/mozilla}/firefox/*/{lock,.parentlock}',
  '.config/libreoffice/*/.lock',
  '.config/*/Singleton{Lock,Socket,Cookie}',
];

/** Our settings are copied into a home, and in the image its owner changes, so it must be nobody's real folder. */
export function assertUsableAsHome(folder: string): void {
  const names = fs.readdirSync(folder).filter((name) => name !== 'lost+found');
  if (names.length === 0 || names.includes(marker)) return;
  throw usageError(`${folder} holds other files: give --home an empty folder, or one that a desktop has used before.`);
}

export function homeInUse(folder: string): DeskhandError {
  return usageError(`Another desktop is using the home ${folder}: stop that one, or give another --home.`);
}

/** Takes the home for this desktop alone, and gives the function that lets it go. */
export function claimHome(folder: string): () => void {
  let file: number;
  try {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    assertUsableAsHome(folder);
    file = fs.openSync(join(folder, marker), 'a');
  } catch (error) {
    if (error instanceof DeskhandError) throw error;
    throw usageError(
      `Apps cannot use ${folder} as their home (${codeOf(error)}): give --home a writable folder or volume.`,
    );
  }
  if (lock(file) === 'held') {
    fs.closeSync(file);
    throw homeInUse(folder);
  }
  removeStaleLocks(folder);
  return () => fs.closeSync(file);
}

export function removeStaleLocks(folder: string): void {
  for (const path of fs.globSync(staleLocks, { cwd: folder })) fs.rmSync(join(folder, path), { force: true });
}
