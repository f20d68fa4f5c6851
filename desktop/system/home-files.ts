// Files in a desktop's home, read and written by the keeper with the apps' own rights.
//
// Apps can plant or swap a link at any moment. So a path is opened first, and judged by where the open file really is.
import * as fs from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { codeOf, DeskhandError, messageOf } from '../../base/errors.ts';
import type { FolderEntry } from '../../protocol/queries.ts';

export const maxFileMegabytes = 100;
const maxEntries = 10_000;

export type FileOrFolder = { data: Uint8Array } | { entries: FolderEntry[] };

const faults: Record<string, [code: string, words: string]> = {
  ENOENT: ['not_found', 'does not exist'],
  ENOTDIR: ['not_found', 'lies under a file, not a folder'],
  EISDIR: ['bad_request', 'is a folder'],
  ENXIO: ['bad_request', 'is not a regular file'],
  ENOTEMPTY: ['bad_request', 'is a folder that is not empty'],
  ENAMETOOLONG: ['bad_request', 'has too long a name'],
  ELOOP: ['bad_request', 'is a loop of links'],
  EACCES: ['forbidden', 'is closed to the apps'],
};

export class HomeFiles {
  readonly #home: string;
  #roots: string[];

  /** `files` is the folder behind ~/files: the one link that may lead out. */
  constructor(home: string, files?: string) {
    this.#home = home;
    this.#roots = [home, ...(files ? [files] : [])].map((root) => fs.realpathSync(root));
  }

  /** Narrows it to ~/files, so that no link leads from there into the rest of the home. */
  shared(): this {
    this.#roots = [this.#roots[1] ?? join(this.#roots[0] ?? '', 'files')];
    return this;
  }

  read(path: string): FileOrFolder {
    return this.#explaining(path, (relative) =>
      this.#opened(join(this.#home, relative), (handle) => {
        const stat = fs.statSync(handle);
        if (stat.isDirectory()) return { entries: list(handle) };
        if (!stat.isFile()) throw new DeskhandError('bad_request', `~/${relative} is not a regular file.`);
        if (stat.size <= maxFileMegabytes * 2 ** 20) return { data: fs.readFileSync(handle) };
        throw new DeskhandError(
          'too_large',
          `~/${relative} is larger than ${maxFileMegabytes} MB. Use the /files mount.`,
        );
      }),
    );
  }

  /** Makes missing folders, and replaces the file in one step. */
  write(path: string, data: Uint8Array, mode = 0o644): void {
    this.#explaining(path, (relative) => {
      if (relative === '.') throw new DeskhandError('bad_request', 'Give the name of a file.');
      this.#makeFolder(dirname(relative));
      this.#inParent(relative, (target) => {
        const partial = join(dirname(target), `.upload-${crypto.randomUUID()}`);
        try {
          fs.writeFileSync(partial, data, { flag: 'wx', mode });
          fs.renameSync(partial, target);
        } finally {
          fs.rmSync(partial, { force: true });
        }
      });
    });
  }

  makeFolder(path: string): void {
    this.#explaining(path, (relative) => this.#makeFolder(relative));
  }

  /** Renames a file in ~/files, to `report (2).csv` if `report.csv` is taken. Gives its path. */
  nameDownload(from: string, wanted: string): string {
    const { name, ext } = posix.parse(wanted.replaceAll(/[/\p{Cc}]/gu, '_').replace(/^\.+/, '') || 'download');
    return this.#explaining(`files/${from}`, (relative) => {
      let free = name + ext;
      this.#inParent(relative, (source) => {
        const pathOf = (): string => join(dirname(source), free);
        for (let count = 2; fs.lstatSync(pathOf(), { throwIfNoEntry: false }); count++)
          free = `${name} (${count})${ext}`;
        fs.renameSync(source, pathOf());
      });
      return `~/files/${free}`;
    });
  }

  remove(path: string): void {
    this.#explaining(path, (relative) =>
      this.#inParent(relative, (target) =>
        fs.lstatSync(target).isDirectory() ? fs.rmdirSync(target) : fs.unlinkSync(target),
      ),
    );
  }

  #makeFolder(relative: string): void {
    if (relative === '.' || fs.existsSync(join(this.#home, relative))) return;
    this.#makeFolder(dirname(relative));
    this.#inParent(relative, (target) => fs.mkdirSync(target));
  }

  #inParent(relative: string, work: (target: string) => void): void {
    if (relative === '.' || relative === 'files')
      throw new DeskhandError('bad_request', `~/${relative} is a folder that must stay.`);
    this.#opened(join(this.#home, dirname(relative)), (folder) => work(`${folder}/${basename(relative)}`));
  }

  /** `work` gets a path that names the open file itself, whatever happens to its name meanwhile. */
  #opened<Result>(path: string, work: (handle: string) => Result): Result {
    const file = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK | fs.constants.O_NOCTTY);
    try {
      const handle = `/proc/self/fd/${file}`;
      const real = fs.readlinkSync(handle);
      if (!this.#roots.some((root) => `${real}/`.startsWith(`${root}/`))) throw outside();
      return work(handle);
    } finally {
      fs.closeSync(file);
    }
  }

  #explaining<Result>(path: string, work: (relative: string) => Result): Result {
    const relative = posix.normalize(path.replace(/^~(\/|$)/, '')).replace(/(?<=.)\/$/, '');
    if (/^(\/|\.\.(\/|$))|\0/.test(relative)) throw outside();
    try {
      return work(relative);
    } catch (error) {
      if (error instanceof DeskhandError) throw error;
      const [code, words] = faults[codeOf(error) ?? ''] ?? [
        'write_failed',
        `cannot be used (${codeOf(error) ?? messageOf(error)})`,
      ];
      throw new DeskhandError(code, `~/${relative} ${words}.`);
    }
  }
}

function outside(): DeskhandError {
  return new DeskhandError('forbidden', "That path leads out of the desktop's home.");
}

function list(folder: string): FolderEntry[] {
  const names = fs.readdirSync(folder).sort();
  if (names.length > maxEntries)
    throw new DeskhandError('too_large', `The folder has more than ${maxEntries} entries.`);
  return names.flatMap((name) => {
    const path = `${folder}/${name}`;
    const stat = fs.existsSync(path) ? fs.statSync(path, { throwIfNoEntry: false }) : undefined;
    if (!stat) return [];
    const type = stat.isDirectory() ? 'folder' : stat.isFile() ? 'file' : 'other';
    return [{ name, type, bytes: stat.size, modifiedAt: stat.mtime.toISOString() }];
  });
}
