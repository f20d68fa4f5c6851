// Copies a flow's `files` into the desktop's home, and what it `keep`s out of it.
import { existsSync } from 'node:fs';
import { basename, join, posix } from 'node:path';
import { codeOf, DeskhandError } from '../desktop/errors.ts';
import type { Desktop } from '../desktop/library/desktop.ts';
import { packagePath } from '../desktop/package.ts';
import { factsOf, listFolder, readInput, writeOutput } from '../desktop/system/project.ts';

const maxFileBytes = 100 * 2 ** 20;
/** Links can make folders endless. */
const maxDepth = 20;

/** Every fresh home has these, so their being there says nothing of an earlier run. */
const isStockSetting = (path: string): boolean => existsSync(join(packagePath('image/home'), path.replace(/^~\//, '')));

const exists = (desktop: Desktop, path: string): Promise<boolean> =>
  desktop.query('readFile', { path }).then(
    () => true,
    (error: unknown) => codeOf(error) !== 'not_found',
  );

/** A folder's content goes into `to`. A file goes into it only if it ends with a slash. */
export async function copyIn(desktop: Desktop, from: string, to: string, replace = true): Promise<void> {
  const facts = await factsOf(from);
  if (facts?.isFolder) {
    await desktop.query('makeFolder', { path: to });
    for (const name of await listFolder(from)) await copyIn(desktop, join(from, name), posix.join(to, name), replace);
    return;
  }
  if (facts && facts.bytes > maxFileBytes)
    throw new DeskhandError('too_large', `${from} is larger than 100 MB. Put it in the image, or in the /files mount.`);
  const path = /(^~|\/)$/.test(to) ? posix.join(to, basename(from)) : to;
  if (!replace && !isStockSetting(path) && (await exists(desktop, path))) return;
  await desktop.writeFile(path, await readInput(from), { mode: (facts?.mode ?? 0) & 0o100 ? 0o755 : 0o644 });
}

async function* matching(desktop: Desktop, folder: string, parts: string[], depth = 0): AsyncGenerator<string> {
  const [part = '**', ...rest] = parts;
  const content = await desktop
    .query('readFile', { path: `~/${folder}` })
    .catch((error: unknown) =>
      ['not_found', 'forbidden'].includes(codeOf(error) ?? '') ? undefined : Promise.reject(error),
    );
  if (!content || !('entries' in content) || depth > maxDepth) return;
  if (part === '**' && rest.length > 0) yield* matching(desktop, folder, rest, depth);
  for (const { name, type } of content.entries) {
    const isInWhole = parts.length === 0 && depth > 0;
    if (!isInWhole && name !== part && !posix.matchesGlob(name, part)) continue;
    const path = posix.join(folder, name);
    if (type === 'folder') yield* matching(desktop, path, part === '**' ? parts : rest, depth + 1);
    else if (type === 'file' && rest.length === 0) yield path;
  }
}

/** Yields each copy as it is made. A folder that matches is copied whole, and paths below the home are kept. */
export async function* copyOut(desktop: Desktop, globs: string[], folder: string): AsyncGenerator<string> {
  const copied = new Set<string>();
  for (const glob of globs) {
    const parts = glob
      .replace(/^~(\/|$)/, '')
      .split('/')
      .filter((part) => part !== '' && part !== '.');
    for await (const path of matching(desktop, '', parts)) {
      if (copied.has(path)) continue;
      copied.add(path);
      await writeOutput(join(folder, path), await desktop.readFile(`~/${path}`));
      yield join(folder, path);
    }
  }
}
