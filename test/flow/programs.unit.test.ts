import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stepForTool } from '../../flow/record/programs.ts';
import { tempFolder } from '../support/files.ts';

const asks = (why: string) => ({ kind: 'ask', args: expect.stringContaining(why) });

test('what a step cannot repeat is never dropped, and no command is run again unseen', () => {
  const edit = (input: object) => stepForTool('str_replace_based_edit_tool', { path: 'a', ...input }, true);
  expect(stepForTool('bash', { command: 'cd c && make' }, true)).toEqual(asks('put a step here: cd c && make'));
  expect(stepForTool('bash', { command: 'rm a b' }, false)).toEqual(asks('which failed'));
  expect(stepForTool('bash', { restart: true }, true)).toBeUndefined();
  expect(stepForTool('exec_py', { code: 'import subprocess' }, true)).toEqual(asks('mouse and keys'));
  expect(edit({ command: 'str_replace', old_str: 'x' })).toEqual(asks('str_replace in a'));
  expect(edit({ command: 'view', view_range: null })).toBeUndefined();
});

test('a created file is written again as it was', () => {
  const input = { command: 'create', path: '-d/a b', file_text: '$(false) %s \\n\n' };
  const step = stepForTool('str_replace_based_edit_tool', input, true);
  const { command, env } = (step ?? expect.unreachable()).args as { command: string[]; env: Record<string, string> };
  const cwd = tempFolder();
  execFileSync('bash', command.slice(1), { cwd, env: { ...env, PATH: process.env.PATH }, stdio: 'ignore' });
  expect(readFileSync(join(cwd, input.path), 'utf8')).toBe(input.file_text);
});
