// What is saved where Save As starts.
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startModelServer } from '../providers/index.ts';
import { deskhand, startServe } from '../support/cli.ts';
import { readIfThere } from '../support/files.ts';
import { project } from './project.ts';

test('it is in ./files after a run and after its replay, and with the report where there is no such folder', {
  tags: ['wide'],
}, async () => {
  const keys = ['Hello', 'ctrl+s', 'ctrl+a', 'note.txt\n'];
  const calls = keys.map((each) =>
    each.includes('+') ? { type: 'key' as const, keys: each } : { type: 'type' as const, text: each },
  );
  await using model = await startModelServer('anthropic', [
    { calls: calls.slice(0, 2) },
    { calls: calls.slice(2) },
    { text: 'Done' },
  ]);
  const cwd = project({
    'checks.yaml': 'steps: [expect: { file: ~/files/note.txt, equals: Hello, timeoutMs: 30000 }]',
  });
  const args = 'run Note --open mousepad --expect checks.yaml --save-flow note.yaml --port 0';
  expect(await deskhand(args.split(' '), { cwd, env: model.env })).toMatchObject({ exitCode: 0 });
  for (const [gone, saved] of [
    ['files/note.txt', 'files/note.txt'],
    ['files', 'out/001-note/kept/files/note.txt'],
  ] as const) {
    rmSync(join(cwd, gone), { recursive: true });
    expect(await deskhand('test note.yaml --out out --port 0'.split(' '), { cwd })).toMatchObject({ exitCode: 0 });
    expect(readIfThere(join(cwd, saved))).toBe('Hello');
  }
});

test('what an app saves in the home outlasts the desktop, and replaces nothing', async () => {
  const served = await startServe([], { cwd: project({ 'files/a.txt': 'mine' }) });
  await served.driver.send('PUT', '/v1/files/key.pem', 'only for now');
  const command = ['xterm', '-hold', '-e', 'sh', '-c', 'echo saved > $HOME/a.txt'];
  await served.driver.send('POST', '/v1/actions', { actions: [{ type: 'open', command }] });
  await expect.poll(async () => (await served.driver.send('GET', '/v1/files/a.txt')).text()).toBe('saved\n');
  await served.stop();
  const files = join(served.cwd, 'files');
  expect(readdirSync(files).map((name) => [name, readIfThere(join(files, name))])).toEqual([
    ['a-2.txt', 'saved\n'],
    ['a.txt', 'mine'],
  ]);
});
