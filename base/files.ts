// The user's files: runs, flows and reports. In the image only the root helper may reach the project's folder, so the
// entry point hands that access down here, and no other layer needs to know.
import { resolve } from 'node:path';
import { type Disk, disk, type FileFacts } from './disk.ts';
import { codeOf, DeskhandError, messageOf } from './errors.ts';

type Rest<Name extends keyof Disk> = Parameters<Disk[Name]> extends [string, ...infer Args] ? Args : never;

/** Does something to a file on this process's behalf. It gives nothing for a path that the process reaches itself. */
export type FileAccess = (name: keyof Disk, path: string, args: unknown[]) => Promise<unknown> | undefined;

let access: FileAccess | undefined;

/** For an entry point whose process gives up its own rights to the user's files. */
export function useFileAccess(given: FileAccess): void {
  access = given;
}

async function onDisk<Name extends keyof Disk>(
  name: Name,
  given: string,
  ...args: Rest<Name>
): Promise<ReturnType<Disk[Name]>> {
  const path = resolve(given);
  try {
    return await (access?.(name, path, args) ?? Reflect.apply(disk[name], disk, [path, ...args]));
  } catch (error) {
    const options = { cause: error };
    if (name === 'write' || name === 'remove' || name === 'lock') {
      const fix = 'Choose a folder that is writable and has room.';
      throw new DeskhandError('write_failed', `Cannot write ${path} (${messageOf(error)}). ${fix}`, options);
    }
    if (codeOf(error) === 'ENOENT') throw new DeskhandError('not_found', `${given} does not exist.`, options);
    throw new DeskhandError('read_failed', `Cannot read ${given} (${codeOf(error) ?? messageOf(error)}).`, options);
  }
}

/** In the image's project mount, what is written belongs to that folder's owner. `durable` waits for the disk. */
export function writeOutput(path: string, data: string | Uint8Array, options: Rest<'write'>[1] = {}): Promise<void> {
  return onDisk('write', path, data, options);
}

/** Folders below `root` that are left empty go too. */
export function removeOutput(path: string, root: string): Promise<void> {
  return onDisk('remove', path, resolve(root));
}

/** Nothing if another has the lock. It holds across containers, and ends with this process. The file must not be replaced. */
export async function tryLock(path: string): Promise<AsyncDisposable | undefined> {
  return (await onDisk('lock', path)) ? { [Symbol.asyncDispose]: () => onDisk('unlock', path) } : undefined;
}

export async function readInput(path: string, { start = 0, maxBytes = 2 ** 30 } = {}): Promise<Buffer> {
  const { buffer, byteOffset, length } = await onDisk('read', path, start, maxBytes);
  return Buffer.from(buffer, byteOffset, length);
}

export function listFolder(path: string): Promise<string[]> {
  return onDisk('list', path);
}

/** Nothing if there is no such file. */
export function factsOf(path: string): Promise<FileFacts | undefined> {
  return onDisk('facts', path);
}
