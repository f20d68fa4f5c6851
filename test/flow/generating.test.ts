// `plan` and `generate` on a real app, with a scripted model.
// @module-tag wide
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, replies } from '../agent/calls.ts';
import { startModelServer } from '../providers/index.ts';
import { deskhand } from '../support/cli.ts';
import { fixture } from '../support/files.ts';
import { project } from './project.ts';

const type = (text: string) => ({ type: 'type' as const, text });
const key = (keys: string) => ({ type: 'key' as const, keys });
const check = (result: number, text: string) => call('expect', { result, check: `{ ${text}, timeoutMs: 1000 }` });
const [begin, done] = [call('begin_steps', {}), { text: 'Done.' }];
const save = [key('Tab'), key('Tab'), key('Tab'), key('space')];
const scenario = (title: string, ...expectedResults: string[]) => ({
  title,
  startingState: ['The code is A7.'],
  steps: ['Press Save.'],
  expectedResults,
});

test('a plan becomes a proven flow, a likely bug and an unproven scenario, and nothing is done twice', async () => {
  const cwd = project({ 'seed/log': 'seed\n', 'files/log': 'mine' });
  const read = (name: string) => readFileSync(join(cwd, name), 'utf8');
  const scenarios = [
    scenario('Book', 'Receipt shows "R-A7".', 'The log has one entry.'),
    scenario('Wrong', 'Receipt shows "R-7".'),
    scenario('Idle', 'There is a receipt.'),
  ];
  const log = 'seed\n{"code": "A7", "amount": "", "password": ""}\n';
  await using model = await startModelServer('anthropic', [
    { text: JSON.stringify({ notes: [], scenarios }) },
    replies(type('A7'), begin, ...save, check(1, 'label: Receipt, value: R-A7')),
    done,
    replies(check(2, 'command: [id]')),
    replies(check(2, `file: ~/files/log, equals: ${JSON.stringify(log)}`)),
    done,
    replies(type('A7'), begin, ...save, check(1, 'label: Receipt, value: R-7')),
    replies(check(1, 'label: Receipt, value: R-A7')),
    done,
    replies(call('report_bug', { result: 1, seen: 'It shows R-A7.' })),
    replies(begin, type('A7'), check(1, 'label: Receipt')),
    done,
  ]);
  const start = (...args: string[]) => deskhand([...args, '--port', '0'], { cwd, env: model.env });
  const open = `/usr/bin/python3 -B ${fixture('entry-gtk.py')} files/log`;
  const plan = ['plan', 'Booking', '--open', open, '--files', 'seed', '--out', 'plan.md'];
  expect(await start(...plan)).toMatchObject({ exitCode: 0, stdout: 'plan.md: 3 scenarios' });
  expect(await start(...plan)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('exists already') });

  const generate = ['generate', 'plan.md', '--out', 'flows'];
  const first = start(...generate);
  for await (const line of first.iterable({ from: 'stderr' }))
    if (String(line).includes('Replay 1')) first.kill('SIGINT');
  expect([(await first).exitCode, existsSync(join(cwd, 'flows/book.yaml'))], (await first).stderr as string).toEqual([
    130,
    false,
  ]);

  const { stdout, exitCode } = await start(...generate);
  expect(stdout).toMatch(/^proven +Book.*^likely bug +Wrong.*It shows R-A7.*^not proven +Idle.*also hold when/ms);
  const flow = read('flows/book.yaml');
  expect(flow).toMatch(
    /: ..\/seed .*before:.*A7.*steps:.*# Expected 1: Receipt.*\n {2}- expect: { label: Receipt, value: R-A7/s,
  );
  const kept = ['wrong.yaml', 'idle.yaml', 'deskhand-runs/idle/1/idle.yaml'].map((name) =>
    existsSync(join(cwd, 'flows', name)),
  );
  expect([exitCode, kept, read('files/log'), model.violations]).toEqual([1, [false, false, true], 'mine', []]);
  expect(model.requests[3]?.seen?.text).toContain('Expected result 2');
  expect(model.requests[4]?.seen?.results[0]?.text).toContain('You may run no command');

  writeFileSync(join(cwd, 'plan.md'), read('plan.md').replace('R-A7', 'R-B8'));
  const again = await start(...generate, '--total-timeout', '1ms');
  expect(again.stdout).toMatch(/1 outdated, 2 blocked/);
  expect([read('flows/book.yaml'), model.requests.length]).toEqual([flow, 12]);
}, 240_000);
