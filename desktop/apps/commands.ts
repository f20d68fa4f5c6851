// How to get a window again: the command that starts its app, with the document that it shows.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { basename, extname } from 'node:path';
import type { ContextWindow } from '../../protocol/context.ts';
import { withTilde } from '../../protocol/home.ts';
import type { Machine } from '../machine.ts';
import { processStat } from '../system/proc.ts';
import type { UiWindow } from '../tree/node.ts';

const documentTypes =
  /\.(txt|md|log|[ct]sv|json|xml|ya?ml|rtf|od[tspgb]|(doc|xls|ppt)x?|pdf|db|sqlite3?|png|jpe?g|svg)$/i;
const usualFolders = ['~/files', '~'];

/** As it was opened, or else as the panel or a person started it. */
function commandOf({ session }: Machine, pid: number): string[] {
  let words = session.apps.commandOf(processStat(pid)?.session ?? pid);
  try {
    words ??= readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0').slice(0, -1);
  } catch {
    return []; // It has just ended.
  }
  const [program = '', ...args] = words.filter((word) => !word.startsWith('--splash-pipe'));
  return [program.startsWith('/usr/lib/') ? basename(program, '.bin') : program, ...args];
}

/** The path or the file's name in a title. */
function documentIn(title: string): string | undefined {
  return title
    .split(/ [-–—] /)
    .map((part) => part.replaceAll(/^[*•]\s*|\s*\*$| [[(]read.only[\])]$/gi, ''))
    .find((part) => (/^~?\//.test(part) ? extname(part) !== '' : documentTypes.test(part) && !/[/:]/.test(part)));
}

function filesHeldBy(pid: number): string[] {
  try {
    return readdirSync(`/proc/${pid}/fd`).map((fd) => readlinkSync(`/proc/${pid}/fd/${fd}`));
  } catch {
    return []; // It belongs to another user, or has just closed one.
  }
}

async function pathOf(name: string, pid: number, { session }: Machine): Promise<string | undefined> {
  const held = filesHeldBy(pid).find((path) => basename(path) === name);
  if (held) return held;
  const found: string[] = [];
  for (const folder of usualFolders) {
    const content = await session.readFile(folder).catch(() => undefined);
    if (content && 'entries' in content && content.entries.some((entry) => entry.name === name))
      found.push(`${folder}/${name}`);
  }
  return found.length === 1 ? found[0] : undefined;
}

export async function howToOpen(
  machine: Machine,
  { pid, name: title, role }: UiWindow,
): Promise<Pick<ContextWindow, 'command' | 'document'>> {
  const { secrets, session } = machine;
  const { home, files } = { ...session.options, ...session.info };
  const lasting = (word: string): string =>
    secrets.scrub(files && word.startsWith(`${files}/`) ? word.replace(files, '~/files') : word.replace(home, '~'));
  const command = commandOf(machine, pid).map(lasting);
  const shown = role === 'dialog' || command.length === 0 ? undefined : documentIn(withTilde(title));
  if (!shown) return { command };
  const document = basename(shown);
  const isGiven = (word: string): boolean =>
    basename(word) === document && (shown === document || lasting(shown).endsWith(word));
  if (command.some(isGiven)) return { command };
  const path = shown === document ? await pathOf(document, pid, machine) : shown;
  if (!path) return { command, document };
  const rest = command.filter((word, at) => at === 0 || !(documentTypes.test(word) || extname(word) === extname(path)));
  return { command: [...rest, lasting(path)], document };
}
