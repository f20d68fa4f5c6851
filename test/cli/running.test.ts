// The commands that use a desktop that is already running.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { project, resultsIn } from '../flow/project.ts';
import { deskhand, type Served, startServe, tokens } from '../support/cli.ts';
import { fixture, jsonLines, tempFolder } from '../support/files.ts';
import { forms } from '../support/forms.ts';

let served: Served;
beforeAll(async () => {
  served = await startServe();
});
afterAll(() => served.stop());

const use = (args: string[], cwd = tempFolder()) =>
  deskhand(args, { cwd, env: { DESKHAND_URL: served.url, DESKHAND_TOKEN: tokens.driver } });
const hand = (holder: string) => served.console.json('PUT', '/v1/control', { holder });

test('act, snapshot and screenshot', async () => {
  const open = JSON.stringify({ type: 'open', command: ['mousepad'] });
  const acted = await use(['act', open, '[{"type":"type","text":"Zoë was here"}]']);
  expect(JSON.parse(acted.stdout)).toMatchObject({ ok: true, results: [{ status: 'ok' }, { status: 'ok' }] });
  expect((await use(['snapshot'])).stdout).toMatch(/textbox.*Zoë was here/);
  const cwd = tempFolder();
  await use(['screenshot', 'a.png'], cwd);
  expect(await sharp(readFileSync(join(cwd, 'a.png'))).metadata()).toMatchObject({ width: 1280, height: 800 });
  expect(await use(['act', '{"type":"key","keys":"nokey"}'])).toMatchObject({ exitCode: 1 });
  expect(await use(['act', '{type:click}'])).toMatchObject({ exitCode: 2 });
  expect(await deskhand(['snapshot'])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('--url') });
});

test('act runs steps, whose errors offer targets that work, and snapshot shows one window', {
  tags: ['wide'],
}, async () => {
  const act = (...args: string[]) => use(['act', ...args]);
  await served.driver.send('POST', '/v1/reset');
  const filled = await act(
    'open: [mousepad]',
    JSON.stringify({ open: forms.gtk3 }),
    '[read: { label: Country, as: land }, fill: { label: Supplier, value: "${land} ${kind}" }]',
    '--var=kind=Ltd',
  );
  expect(filled).toMatchObject({ exitCode: 0, stdout: 'land = "France"' });
  // The keys of a later call still reach the field, and a word that may be an action's name is never typed.
  expect(await act('{"type":"Double-click"}')).toMatchObject({ exitCode: 2 });
  const missed = await act(
    '{"type":{"text":"."}}',
    'click: { role: link, name: save, window: Suplier }',
    '--step-timeout=300ms',
  );
  expect(missed).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/argument 2:1: .*not_found.* 300 ms/s) });
  const offered = /Did you mean: (.*)/.exec(missed.stderr)?.[1];
  expect(offered).toBe('{ role: button, name: Save, window: Supplier form }');
  const saved = await act(
    `click: ${offered}`,
    'read: { text: Saved, as: status }',
    'select: { label: Country, option: Japn, timeoutMs: 1500 }',
  );
  expect(saved.stdout).toBe('status = "Saved France Ltd.|0|false|France"');
  expect(saved.stderr).toContain('Did you mean: option: Japan\n');

  const { stdout: tree } = await use(['snapshot', '--window', 'Supplier', '--boxes']);
  expect(tree.match(/^- window/gm)).toHaveLength(1);
  expect(tree).toMatch(/button "Save" \[ref=\w+\] \[box=\d+,\d+,\d+,\d+\]/);
  const unknown = await served.driver.send('GET', '/v1/snapshot?window=Ledger&boxes');
  expect([unknown.status, await unknown.text()]).toEqual([404, expect.stringMatching(/Windows: .*Supplier form/)]);
  const menu = await act(
    'key: Escape',
    'close: Supplier form',
    'menu: { path: [File, Save copy as], timeoutMs: 1500 }',
  );
  expect(menu.stderr).toContain('Did you mean: menu: [File, Save As]\n');
  await served.driver.send('POST', '/v1/reset');
});

test('flows share the desktop unless --reset is given', async () => {
  const cwd = project({
    'a.yaml': 'steps: [{ run: [touch, mark] }]',
    'b.yaml': 'steps: [{ expect: { file: ~/mark, exists: true, timeoutMs: 0 } }]',
  });
  expect((await use(['test', '.', '--out', 'out'], cwd)).stdout).toContain('2 passed');
  expect((await use(['test', '.', '--out', 'out', '--reset'], cwd)).stdout).toContain('1 passed, 1 failed');
  expect(await use(['test', '.', '--workers', '2'], cwd)).toMatchObject({ exitCode: 2 });
});

test('ask waits for a hand-back, and a takeover pauses a step for longer than its time', async () => {
  const log = tempFolder();
  const cwd = project({
    'a.yaml': `steps:
  - open: [/usr/bin/python3, ${fixture('probe-gtk.py')}, ${log}]
  - ask: Enter the code
  - expect: { file: ~/go, exists: true, timeoutMs: 2000 }
  - drag: { from: { at: [300, 300] }, to: { at: [400, 320] } }
  - type: after`,
  });
  const child = use(['test', '.', '--out', 'out'], cwd);
  const asked = Promise.withResolvers<void>();
  child.stderr?.on('data', (chunk) => String(chunk).includes('ask: ') && asked.resolve());
  await expect
    .poll(async () => JSON.stringify(await served.console.json('GET', '/v1/approvals')))
    .toContain('Enter the code');
  await hand('human');
  await hand('agent');
  await asked.promise;
  await hand('human');
  const [takenAt, events] = [performance.now(), jsonLines(join(log, 'events.jsonl')).length];
  for (const args of [['snapshot'], ['act', 'key: a']]) expect(await use(args)).toMatchObject({ exitCode: 3 });
  await vi.waitUntil(() => performance.now() - takenAt > 2500, 10_000);
  await served.console.send('PUT', '/v1/files/go', 'x');
  expect(jsonLines(join(log, 'events.jsonl'))).toHaveLength(events);
  await hand('agent');
  expect(await child).toMatchObject({ exitCode: 0 });
  expect(readFileSync(join(log, 'text.txt'), 'utf8')).toBe('after');
});

test('an ask that nobody answers blocks the flow', async () => {
  const cwd = project({ 'a.yaml': 'steps: [{ ask: Anyone?, timeoutMs: 50 }]' });
  expect(await use(['test', '.', '--out', 'out'], cwd)).toMatchObject({ exitCode: 3 });
  expect(resultsIn(cwd).flows[0]?.failures).toMatchObject([{ code: 'blocked' }]);
});
