// Some apps start Save As in the home, whatever folder they were started in, and a fresh home ends with its desktop.
import { extname } from 'node:path';
import { messageOf } from '../base/errors.ts';
import type { Session } from '../desktop/session.ts';
import { tell } from './terminal.ts';

/** Copies what apps have saved at the top of the home into ~/files. It replaces nothing there. */
export async function rescueStrayFiles(session: Session): Promise<void> {
  const [home, files] = await Promise.all([session.readFile('~'), session.readFile('~/files')]);
  if (!('entries' in home && 'entries' in files)) return;
  const taken = new Set(files.entries.map(({ name }) => name));
  for (const { name, type } of home.entries) {
    if (type !== 'file' || name.startsWith('.') || session.wasUploaded(name)) continue;
    const ending = extname(name);
    let free = name;
    for (let number = 2; taken.has(free); number++)
      free = `${name.slice(0, name.length - ending.length)}-${number}${ending}`;
    taken.add(free);
    try {
      const content = await session.readFile(`~/${name}`);
      if ('data' in content) await session.writeFile(`~/files/${free}`, content.data);
      tell(`~/${name} would have been deleted with the desktop, so it was saved as files/${free}.`);
    } catch (error) {
      tell(`~/${name} could not be saved, and will be deleted with the desktop. ${messageOf(error)}`);
    }
  }
}
