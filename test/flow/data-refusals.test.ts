// What the commands refuse to do with rows of data, before they start a desktop.
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { deskhand } from '../support/cli.ts';
import { begun, flow, rows } from './first-ledger.ts';
import { project } from './project.ts';

test('the book that a ledger of the first release has kept is not replaced by one without its rows', async () => {
  const cwd = begun({ 'add.yaml': `keep: [~/book]\n${flow}`, 'out/001-add/kept/book': '007' });
  const ended = await deskhand('test add.yaml --data rows.csv --resume --out out'.split(' '), { cwd });
  expect(ended).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('may be the only copy') });
});

test.each([
  ['--data rows.csv --repeat 2', '--repeat would enter'],
  ['--data rows.csv --workers 2', 'Drop --workers'],
  ['--resume', 'Add --data'],
  ['--sheet May', 'Add --data'],
  ['--encoding gbk', 'Add --data'],
  ['--heal', '--heal needs a model'],
])('%s is refused', async (args, message) => {
  const ended = await deskhand(['test', 'add.yaml', ...args.split(' ')], { cwd: begun() });
  expect(ended).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
});

test('a step in doubt is refused wherever it stands, and no ledger is begun', async () => {
  const cwd = project({
    'add.yaml': `${flow}  - if: Total\n    then:\n      - type: "42.50"\n        doubt: It was typed, and is in no column\n  - use: _part.yaml\n`,
    '_part.yaml': 'steps:\n  - click: { role: cell, nth: 23 }\n    doubt: It goes by order\n',
    'rows.csv': rows,
  });
  const { exitCode, stderr } = await deskhand(['test', 'add.yaml', '--data', 'rows.csv'], { cwd });
  expect([exitCode, readdirSync(cwd).sort()]).toEqual([2, ['_part.yaml', 'add.yaml', 'rows.csv']]);
  expect(stderr).toMatch(/^add.yaml:6: .*is in no column.*then delete its doubt: line.\n_part.yaml:2: .*goes by order/);
});

test.each([
  ['--save-flow flow.yaml', '--data needs --expect'],
  ['--expect checks.yaml --save-flow rows.csv', 'would replace rows.csv'],
  ['--expect checks.yaml --save-flow flow.yaml --out .', 'result.json exists, and is not'],
])('run --data %s is refused before anything starts', async (options, message) => {
  const checks = 'steps: [expect: { file: book, contains: "${note}" }]';
  const cwd = project({ 'rows.csv': 'note\nHello\n', 'checks.yaml': checks, 'result.json': 'mine' });
  const args = ['run', 'Note ${note}', '--data', 'rows.csv', ...options.split(' ')];
  const ran = await deskhand(args, { cwd, env: { ANTHROPIC_API_KEY: 'unused' } });
  expect(ran).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
});
