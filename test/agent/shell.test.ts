// --shell, with a real bash beside a real desktop.
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { sleep } from '../../base/poll.ts';
import { LocalComputer } from '../../desktop/local.ts';
import { readIfThere, tempFolder } from '../support/files.ts';
import { isRunning } from '../support/probe.ts';
import { answers, bash, calling, editing, runOutAfter } from './programs.ts';
import { done, type Move, runScript } from './scripted.ts';

let computer: LocalComputer;
let home: string;
const run = async (...moves: Move[]) =>
  answers((await runScript(computer, 'anthropic', [...moves, done], { shell: true })).seen);

beforeAll(async () => {
  computer = await LocalComputer.launch();
  ({ home } = computer.machine.session.info);
});
afterAll(() => computer?.close());

test('it is off by default', async () => {
  const { seen } = await runScript(computer, 'openai', [done]);
  expect(seen[0]?.functions).toContain('give_up');
  expect(seen[0]?.functions.join()).not.toMatch(/bash|edit_tool|exec_py/);
});

test.each(['anthropic', 'openai', 'gemini'] as const)('%s edits a file and runs commands', async (vendor) => {
  const path = `~/${vendor}/a.txt`;
  const moves = [
    editing({ command: 'create', path, file_text: 'Zoë\n' }),
    bash(`cd ${vendor}; word='it'\\''s'`),
    editing({ command: 'str_replace', path, old_str: 'ë', new_str: 'e $&' }),
    bash('cat a.txt; echo $word >/dev/stderr'),
    done,
  ];
  const { seen } = await runScript(computer, vendor, moves, { shell: true });
  expect(answers(seen).at(-1)).toBe("Zoe $&\nit's");
  expect(readFileSync(join(home, vendor, 'a.txt'), 'utf8')).toBe('Zoe $&\n');
});

test('no command hangs the shell, and jobs end with the run', async () => {
  const told = await run(
    bash('kept=1; cat; read line; echo "read $?"'),
    bash('echo "open'),
    bash('if true; then true & fi; wait; sleep 600 & echo $!'),
    bash('printf half; (exit 3)'),
    bash('set -v; exec >/dev/null; echo hidden'),
    bash('set +v; echo $kept'),
    bash('exit 4'),
    bash('echo "[$kept]"; kept=2'),
    calling('bash', { restart: true }),
    bash('echo "[$kept]"'),
    bash('yes'),
    bash('setsid sleep 600 & echo $!'),
  );
  expect(told).toEqual([
    'read 1',
    expect.stringMatching(/unexpected EOF.*Exit code 2/s),
    expect.stringMatching(/^\d+$/),
    expect.stringMatching(/half\n\nExit code 3\.$/),
    expect.not.stringContaining('hidden'),
    expect.stringMatching(/(^|\n)1$/),
    expect.stringContaining('exited with code 4'),
    '[]',
    'The shell was restarted.',
    '[]',
    expect.stringMatching(/left out here.*stopped after printing/s),
    expect.stringMatching(/^\d+$/),
  ]);
  expect([told[2], told[11]].map(Number).filter(isRunning)).toEqual([]);
});

test('a command that takes too long is ended', async () => {
  const [[told = '']] = await Promise.all([run(bash('echo $$; sleep 600')), runOutAfter(/\d/)]);
  expect(told).toContain('stopped after 120 s');
  expect(isRunning(Number(/\d+/.exec(told)?.[0]))).toBe(false);
});

test('during a takeover no job writes, and the wait is off the clock', async () => {
  const folder = tempFolder();
  const files = ['own', 'job', 'daemon', 'bare'].map((name) => join(folder, name));
  const sizes = () => files.map((file) => readIfThere(file)?.length ?? 0);
  writeFileSync(join(folder, 'write'), 'until [ -e stop ]; do echo >> "$1"; sleep 0.01; done');
  const running = run(
    bash(`cd ${folder}; sh write job & (setsid sh write daemon &); env -i setsid sh write bare &`),
    bash('sh write own; echo finished'),
  );
  await vi.waitUntil(() => sizes().every(Boolean), 30_000);
  using waiting = vi.spyOn(computer, 'untilHandedBack');
  await computer.control.take();
  const frozen = sizes();
  await expect.poll(() => waiting).toHaveBeenCalled();
  // The clock jumps past the command's limit. It stays ahead, as the desktop could not bear its going back.
  const now = performance.now.bind(performance);
  vi.spyOn(performance, 'now').mockImplementation(() => now() + 200_000);
  await sleep(300); // That nothing happens takes time to show.
  expect(sizes()).toEqual(frozen);
  await computer.control.handBack();
  await vi.waitUntil(() => files.every((file, index) => statSync(file).size > (frozen[index] ?? 0)), 30_000);
  writeFileSync(join(folder, 'stop'), '');
  expect((await running)[1]).toBe('finished');
});

test('a command planned before a takeover does not run after it', async () => {
  const folder = tempFolder();
  const calls = [
    { type: 'function' as const, name: 'ask_person', input: { reason: 'May I?' } },
    { type: 'function' as const, name: 'bash', input: { command: `touch ${folder}/ran` } },
  ];
  computer.approvals.once('asked', () => void computer.control.take().then(() => computer.control.handBack('Do not.')));
  const { seen } = await runScript(computer, 'anthropic', [{ calls }, done], { shell: true });
  expect([seen[1]?.results[1]?.status, readIfThere(join(folder, 'ran'))]).toEqual(['failed', undefined]);
});
