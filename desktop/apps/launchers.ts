// The installed apps, as their desktop entries describe them.
import { readdir, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Launcher } from '../../protocol/programs.ts';
import type { Session } from '../session.ts';

const systemFolders = ['/usr/local/share/applications', '/usr/share/applications'];
const homeFolder = '~/.local/share/applications';

/** Nothing for an entry that a menu would not show, or that only sets the desktop up. */
export function parseDesktopEntry(text: string): Launcher | undefined {
  const section = /^\[Desktop Entry\]\s*$([^]*?)(?=^\[|$(?![^]))/m.exec(text)?.[1] ?? '';
  const field = (key: string): string => new RegExp(`^${key} *= *(.*)$`, 'm').exec(section)?.[1]?.trim() ?? '';
  const words = [...field('Exec').matchAll(/"((?:[^"\\]|\\.)*)"|\S+/g)].map(
    ([plain, quoted]) => quoted?.replaceAll(/\\+(.)/g, '$1') ?? plain,
  );
  const command = words.filter((word) => !/^%[a-z]$/i.test(word)).map((word) => word.replaceAll('%%', '%'));
  const [program] = command;
  if (!program || !field('Name') || ['NoDisplay', 'Hidden', 'Terminal'].some((key) => field(key) === 'true'))
    return undefined;
  if (/\b(Settings|RemoteAccess)\b/.test(field('Categories'))) return undefined;
  return {
    name: field('Name'),
    aliases: [field('GenericName'), command.length === 1 ? basename(program) : ''].filter(Boolean),
    command,
    takesFile: words.some((word) => /^%[fu]$/i.test(word)),
    isBrowser: field('MimeType').split(';').includes('x-scheme-handler/https'),
  };
}

async function entriesIn(folder: string): Promise<string[]> {
  const names = (await readdir(folder).catch(() => [])).filter((name) => name.endsWith('.desktop'));
  return Promise.all(names.map((name) => readFile(join(folder, name), 'utf8').catch(() => '')));
}

async function entriesAtHome(session: Session): Promise<string[]> {
  const read = (path: string) => session.readFile(path).catch(() => undefined);
  const listing = await read(homeFolder);
  const names = listing && 'entries' in listing ? listing.entries.map(({ name }) => name) : [];
  const files = await Promise.all(
    names.filter((name) => name.endsWith('.desktop')).map((name) => read(`${homeFolder}/${name}`)),
  );
  return files.map((file) => (file && 'data' in file ? Buffer.from(file.data).toString() : ''));
}

export async function listLaunchers(session: Session): Promise<Launcher[]> {
  const texts = await Promise.all([entriesAtHome(session), ...systemFolders.map(entriesIn)]);
  return texts.flat().flatMap((text) => parseDesktopEntry(text) ?? []);
}
