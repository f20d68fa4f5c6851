import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ProgramSteps } from '../../flow/record/programs.ts';
import { tempFolder } from '../support/files.ts';

function recorder(vars: Record<string, string> = {}) {
  const programs = new ProgramSteps(vars);
  return (name: string, input: unknown, status: 'ok' | 'failed' = 'ok') =>
    programs.of(
      { type: 'tool.started', name, summary: '', input },
      { type: 'tool.ended', name, status, output: '', durationMs: 1 },
    );
}
const runs = (script: string) => [{ kind: 'run', args: ['bash', '-c', script] }];
const asks = (why: string) => [{ kind: 'ask', args: expect.stringContaining(why) }];

test('a command gets the folder and variables that earlier ones set, until a restart', () => {
  const call = recorder();
  expect(call('bash', { command: "cd 'a b'; export N=1" })).toEqual([]);
  expect(call('bash', { command: 'cd c && make' })).toEqual(runs("cd 'a b' || exit\nexport N=1\ncd c && make"));
  expect(call('bash', { command: 'ls' })).toEqual(runs("cd 'a b' || exit\nexport N=1\ncd c || exit\nls"));
  expect(call('bash', { command: 'ls', restart: true })).toEqual(runs('ls'));
});

test.each(['n=$(date)', 'mkdir a && cd a', '. env/bin/activate', 'f() { ls; }'])(
  'after %s a person is asked',
  (command) => {
    const call = recorder();
    expect(call('bash', { command })).toEqual(runs(command));
    expect(call('bash', { command: 'ls' })).toEqual(asks('earlier ones'));
  },
);

test('what a step cannot repeat is never dropped, and data never becomes shell code', () => {
  const call = recorder({ who: 'Acme' });
  const edit = (input: object) => call('str_replace_based_edit_tool', { path: 'a', ...input });
  expect(call('bash', { command: 'rm a b' }, 'failed')).toEqual(asks('rm a b'));
  expect(call('bash', { command: 'touch Acme' })).toEqual(asks('read it as code'));
  expect(call('bash', { command: 'rm /tmp/deskhand-1-x/home/a' })).toEqual(asks('own desktop'));
  expect(call('exec_py', { code: 'import subprocess' })).toEqual(asks('mouse and keys'));
  expect(edit({ command: 'str_replace', old_str: 'x' })).toEqual(asks('str_replace in a'));
  expect(edit({ command: 'view', view_range: null })).toEqual([]);
});

test('a created file is written again as it was', () => {
  const input = { command: 'create', path: '-d/a b', file_text: '$(false) %s \\n\n' };
  const [step] = recorder()('str_replace_based_edit_tool', input);
  const { command, env } = (step ?? expect.unreachable()).args as { command: string[]; env: Record<string, string> };
  const cwd = tempFolder();
  execFileSync('bash', command.slice(1), { cwd, env: { ...env, PATH: process.env.PATH }, stdio: 'ignore' });
  expect(readFileSync(join(cwd, input.path), 'utf8')).toBe(input.file_text);
});
