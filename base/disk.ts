// The few things done to the user's files. In the image the root helper does them, as the project's owner.
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { lock } from './lock.ts';

/** `identity` is the same for all paths that lead to one file. */
export type FileFacts = { isFolder: boolean; bytes: number; mode: number; identity: string };

const locked = new Map<string, number>();

export const disk = {
  /** Makes missing folders. A file is replaced in one step, so that a reader never finds half of it. */
  write(path: string, data: string | Uint8Array, { append = false, durable = false }): void {
    fs.mkdirSync(dirname(path), { recursive: true });
    if (append) return fs.appendFileSync(path, data, { flush: durable });
    // Processes in two containers can have the same id.
    const partial = `${path}.${randomBytes(4).toString('hex')}.partial`;
    try {
      fs.writeFileSync(partial, data, { flag: 'wx', flush: durable });
      fs.renameSync(partial, path);
    } finally {
      fs.rmSync(partial, { force: true });
    }
  },

  read(path: string, start: number, maxBytes: number): Uint8Array {
    const file = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    try {
      const bytes = Buffer.allocUnsafe(Math.max(Math.min(fs.fstatSync(file).size - start, maxBytes), 0));
      return bytes.subarray(0, fs.readSync(file, bytes, 0, bytes.length, start));
    } finally {
      fs.closeSync(file);
    }
  },

  /** Also removes the folders that this leaves empty, up to `root`. */
  remove(path: string, root: string): void {
    fs.rmSync(path, { force: true });
    for (
      let folder = dirname(path);
      folder.length > root.length && fs.readdirSync(folder).length === 0;
      folder = dirname(folder)
    )
      fs.rmdirSync(folder);
  },

  /** Makes the file if need be. Gives false if anyone has its lock, this process included. */
  lock(path: string): boolean {
    fs.mkdirSync(dirname(path), { recursive: true });
    const file = fs.openSync(path, 'a');
    const outcome = lock(file);
    if (outcome === 'taken') locked.set(path, file);
    else fs.closeSync(file);
    if (outcome === 'unsupported') throw new Error('its file system has no locks');
    return outcome === 'taken';
  },

  unlock(path: string): void {
    const file = locked.get(path);
    locked.delete(path);
    if (file !== undefined) fs.closeSync(file);
  },

  list: (path: string): string[] => fs.readdirSync(path).sort(),

  facts(path: string): FileFacts | undefined {
    const stat = fs.existsSync(path) ? fs.statSync(path) : undefined;
    return (
      stat && {
        isFolder: stat.isDirectory(),
        bytes: stat.size,
        mode: stat.mode & 0o777,
        identity: fs.realpathSync.native(path),
      }
    );
  },
};

export type Disk = typeof disk;
