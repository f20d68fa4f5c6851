import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, describe, expect, test } from 'vitest';
import { startModelServer } from '../providers/index.ts';
import { deskhand } from '../support/cli.ts';
import { fixture } from '../support/files.ts';
import { openReport } from '../trace/browser.ts';
import { project, resultsIn } from './project.ts';

const python = '/usr/bin/python3';
const run = (cwd: string, args: string[] = [], env = {}) =>
  deskhand(['test', '.', '--out', 'out', '--port', '0', ...args], { cwd, env });
const read = (...path: string[]) => readFileSync(join(...path), 'utf8');

describe('a folder of flows on real apps', () => {
  let cwd: string;
  let ran: Awaited<ReturnType<typeof run>>;
  const files = {
    'data/deep/stamp': '#!/bin/sh\nprintf %s "$1" > ~/files/stamp.txt\n',
    '_login.yaml': `vars: { user: nobody }
secrets: [PASSWORD]
steps:
  - fill: { label: Supplier, value: "\${user}" }
  - fill: { label: Password, value: "x\${PASSWORD}" }
  - read: { label: Supplier, as: entered }`,
    'a-form.yaml': `vars: { supplier: Acme }
files: { ~/data: ./data }
keep: [~/**/*.txt]
before:
  - open: [${python}, ${fixture('form-gtk.py')}, 3]
  - use: { flow: _login.yaml, vars: { user: "\${supplier}" } }
steps:
  - click: { role: button, name: Not now, optional: true, timeoutMs: 100 }
  - check: { role: checkbox, name: Active }
  - expect: { role: checkbox, name: Active, checked: true }
  - uncheck: Active
  - select: { label: Country, option: Japan }
  - hover: Save As
  - click: { role: button, name: Save, window: Supplier form }
  - expect: { text: "Saved 007|8|false|Japan" }
  - expect: { role: button, name: Delete, enabled: false }
  - expect: { snapshot: '- button "Save"' }
  - scroll: { text: Save As, dy: 60 }
  - expect: Far away
  - close: Supplier form
  - expect: { window: Supplier form, visible: false }
after:
  - run: [~/data/deep/stamp, "\${entered} $\${kept}"]`,
    'b-editor.yaml': `keep: [~/note.txt]
steps:
  - expect: { file: ~/files/stamp.txt, exists: false }
  - run: [touch, note.txt]
  - open: [mousepad, ~/note.txt]
  - open: [galculator]
  - click: { role: button, name: 7, count: 2 }
  - read: { role: textbox, window: galculator, as: shown }
  - close: galculator
  - activate: Mousepad
  - type: "Zoë \${shown}\\n"
  - menu: [File, Save]
  - expect: { file: ~/note.txt, equals: "Zoë 77\\n" }
  - expect: { command: [wc, -l, note.txt], contains: 1 note }`,
  };
  beforeAll(async () => {
    cwd = project(files);
    ran = await run(cwd, ['--var', 'supplier=007'], { PASSWORD: 'hunter2' });
  });

  test('passes on one desktop, with a fresh home for each flow', () => {
    expect(`${ran.stdout}\n${ran.stderr}`).toMatch(/^passed +a-form .*\npassed +b-editor .*\n2 passed in /);
    expect([ran.exitCode, ran.stderr.match(/Watch: /g)?.length]).toEqual([0, 1]);
  });

  test('hands what a fragment reads to later steps, and to the results', () => {
    expect(read(cwd, 'out/001-a-form/kept/files/stamp.txt')).toBe('007 ${kept}');
    expect(resultsIn(cwd).flows[0]?.steps[4]?.read).toEqual({ name: 'entered', value: '007', source: 'tree' });
  });

  test('keeps the file that one app saved of what another showed', () => {
    expect(read(cwd, 'out/002-b-editor/kept/note.txt')).toBe('Zoë 77\n');
  });

  test('writes its secret nowhere', () => {
    expect(read(cwd, 'out/results.json') + ran.stderr).not.toContain('hunter2');
  });
});

test('a crash and a failed check are in every report, and after and keep still happen', async () => {
  const cwd = project({
    'noisy.sh': `#!/bin/sh\nprintf '\\033[31m<b>&]]>\\001\\377\\n'\nexec ${python} ${fixture('form-qt.py')}\n`,
    'a.yaml': `name: Crash <script> & "more"
files: { ~/: noisy.sh }
keep: [~/*.log]
steps:
  - open: [~/noisy.sh]
  - menu: [Tools, Crash]
  - click: Save
after:
  - run: [touch, after.log]`,
    'b.yaml': `steps:\n  - open: [${python}, ${fixture('form-gtk.py')}, 3]\n  - expect: { text: Saved, timeoutMs: 200 }\n  - key: a`,
  });
  const { stdout, exitCode } = await run(cwd, ['--junit', 'ci/j.xml', '--workers', '2']);
  expect(stdout).toMatch(/app_crashed: .*SIGABRT/);
  expect(stdout).toMatch(/b\.yaml:3: expect.*\n +expect_failed/);
  expect(stdout).not.toContain('\x1b');
  expect(exitCode).toBe(1);
  expect(existsSync(join(cwd, 'out/001-a/kept/after.log'))).toBe(true);
  const parse =
    'import sys, xml.etree.ElementTree as E; c = E.parse(sys.argv[1]).find(".//testcase"); print(c.get("name"), c[0].get("type"), c[1].text)';
  const junit = await execa(python, ['-c', parse, join(cwd, 'ci/j.xml')]);
  expect(junit.stdout).toMatch(/^Crash <script> & "more" app_crashed .*ended by SIGABRT.*<b>&]]>.*about to crash/s);
  const { page } = await openReport(join(cwd, 'out'));
  expect(await page.innerText('main')).toMatch(
    /2 failed.*Crash <script>.*ended by SIGABRT.*about to crash.*button "Save As"/s,
  );
  await page.locator('img').last().scrollIntoViewIfNeeded();
  await expect
    .poll(() =>
      page
        .locator('img')
        .last()
        .evaluate((image: HTMLImageElement) => image.naturalWidth),
    )
    .toBe(1280);
  if (process.env.SHOT) await page.screenshot({ path: process.env.SHOT, fullPage: true });
});

test('baselines are written on request, and then compared', { tags: ['wide'] }, async () => {
  const flow = (value: string, timeoutMs: number) => `steps:
  - open: [${python}, ${fixture('form-gtk.py')}, 3]
  - fill: { label: Supplier, value: ${value} }
  - click: Active
  - expect: { snapshot: form.aria.yaml, role: checkbox }
  - expect: { screenshot: masked.png, window: Supplier form, mask: [{ label: Supplier }], maxDiffPixels: 20 }
  - expect: { screenshot: field.png, label: Supplier, timeoutMs: ${timeoutMs} }`;
  const cwd = project({ 'a.yaml': flow('one', 30_000) });
  expect(await run(cwd, ['--update-snapshots'])).toMatchObject({ exitCode: 0 });
  expect(read(cwd, 'form.aria.yaml')).toMatch(/checkbox "Active".*\[checked\]/);
  writeFileSync(join(cwd, 'a.yaml'), flow('another', 4000));
  await run(cwd);
  expect(resultsIn(cwd).flows[0]?.failures).toMatchObject([
    { line: 7, code: 'expect_failed', pictures: ['001-a/field-actual.png', '001-a/field-diff.png'] },
  ]);
});

test('an agent step goes to the model, and the flow carries on', async () => {
  await using model = await startModelServer('anthropic', [
    { calls: [{ type: 'type', text: 'Acme' }] },
    { text: 'Done' },
  ]);
  const cwd = project({
    'a.yaml': `steps:
  - open: [${python}, ${fixture('form-gtk.py')}, 3]
  - click: { label: Supplier }
  - agent: Enter the supplier
  - expect: { label: Supplier, value: Acme }`,
  });
  expect(await run(cwd, [], model.env)).toMatchObject({ exitCode: 0 });
  expect(existsSync(join(cwd, 'out', resultsIn(cwd).flows[0]?.steps[2]?.run ?? 'none'))).toBe(true);
});

test('a flow runs in German, on Berlin time', async () => {
  const cwd = project({
    'a.yaml': `steps:
  - open: [mousepad]
  - menu: [Datei, Neues Fenster]
  - expect: { window: Unbenannt 2 }
  - expect: { command: [date, -d, '@0', +%H], contains: 01 }`,
  });
  const { stdout } = await run(cwd, ['--locale', 'de_DE', '--timezone', 'Europe/Berlin']);
  expect(stdout).toContain('1 passed in');
});

test('one bad flow stops all before anything starts', async () => {
  const cwd = project({ 'a.yaml': 'steps: [{ key: a }]', 'b.yaml': 'steps:\n  - tpye: a', 'c.yaml': 'step: []' });
  const { exitCode, stderr } = await run(cwd);
  expect(exitCode).toBe(2);
  expect(stderr).toMatch(/^b.yaml:2: Unknown key "tpye". Did you mean "type"\?\n.*c.yaml:1: Unknown key "step"/s);
  expect(existsSync(join(cwd, 'out'))).toBe(false);
});

test('Ctrl-C leaves whole reports', async () => {
  const cwd = project({ 'a.yaml': 'keep: [~/x]\nsteps:\n  - run: [touch, x]\n  - run: [sleep, 50]' });
  const child = run(cwd, ['--repeat', '2']);
  child.stderr?.on('data', (chunk) => String(chunk).includes('touch') && child.kill('SIGINT'));
  expect(await child).toMatchObject({ exitCode: 130, stdout: expect.stringContaining('1 interrupted, 1 not run') });
  expect(resultsIn(cwd)).toMatchObject({
    status: 'cancelled',
    flows: [{ kept: ['001-a/kept/x'] }, { status: 'skipped' }],
  });
  expect(read(cwd, 'out/junit.xml')).toMatch(/errors="1".*skipped="1".*<\/testsuites>/s);
});

test('kill -9 loses no finished flow, and JUnit does not look like a pass', async () => {
  const cwd = project({
    'a.yaml': 'steps: [run: [id]]',
    'b.yaml': 'steps: [{ run: [sleep, 600], timeoutMs: 600000 }]',
  });
  const child = run(cwd);
  child.stdout?.on('data', (chunk) => String(chunk).includes('passed') && child.kill('SIGKILL'));
  expect(await child).toMatchObject({ signal: 'SIGKILL' });
  expect(resultsIn(cwd)).toMatchObject({ status: 'cancelled', flows: [{ status: 'done' }, { status: 'skipped' }] });
  expect(read(cwd, 'out/junit.xml')).toMatch(/tests="3" failures="0" errors="1".*<error message="The run was stopped/s);
});

test('open waits for a window as long as timeoutMs says', async () => {
  const cwd = project({ 'a.yaml': 'steps: [{ open: [sleep, 600], timeoutMs: 200 }]' });
  expect((await run(cwd)).stdout).toContain('timeout: sleep showed no window in 0.2 s');
});

test('a file check shows no secret, a kept folder has its dotfiles, and a guard says that it waits', async () => {
  const cwd = project({
    'a.yaml': `secrets: [TOKEN]
files: { ~/app/.env: ./saved }
keep: [~/app]
steps: [expect: { file: ~/app/.env, contains: other, timeoutMs: 1 }]`,
    saved: `${'x'.repeat(280)} Quince-Walrus-1959-and-more`,
    'b.yaml': `steps: [open: [${python}, ${fixture('form-gtk.py')}, 3], click: Save As]`,
  });
  const flags = ['--confirm', 'save', '--approval-timeout', '100ms'];
  const { stdout, stderr } = await run(cwd, flags, { TOKEN: 'Quince-Walrus-1959-and-more' });
  expect(stdout).toContain('x ${TOKEN}"');
  expect(read(cwd, 'out/results.json') + stdout).not.toContain('Quince');
  expect(resultsIn(cwd).flows[0]?.kept).toEqual(['001-a/kept/app/.env']);
  expect(stderr).toContain('Waiting for a person: It may use "Save As"');
});

test('~/files is the folder ./files, if there is one', async () => {
  const cwd = project({ 'files/in.txt': 'mine', 'a.yaml': 'steps: [run: [cp, files/in.txt, files/out.txt]]' });
  expect(await run(cwd)).toMatchObject({ exitCode: 0 });
  expect(read(cwd, 'files/out.txt')).toBe('mine');
});

test('a flow in a folder is skipped where it cannot run, but one that is named fails, and so does a run of none', {
  tags: ['wide'],
}, async () => {
  const cwd = project({
    'a.yaml': 'steps: [run: [id]]',
    'more/b.yaml': 'needs: { the app: [no-such-app] }\nsteps: [open: [no-such-app]]',
    'more/c.yaml': 'steps: [agent: Do it]',
  });
  const { stdout, exitCode } = await run(cwd);
  expect([exitCode, stdout]).toEqual([
    0,
    expect.stringMatching(/It needs the app\..*model's key.*1 passed, 2 skipped/s),
  ]);
  expect(read(cwd, 'out/junit.xml')).toMatch(/errors="0".*skipped="2".*<skipped message="It needs the app."/s);
  const exitOf = async (path: string) => (await deskhand(['test', path, '--port=0'], { cwd })).exitCode;
  expect(await Promise.all(['more/b.yaml', 'more/c.yaml', 'more'].map(exitOf))).toEqual([1, 2, 2]);
});
