// Views and edits text files for a model. The keeper runs it, so it has the apps' rights and no more.
//
// Edits work on bytes, held as Latin-1 strings, so whatever they do not touch stays as it was in any encoding.
import { isUtf8 } from 'node:buffer';
import * as fs from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { codeOf, DeskhandError, messageOf } from '../../base/errors.ts';
import type { Edit } from '../../protocol/edits.ts';

const maxMegabytes = 32;
const shownCharacters = 30_000;
const shownEntries = 500;
const linesAround = 3;

const faults: Record<string, string> = {
  ENOENT: 'does not exist',
  ENOTDIR: 'lies under a file, not a folder',
  EEXIST: 'lies under a file, not a folder',
  EACCES: 'is closed to the apps',
  EROFS: 'is on a read-only disk',
};

const refusal = (message: string): DeskhandError => new DeskhandError('bad_request', message);
const bytesOf = (text: string): string => Buffer.from(text).toString('latin1');
const linesOf = (bytes: string): string[] => bytes.match(/[^\n]*\n|[^\n]+/g) ?? [];
const lineAt = (bytes: string, index: number): number => bytes.slice(0, index).split('\n').length;

function needed<Value>(value: Value | undefined, name: string, { command }: Edit): Value {
  if (value === undefined) throw refusal(`${command} needs ${name}.`);
  return value;
}

/** Opening a pipe or a device could wait for ever. */
function assertRegular(path: string): fs.Stats {
  const stat = fs.statSync(path);
  if (!stat.isFile()) throw refusal(`${path} is ${stat.isDirectory() ? 'a folder' : 'not a regular file'}.`);
  return stat;
}

function read(path: string): string {
  if (assertRegular(path).size > maxMegabytes * 2 ** 20)
    throw refusal(`${path} is larger than ${maxMegabytes} MB. Use bash, with sed or grep.`);
  const bytes = fs.readFileSync(path, { encoding: 'latin1', flag: fs.constants.O_RDONLY | fs.constants.O_NONBLOCK });
  if (bytes.includes('\0')) throw refusal(`${path} is binary or UTF-16, not plain text. Use bash, with od or iconv.`);
  return bytes;
}

/** In place, which keeps the file's links, owner and mode. If the disk fills, the old content goes back. */
function rewrite(path: string, old: string, bytes: string): void {
  const put = (content: string): void => {
    fs.writeFileSync(path, content, { encoding: 'latin1', flag: 'r+' });
    fs.truncateSync(path, content.length);
  };
  try {
    put(bytes);
  } catch (error) {
    put(old);
    throw error;
  }
}

/** New text takes the line ending that most of the file has. */
function inStyleOf(file: string, text: string): string {
  const count = (ending: string): number => file.split(ending).length - 1;
  return 2 * count('\r\n') > count('\n') ? text.replaceAll(/\r?\n/g, '\r\n') : text;
}

function numbered(lines: string[], first: number, last: number): string {
  const shown: string[] = [];
  let room = shownCharacters;
  let isLossy = false;
  for (let number = first; number <= Math.min(last, lines.length); number++) {
    const bytes = Buffer.from(lines[number - 1] ?? '', 'latin1');
    const line = `${String(number).padStart(6)}\t${bytes.toString().replace(/\r?\n$/, '')}`;
    if (line.length > room && shown.length > 0) {
      shown.push(`[The file has ${lines.length} lines. Use view_range to go on from line ${number}.]`);
      break;
    }
    isLossy ||= !isUtf8(bytes);
    shown.push(line.length > room ? `${line.slice(0, room).toWellFormed()}[The rest of this line is left out.]` : line);
    room -= line.length + 1;
  }
  if (isLossy) shown.push('[Bytes that are not UTF-8 show as \ufffd. old_str cannot match them, and edits keep them.]');
  return shown.join('\n');
}

function listing(folder: string, depth: number): string[] {
  const entries = fs.readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !name.startsWith('.'));
  return entries.slice(0, shownEntries + 1).flatMap(({ name }) => {
    const path = join(folder, name);
    try {
      if (!fs.statSync(path).isDirectory()) return [path];
      return [`${path}/`, ...(depth > 1 ? listing(path, depth - 1) : [])];
    } catch {
      return [path]; // A broken link, or a closed folder.
    }
  });
}

function view(path: string, { view_range: range }: Edit): string {
  if (fs.statSync(path).isDirectory()) {
    const paths = listing(path, 2);
    const more = paths.length > shownEntries ? ['[There are more. View a folder further down.]'] : [];
    return [`${path}, two levels deep, without hidden files:`, ...paths.slice(0, shownEntries), ...more].join('\n');
  }
  const lines = linesOf(read(path));
  if (lines.length === 0) return `${path} is empty.`;
  const [first = 1, last = -1] = range ?? [];
  if (first < 1 || first > lines.length || (last !== -1 && last < first))
    throw refusal(`view_range must be [first, last] within 1 to ${lines.length}. A last of -1 means the end.`);
  return numbered(lines, first, last === -1 ? lines.length : last);
}

function create(path: string, edit: Edit): string {
  const text = needed(edit.file_text, 'file_text', edit);
  const existed = fs.existsSync(path) && assertRegular(path);
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, text);
  return `${existed ? 'Replaced' : 'Created'} ${path}.`;
}

function splice(path: string, file: string, at: number, removed: number, added: string): string {
  const edited = file.slice(0, at) + added + file.slice(at + removed);
  rewrite(path, file, edited);
  const [first, last] = [lineAt(edited, at), lineAt(edited, at + added.length)];
  return `Edited ${path}:\n${numbered(linesOf(edited), Math.max(first - linesAround, 1), last + linesAround)}`;
}

function replace(path: string, edit: Edit): string {
  const given = bytesOf(needed(edit.old_str || undefined, 'an old_str that is not empty', edit));
  const file = read(path);
  const old = [inStyleOf(file, given), given, given.replaceAll(/\r?\n/g, '\r\n')].find((form) => file.includes(form));
  if (old === undefined)
    throw refusal(`old_str is not in ${path}, so nothing was changed. It must match exactly, spaces included.`);
  const at = file.indexOf(old);
  const again = file.indexOf(old, at + 1);
  if (again !== -1) {
    throw refusal(
      `old_str is in ${path} more than once (lines ${lineAt(file, at)} and ${lineAt(file, again)}), so nothing was changed. Give more of the text around it.`,
    );
  }
  return splice(path, file, at, old.length, inStyleOf(file, bytesOf(edit.new_str ?? '')));
}

function insert(path: string, edit: Edit): string {
  const after = needed(edit.insert_line, 'insert_line', edit);
  const text = bytesOf(needed(edit.insert_text ?? edit.new_str, 'insert_text', edit));
  const file = read(path);
  const lines = linesOf(file);
  if (after < 0 || after > lines.length) throw refusal(`insert_line must be from 0 to ${lines.length}.`);
  const head = lines.slice(0, after).join('');
  const whole = head && !head.endsWith('\n') ? `\n${text}` : text.endsWith('\n') ? text : `${text}\n`;
  const mark = bytesOf('\ufeff');
  const at = after === 0 && file.startsWith(mark) ? mark.length : head.length;
  return splice(path, file, at, 0, inStyleOf(file, whole));
}

/** Gives what the model is told. A path may start with `~/`, or lead from the home. */
export function applyEdit(edit: Edit, home: string): string {
  const path = resolve(home, edit.path.replace(/^~(?=\/|$)/, '.'));
  try {
    return { view, create, str_replace: replace, insert }[edit.command](path, edit);
  } catch (error) {
    if (error instanceof DeskhandError) throw error;
    throw refusal(`${path} ${faults[codeOf(error) ?? ''] ?? `cannot be used (${codeOf(error) ?? messageOf(error)})`}.`);
  }
}
