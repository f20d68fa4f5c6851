import { execFileSync } from 'node:child_process';
import { lstatSync, mkdirSync, readFileSync, statSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyEdit } from '../../desktop/programs/editor.ts';
import type { Edit } from '../../protocol/edits.ts';
import { tempFolder } from '../support/files.ts';

const home = tempFolder();
const file = join(home, 'a');
const view = (path: string, view_range?: number[]) => applyEdit({ command: 'view', path, view_range }, home);

/** Takes and gives bytes, as Latin-1. */
function edited(bytes: string, edit: Omit<Edit, 'path'>) {
  writeFileSync(file, bytes, 'latin1');
  applyEdit({ ...edit, path: '~/a' }, home);
  return readFileSync(file, 'latin1');
}

test('a replacement is literal, and leaves every other byte alone', async () => {
  const bytes = fc.uint8Array({ min: 1 }).map((each) => Buffer.from(each).toString('latin1'));
  const text = fc.array(fc.constantFrom('$&', '$1', "$'", '\\', 'é', '😀', ' ')).map((parts) => parts.join(''));
  await fc.assert(
    fc.property(bytes, bytes, text, (head, tail, new_str) => {
      const after = edited(`${head}<old text>${tail}`, { command: 'str_replace', old_str: '<old text>', new_str });
      expect(after).toBe(head + Buffer.from(new_str).toString('latin1') + tail);
    }),
    { seed: 1 },
  );
});

test('line endings and a byte-order mark are kept', () => {
  expect(edited('a\r\nb\r\nc', { command: 'str_replace', old_str: 'a\nb', new_str: 'x\ny' })).toBe('x\r\ny\r\nc');
  const insert = (bytes: string, insert_line: number) =>
    edited(bytes, { command: 'insert', insert_line, insert_text: 'x' });
  expect(insert('a\r\nb', 1)).toBe('a\r\nx\r\nb');
  expect(insert('a\r\nb', 2)).toBe('a\r\nb\r\nx');
  expect(insert('\xef\xbb\xbfa\n', 0)).toBe('\xef\xbb\xbfx\na\n');
  expect(insert('', 0)).toBe('x\n');
  expect(() => insert('a\n', 2)).toThrow('from 0 to 1');
});

test('an edit that is unclear changes nothing', () => {
  expect(() => edited('aaa', { command: 'str_replace', old_str: 'aa' })).toThrow('more than once');
  expect(() => edited('aaa', { command: 'str_replace', old_str: 'b' })).toThrow('is not in');
  expect(() => edited('aaa', { command: 'create' })).toThrow('needs file_text');
  expect(readFileSync(file, 'utf8')).toBe('aaa');
});

test('a link stays a link, and a program stays a program', () => {
  writeFileSync(join(home, 'run'), 'long', { mode: 0o700 });
  symlinkSync('run', join(home, 'link'));
  applyEdit({ command: 'str_replace', path: 'link', old_str: 'ong' }, home);
  expect(readFileSync(join(home, 'run'), 'utf8')).toBe('l');
  expect([lstatSync(join(home, 'link')).isSymbolicLink(), statSync(join(home, 'run')).mode & 0o777]).toEqual([
    true,
    0o700,
  ]);
});

test('view shows ranges and folders, and says what it cannot show', () => {
  writeFileSync(file, `one\r\ntw\xf6\n${'more\n'.repeat(50_000)}`, 'latin1');
  expect(view('a', [1, 1])).toBe('     1\tone');
  expect(view('a', [50_002, -1])).toBe(' 50002\tmore');
  expect(view('a')).toMatch(/tw\ufffd.*has 50002 lines.*not UTF-8/s);
  expect(() => view('a', [3, 2])).toThrow('within 1 to 50002');
  mkdirSync(join(home, 'd/e/f/g'), { recursive: true });
  writeFileSync(join(home, 'd/.hidden'), '\0');
  expect(view('d').split('\n').slice(1)).toEqual([`${home}/d/e/`, `${home}/d/e/f/`]);
  expect(() => view('d/.hidden')).toThrow('binary');
  expect(() => view('none')).toThrow('does not exist');
  execFileSync('mkfifo', [join(home, 'pipe')]);
  expect(() => view('pipe')).toThrow('not a regular file');
  truncateSync(file, 40 * 2 ** 20);
  expect(() => view('a')).toThrow('larger than 32 MB');
});
