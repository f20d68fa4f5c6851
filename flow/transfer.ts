// Copies a flow's `files` into the desktop's home, and what it `keep`s out of it.
import { existsSync } from 'node:fs';
import { basename, join, posix } from 'node:path';
import { codeOf, DeskhandError } from '../base/errors.ts';
import { factsOf, listFolder, readInput, writeOutput } from '../base/files.ts';
import { packagePath } from '../base/package.ts';
import type { Desktop } from '../library/desktop.ts';
import type { FolderEntry } from '../protocol/queries.ts';

const maxFileBytes = 100 * 2 ** 20;
/** Links can make folders endless. */
const maxDepth = 20;

/** How `files` are copied in. Paths are below the home. */
export type Copying = { replace?: boolean; leavesOut?: (path: string) => boolean };

const belowHome = (path: string): string => posix.normalize(path.replace(/^~(\/|$)/, ''));

/** Every fresh home has these, so their being there says nothing of an earlier run. */
export const isStockSetting = (path: string): boolean => existsSync(join(packagePath('image/home'), belowHome(path)));

export const hasFile = (desktop: Desktop, path: string): Promise<boolean> =>
  desktop.query('readFile', { path }).then(
    () => true,
    (error: unknown) => codeOf(error) !== 'not_found',
  );

/** It changes with each write. */
export type Stamp = Pick<FolderEntry, 'bytes' | 'modifiedAt'>;

export const isSameStamp = (a: Stamp | undefined, b: Stamp | undefined): boolean =>
  a?.bytes === b?.bytes && a?.modifiedAt === b?.modifiedAt;

/** A file goes into `to` only if that ends with a slash. */
const placeOfFile = (from: string, to: string): string => (/(^~|\/)$/.test(to) ? posix.join(to, basename(from)) : to);

/** Globs for what `files` copies in. Of the home, and of the folders that it comes with, only that is meant. */
export async function globsOfFiles(files: { from: string; to: string }[]): Promise<string[]> {
  const globs: string[] = [];
  for (const { from, to } of files) {
    if (!(await factsOf(from))?.isFolder) globs.push(placeOfFile(from, to));
    else if (!isStockSetting(to)) globs.push(to);
    else {
      const inner = (await listFolder(from)).map((name) => ({ from: join(from, name), to: posix.join(to, name) }));
      globs.push(...(await globsOfFiles(inner)));
    }
  }
  return globs;
}

/** A folder's content goes into `to`. */
export async function copyIn(desktop: Desktop, from: string, to: string, how: Copying = {}): Promise<void> {
  const facts = await factsOf(from);
  if (facts?.isFolder) {
    await desktop.query('makeFolder', { path: to });
    for (const name of await listFolder(from)) await copyIn(desktop, join(from, name), posix.join(to, name), how);
    return;
  }
  if (facts && facts.bytes > maxFileBytes)
    throw new DeskhandError('too_large', `${from} is larger than 100 MB. Put it in the image, or in the /files mount.`);
  const path = placeOfFile(from, to);
  if (how.leavesOut?.(belowHome(path))) return;
  if (how.replace === false && !isStockSetting(path) && (await hasFile(desktop, path))) return;
  await desktop.writeFile(path, await readInput(from), { mode: (facts?.mode ?? 0) & 0o100 ? 0o755 : 0o644 });
}

async function entriesOf(desktop: Desktop, folder: string): Promise<FolderEntry[] | undefined> {
  const content = await desktop
    .query('readFile', { path: `~/${folder}` })
    .catch((error: unknown) =>
      ['not_found', 'forbidden'].includes(codeOf(error) ?? '') ? undefined : Promise.reject(error),
    );
  return content && 'entries' in content ? content.entries : undefined;
}

async function* matching(
  desktop: Desktop,
  folder: string,
  parts: string[],
  onlyFiles: boolean,
  depth = 0,
): AsyncGenerator<[string, Stamp]> {
  const [part = '**', ...rest] = parts;
  const entries = await entriesOf(desktop, folder);
  if (!entries || depth > maxDepth) return;
  if (part === '**' && rest.length > 0) yield* matching(desktop, folder, rest, onlyFiles, depth);
  for (const { name, type, bytes, modifiedAt } of entries) {
    const isInWhole = parts.length === 0 && depth > 0;
    if (!isInWhole && name !== part && !posix.matchesGlob(name, part)) continue;
    const path = posix.join(folder, name);
    if (onlyFiles && (type === 'folder' ? part !== '**' && rest.length === 0 : bytes > maxFileBytes)) continue;
    if (type === 'folder') yield* matching(desktop, path, part === '**' ? parts : rest, onlyFiles, depth + 1);
    else if (type === 'file' && rest.length === 0) yield [path, { bytes, modifiedAt }];
  }
}

/**
 * The files that match, by their paths below the home, each with a stamp that changes when it is written.
 * A folder that matches counts with all that it holds. `onlyFiles` leaves such folders out, and what is too large to copy.
 */
export async function stampsOf(
  desktop: Desktop,
  globs: string[],
  { onlyFiles = false } = {},
): Promise<Map<string, Stamp>> {
  const stamps = new Map<string, Stamp>();
  for (const glob of globs) {
    const parts = belowHome(glob)
      .split('/')
      .filter((part) => part !== '' && part !== '.');
    for await (const [path, stamp] of matching(desktop, '', parts, onlyFiles)) stamps.set(path, stamp);
  }
  return stamps;
}

/** The same for those of these files that exist. */
export async function stampsAt(desktop: Desktop, paths: string[]): Promise<Map<string, Stamp>> {
  const [wanted, stamps] = [new Set(paths), new Map<string, Stamp>()];
  for (const folder of new Set(paths.map((path) => posix.dirname(path))))
    for (const { name, type, bytes, modifiedAt } of (await entriesOf(desktop, folder)) ?? []) {
      const path = posix.join(folder, name);
      if (type === 'file' && wanted.has(path)) stamps.set(path, { bytes, modifiedAt });
    }
  return stamps;
}

/** Yields each copy as it is made. Paths below the home are kept. */
export async function* copyOut(desktop: Desktop, paths: string[], folder: string): AsyncGenerator<string> {
  for (const path of paths) {
    await writeOutput(join(folder, path), await desktop.readFile(`~/${path}`));
    yield join(folder, path);
  }
}
