import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeFlow } from '../../flow/record/write.ts';
import { type Desktop, expect as see, launch } from '../../index.ts';
import type { Action } from '../../protocol/actions.ts';
import { tasks } from '../../scripts/benchmarks/replay/tasks.ts';
import { changes, record, replay } from '../../scripts/benchmarks/replay/trial.ts';
import { ClientInput } from '../../server/mcp/input.ts';
import { News } from '../../server/mcp/news.ts';
import { startModelServer } from '../providers/index.ts';
import type { ScriptedReply } from '../providers/script.ts';
import { deskhand } from '../support/cli.ts';
import { fixture, tempFolder } from '../support/files.ts';
import { forms } from '../support/forms.ts';

test.each([
  ['Save a copy by menu', '- menu: [File, Save As]\n  - fill: { label: Name, window: Save As, value: copy.txt }\n'],
  ['Order in Qt by keyboard', '- fill: { label: Password, value: "${PASSWORD}" }\n'],
])('"%s" is recorded by name, and replays under all five changes at once', { tags: ['wide'] }, async (name, steps) => {
  const folder = tempFolder();
  const recorded = await record(tasks.find((task) => task.name === name) ?? expect.unreachable(), folder);
  expect(recorded.text).toContain(steps);
  expect(recorded.text).not.toMatch(/at: \[|sesame/);
  expect(await replay(recorded, [...changes], folder)).toEqual({ passed: true, rightOutcome: true, wrongClicks: [] });
});

test('an app with no tree is recorded by its captions, and replays when its look has changed', {
  tags: ['wide'],
}, async () => {
  const folder = tempFolder();
  const recorded = await record(tasks.at(-1) ?? expect.unreachable(), folder);
  expect(recorded.text).toMatch(/: \{ label: \w+.*click: \{ text: Book/s);
  expect(await replay(recorded, ['moved window', 'reordered fields', 'theme'], folder)).toMatchObject({
    passed: true,
    rightOutcome: true,
  });
});

function recording(desktop: Desktop) {
  const recorder = new ClientInput(desktop.computer, new News(desktop.computer, 0), async () => undefined);
  const perform = async (action: Action) => {
    expect(await recorder.computerAt(undefined).act({ actions: [action] })).toMatchObject({ ok: true });
  };
  return { recorder, perform };
}

test('a click that puts the caret within a filled field is kept by its place', async () => {
  await using desktop = await launch({ timeout: 30_000 });
  await desktop.open(forms.gtk3);
  await desktop.getByLabel('Supplier').fill('Acme');
  const { recorder, perform } = recording(desktop);
  const { x, y } = await desktop.getByLabel('Supplier').boundingBox();
  await perform({ type: 'click', x: x + 11, y: y + 9 });
  await perform({ type: 'type', text: 'Re: ' });
  expect((await recorder.steps()).slice(-2)).toMatchObject([
    { kind: 'click', args: { at: [11, 9], within: { label: 'Supplier' } } },
    { kind: 'type', args: 'Re: ' },
  ]);
});

test('a message box with no title is recorded, and replays', { tags: ['wide'] }, async () => {
  const folder = tempFolder();
  const [log, path] = [join(folder, 'log'), join(folder, 'flow.yaml')];
  await using desktop = await launch({ timeout: 30_000 });
  const { recorder, perform } = recording(desktop);
  await perform({ type: 'open', command: ['/usr/bin/python3', fixture('awkward-gtk.py'), log] });
  for (const name of ['Delete', 'Yes']) {
    const { x, y } = await desktop.getByRole('button', { name }).boundingBox();
    await perform({ type: 'click', x: x + 9, y: y + 9 });
  }
  await see(desktop.getByRole('dialog')).toHaveCount(0);
  await perform({ type: 'key', keys: 'F5' });
  const { text } = await writeFlow(path, { name: 'Delete', steps: await recorder.steps() });
  expect(text).toContain('name: "Yes", within: { role: dialog } }\n  - expect: { role: dialog, count: 0 }');
  const { stdout } = await deskhand(['test', path, '--port', '0']);
  expect([stdout, readFileSync(log, 'utf8')]).toEqual([
    expect.stringContaining('1 passed'),
    'deleted True\n'.repeat(2),
  ]);
});

describe('the run command', () => {
  const write = (text: string): ScriptedReply => ({
    calls: [
      { type: 'type', text },
      { type: 'key', keys: 'ctrl+s' },
    ],
  });
  const done = { text: 'It is saved.' };

  async function run(script: ScriptedReply[], ...args: string[]) {
    await using model = await startModelServer('anthropic', script);
    const cwd = tempFolder();
    const checks =
      '# What was asked for\n  - expect: { file: ~/files/note.txt, equals: "Pay ${who} 007", timeoutMs: 200 }';
    writeFileSync(join(cwd, 'checks.yaml'), `steps:\n  ${checks}\n  - expect: { role: textbox }\n`);
    const task = [
      'run',
      'Note that we owe ${who}',
      '--port',
      '0',
      '--open',
      'mousepad ~/files/note.txt',
      '--var',
      'who=Acme',
    ];
    const ended = await deskhand([...task, ...args], { cwd, env: model.env });
    expect(model.violations).toEqual([]);
    return { ...ended, cwd, told: model.requests.map(({ seen }) => seen?.text) };
  }

  test('tells the model what a check saw, and saves a flow that replays with other values and no key', async () => {
    const look: ScriptedReply = {
      calls: [{ type: 'screenshot' }, { type: 'wait', seconds: 0.1 }, { type: 'key', keys: 'NoSuchKey' }],
    };
    const { cwd, stdout, told } = await run(
      [write('Pay Acme'), done, look, write(' 007'), done],
      '--expect',
      'checks.yaml',
      '--save-flow',
      'flows/note.yaml',
      '--json',
    );
    expect(told[0]).toContain('Note that we owe Acme');
    expect(told[2]).toMatch(/not done yet.*it held "Pay Acme"/s);
    expect(JSON.parse(String(stdout))).toMatchObject({
      status: 'done',
      verified: true,
      checks: [{ passed: true }, { passed: true }],
    });
    expect(readFileSync(join(cwd, 'flows/note.yaml'), 'utf8')).toBe(`version: 1
name: Note that we owe Acme
vars:
  who: Acme
otherDialogs: stop
before:
  - open: { command: [ mousepad, ~/files/note.txt ], cwd: ~/files }
steps:
  - type: { text: "Pay \${who}", in: { role: textbox, window: Mousepad } }
  - key: { keys: ctrl+s, in: { role: textbox, window: Mousepad }, commits: true }
  - type: { text: " 007", in: { role: textbox, window: Mousepad } }
  - key: { keys: ctrl+s, in: { role: textbox, window: Mousepad } }
  # What was asked for
  - expect: { file: ~/files/note.txt, equals: "Pay \${who} 007", timeoutMs: 200 }
  - expect: { role: textbox }
`);
    rmSync(join(cwd, 'files/note.txt'));
    const again = await deskhand(['test', 'flows/note.yaml', '--port', '0', '--var', 'who=Zoë & Co'], { cwd });
    expect(again.exitCode, String(again.stdout)).toBe(0);
  });

  test('fails after three false claims, prints no answer and saves no flow', async () => {
    const { exitCode, stdout, stderr, cwd } = await run(
      [done, done, done],
      '--expect',
      'checks.yaml',
      '--save-flow',
      'note.yaml',
      '--out',
      'out',
    );
    expect([exitCode, stdout, existsSync(join(cwd, 'note.yaml'))]).toEqual([1, '', false]);
    expect(stderr).toContain('The model said 3 times that it was done');
    expect(JSON.parse(readFileSync(join(cwd, 'out/result.json'), 'utf8'))).toMatchObject({
      status: 'failed',
      verified: false,
      checks: [{ passed: false, message: expect.stringContaining('it did not exist') }, { passed: true }],
    });
  });

  test('says so when nothing was checked', async () => {
    expect(await run([done])).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('nothing was checked') });
  });

  test('refuses checks that act, and a flow that exists, before anything starts', async () => {
    const acting = join(tempFolder(), 'acting.yaml');
    writeFileSync(acting, 'steps:\n  - expect: Saved\n  - click: Save\n');
    expect(await run([], '--expect', acting)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('acting.yaml:3: click is not a check'),
    });
    expect(await run([], '--save-flow', 'checks.yaml')).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('exists already'),
    });
  });
});

test('fields and boxes in pixels that share a caption are recorded by their order', async () => {
  await using desktop = await launch({ timeout: 30_000 });
  const script = `import tkinter as tk
for row in 0, 1:
    tk.Label(text="Supplier").grid(row=row, column=0, padx=9, pady=9)
    tk.Entry().grid(row=row, column=1)
    tk.Checkbutton(text="Urgent").grid(row=row, column=2, padx=20)
tk.mainloop()`;
  await desktop.open(['/usr/bin/python3', '-c', script]);
  const { recorder, perform } = recording(desktop);
  const { x, y } = await desktop.getByLabel('Urgent').last().boundingBox();
  await perform({ type: 'click', x: x + 4, y: y + 5 });
  const field = await desktop.getByLabel('Supplier').first().boundingBox();
  await perform({ type: 'click', x: field.x + 50, y: field.y + 8 });
  await perform({ type: 'type', text: 'Acme' });
  expect((await recorder.steps()).slice(-2)).toMatchObject([
    { kind: 'check', args: { text: 'Urgent', nth: 1 } },
    { kind: 'fill', args: { label: 'Supplier', nth: 0, value: 'Acme' } },
  ]);
});
