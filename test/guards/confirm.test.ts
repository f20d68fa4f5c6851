import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { connect, type Desktop, type Locator, launch, runTask, expect as see } from '../../index.ts';
import { traceIn } from '../agent/scripted.ts';
import { startModelServer } from '../providers/index.ts';
import { deskhand, type Served, startServe, tokens } from '../support/cli.ts';
import { fixture, tempFolder } from '../support/files.ts';
import { forms, noTreeApp } from '../support/forms.ts';

const names = '^save$|^send$|crash|book later';
let served: Served;
let desktop: Desktop;

beforeAll(async () => {
  served = await startServe(['--confirm', names]);
  desktop = await connect(served.url, { token: tokens.driver, timeout: 30_000 });
});
afterAll(() => served.stop());
beforeEach(() => desktop.reset());

const act = (...actions: unknown[]) => served.driver.json('POST', '/v1/actions', { actions });
const status = () => desktop.getByText(/^(Ready|Saved.*)$/);
const save = () => desktop.getByRole('button', { name: 'Save', exact: true });

async function middleOf(locator: Locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + (width >> 1), y: y + (height >> 1) };
}

async function answer(decision: string, note?: string) {
  const asked = await vi.waitUntil(async () => (await served.driver.json('GET', '/v1/approvals')).approvals[0], 30_000);
  await served.console.json('POST', `/v1/approvals/${asked.id}`, { decision, note });
  return asked;
}

/** Sends actions that must be stopped, and says no. */
async function denied(...actions: unknown[]) {
  const [{ results }, { reason }] = await Promise.all([act(...actions), answer('denied')]);
  expect(results.find(({ error }: { error?: unknown }) => error).error.code).toBe('blocked');
  return reason;
}

test('every way of working a named button waits for a person, and other input does not', async () => {
  await desktop.open(forms.gtk3);
  await desktop.getByLabel('Supplier').fill('Acme Ltd');
  await desktop.getByRole('button', { name: 'Save As' }).click();
  await desktop.keyboard.press('shift+Tab');
  const at = await middleOf(save());
  const ways = [
    [{ type: 'key', keys: 'space' }],
    [{ type: 'key_down', keys: 'Enter' }],
    [{ type: 'type', text: 'a b' }],
    [{ type: 'click', ...at }],
    [{ type: 'move', ...at }, { type: 'mouse_down' }],
    [{ type: 'drag', path: [at, at] }],
    [
      { type: 'key', keys: 'shift+Tab' },
      { type: 'type', text: '\t ' },
    ],
    [{ type: 'key', keys: 'alt+s' }],
  ];
  for (const actions of ways) expect(await denied(...actions)).toContain('"Save"');
  expect(await status().textContent()).toBe('Ready');

  const [, asked] = await Promise.all([act({ type: 'mouse_down', ...at }, { type: 'mouse_up' }), answer('approved')]);
  expect(asked.typed).toEqual([{ text: 'Acme Ltd', source: 'task' }]);
  await see(status()).toHaveText(/^Saved Acme Ltd/);
});

test('so do Enter in a form, an item of a menu, and a button that only OCR can read', async () => {
  await desktop.open(forms.qt);
  expect(await denied({ type: 'type', text: 'Acme\n' })).toContain('"Save"');
  await desktop.menu(['Tools']);
  expect(
    await denied({ type: 'click', ...(await middleOf(desktop.getByRole('menuitem', { name: 'Crash' }))) }),
  ).toContain('"Crash"');
  await desktop.reset();
  await desktop.open(noTreeApp);
  expect(await denied({ type: 'click', ...(await middleOf(desktop.getByText('Book later'))) })).toContain(
    '"Book later"',
  );
  await see(desktop.getByText('Nothing booked')).toBeVisible();
});

test('keys are judged where the keys before them have put the focus', async () => {
  await desktop.open([...forms.chromium.slice(0, -1), `--app=file://${fixture('message.html')}`]);
  const [message, more] = [desktop.getByLabel('Message'), desktop.getByRole('button', { name: 'More' })];
  const ways: [string, ...unknown[]][] = [
    ['"Send"', { type: 'type', text: 'Hello\t\n' }],
    ['"Send"', { type: 'type', text: 'Hello\t ' }],
    ['"Send"', { type: 'key', keys: 'Tab+Enter' }],
    ['held down', { type: 'key_down', keys: 'space' }, { type: 'type', text: '\t' }, { type: 'key_up', keys: 'space' }],
    ['"Send"', { type: 'key', keys: 'Tab' }, { type: 'scroll', dy: 0, hold: ['Enter'] }],
    ['"Crash"', { type: 'key', keys: 'Tab', repeat: 2 }, { type: 'key', keys: 'Enter', repeat: 2 }],
    ['"Crash"', { type: 'type', text: '\t\t  ' }],
  ];
  await see(more).toBeVisible();
  for (const [name, ...actions] of ways) {
    await message.fill('');
    expect(await denied(...actions)).toContain(name);
  }
  await see(desktop.getByText('Ready')).toBeVisible();

  await message.fill('');
  const [{ results }] = await Promise.all([act({ type: 'type', text: 'a\r\nb\t\n' }), answer('denied')]);
  expect(results).toMatchObject([{ status: 'failed', sent: 4 }]);
  await message.fill('');
  await Promise.all([act({ type: 'type', text: 'Hello there\t\n' }), answer('approved')]);
  await see(desktop.getByText('Sent Hello there')).toBeVisible();
});

test('a drag from a menu to its item asks, though the item is not there when it starts', async () => {
  await desktop.open(forms.qt);
  const tools = await middleOf(desktop.getByRole('menuitem', { name: 'Tools' }));
  await desktop.menu(['Tools']);
  const item = await middleOf(desktop.getByRole('menuitem', { name: 'Crash' }));
  await act({ type: 'key', keys: 'Escape', repeat: 2 });
  expect(await denied({ type: 'drag', path: [tools, item] })).toContain('"Crash"');
  expect(await desktop.apps()).toMatchObject([{ running: true }]);
});

test('--shell is refused wherever --confirm is in force', async () => {
  await using model = await startModelServer('anthropic', []);
  const [folder, refusal] = [tempFolder(), '--shell cannot go with --confirm'];
  const flow = join(folder, 'save.yaml');
  writeFileSync(flow, 'steps:\n  - agent: Save it\n');
  const [own, theirs] = [
    ['--confirm', 'pay'],
    ['--url', served.url],
  ];
  for (const args of [
    ['serve', '--port', '0', ...own],
    ['run', 'Pay', ...own],
    ['run', 'Pay', ...theirs],
    ['test', flow, ...own],
    ['test', flow, ...theirs],
  ]) {
    const env = { ...model.env, DESKHAND_TOKEN: tokens.driver };
    expect(await deskhand([...args, '--shell', '--unsandboxed'], { env })).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(refusal),
    });
  }
  const options = { shell: true, unsandboxed: true, model: 'any', baseUrl: served.url, out: folder };
  await expect(runTask(desktop, 'Pay', options)).rejects.toThrow(refusal);
  expect(model.requests).toEqual([]);
});

test("a model's run ends blocked with the decision in its trace, and so does a flow", async () => {
  await desktop.open(forms.gtk3);
  const calls = [
    { type: 'type' as const, text: '555-0100' },
    { type: 'click' as const, ...(await middleOf(save())) },
  ];
  await using model = await startModelServer('anthropic', [{ calls }]);
  const [out, env] = [tempFolder(), { ...model.env, DESKHAND_URL: served.url, DESKHAND_TOKEN: tokens.driver }];
  const [run, asked] = await Promise.all([
    deskhand(['run', 'Add Acme', '--confirm', names, '--out', out], { env }),
    answer('denied'),
  ]);
  expect([run.exitCode, asked.typed]).toEqual([3, [{ text: '555-0100', source: 'unknown' }]]);
  expect(traceIn(out).all('approval')).toMatchObject([
    { decision: 'denied', reason: expect.stringContaining('"Save"') },
  ]);

  writeFileSync(join(out, 'save.yaml'), 'steps:\n  - click: Save\n');
  const [flow] = await Promise.all([deskhand(['test', join(out, 'save.yaml')], { env }), answer('denied')]);
  expect([flow.exitCode, await status().textContent()]).toEqual([3, 'Ready']);
});

test('a note that comes with a yes reaches the model', async () => {
  await desktop.open(forms.gtk3);
  await using model = await startModelServer('anthropic', [
    { calls: [{ type: 'click', ...(await middleOf(save())) }] },
    { text: 'Done.' },
  ]);
  const env = { ...model.env, DESKHAND_URL: served.url, DESKHAND_TOKEN: tokens.driver };
  await Promise.all([deskhand(['run', 'Save it'], { env }), answer('approved', 'Only this once.')]);
  expect(model.requests[1]?.seen?.text).toContain('Only this once.');
});

test.each([['--confirm', 'pay'], ['--offline'], ['--allow-host', 'example.com'], ['--hold', 'example.com']])(
  '%s is refused where the desktop at --url lacks it',
  async (...flag) => {
    const env = { ANTHROPIC_API_KEY: 'unused', ANTHROPIC_BASE_URL: served.url, DESKHAND_TOKEN: tokens.driver };
    expect(await deskhand(['run', 'Task', '--url', served.url, ...flag], { env })).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(`does not enforce this ${flag[0]}`),
    });
  },
);

test.each([
  [['--offline'], 'run the Docker image with --cap-add NET_ADMIN'],
  [['--confirm', 'pay|'], 'it matches every name'],
  [['--allow-host', 'example.com/path'], 'is not a host'],
  [['--hold', 'POST'], 'is not a request'],
])('%j is refused natively', async (args, message) => {
  expect(await deskhand(['serve', '--port', '0', ...args])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining(message),
  });
});

test('a button that was pressed elsewhere is not let go over a refused item', async () => {
  await desktop.open(forms.qt);
  await act({ type: 'mouse_down', ...(await middleOf(desktop.getByRole('menuitem', { name: 'Tools' }))) });
  const item = await middleOf(desktop.getByRole('menuitem', { name: 'Crash' }));
  expect(await denied({ type: 'move', ...item }, { type: 'mouse_up' })).toContain('"Crash"');
  await act({ type: 'key', keys: 'Escape' });
  expect([await status().textContent(), await desktop.apps()]).toMatchObject(['Ready', [{ running: true }]]);
});

test('a launched desktop, which has no console, asks its caller', async () => {
  const decisions = ['denied', 'approved'] as const;
  let asked = 0;
  await using own = await launch({
    confirm: '^save$',
    alsoAsk: async () => ({ decision: decisions[asked++] ?? 'denied' }),
  });
  await own.open(forms.gtk3);
  const button = own.getByRole('button', { name: 'Save', exact: true });
  await expect(button.click()).rejects.toMatchObject({ code: 'blocked' });
  await see(own.getByText('Ready')).toBeVisible();
  await button.click();
  await see(own.getByText(/^Saved/)).toBeVisible();
});
