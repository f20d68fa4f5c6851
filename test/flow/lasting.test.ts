import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { launch } from '../../index.ts';
import { deskhand } from '../support/cli.ts';
import { fixture, readIfThere, tempFolder } from '../support/files.ts';
import { adds, book, opening } from './book.ts';
import { project, resultsIn } from './project.ts';

const checked = `${adds}  - expect: { text: "Saved \${invoice}", timeoutMs: 1500 }\n`;
/** The row `wait` hangs here once, until the run is stopped. */
const hanging = (steps: string, marker: string) =>
  `  - run: [sh, -c, 'test $0 != wait || test -e $1 || { touch $1; sleep 600; }', "\${invoice}", ${marker}]\n${steps}`;

async function stopAtWait(child: ReturnType<typeof deskhand>, marker: string, signal: NodeJS.Signals) {
  await vi.waitUntil(() => existsSync(marker), 90_000);
  child.kill(signal);
  return await child;
}

test('the last click has its effect before keep, before after, and before a command', async () => {
  const late = (more: string) => `vars: { invoice: a, amount: 1 }\n${opening('late')}${adds}${more}`;
  const saveAs = `keep: [~/*.txt]
steps:
  - open: [mousepad]
  - type: Hello
  - key: ctrl+s
  - fill: { label: Name, value: ~/note.txt }
  - click: { role: button, name: Save }\n`;
  const cwd = project({
    seed: '',
    'a.yaml': saveAs,
    'b.yaml': `${saveAs}  - run: [mv, note.txt, moved.txt]`,
    'c.yaml': late(''),
    'd.yaml': late('after:\n  - run: [grep, a, book]'),
  });
  expect(await deskhand('test . --port 0 --out out'.split(' '), { cwd })).toMatchObject({ exitCode: 0 });
  const kept = ['001-a/kept/note.txt', '002-b/kept/moved.txt', '003-c/kept/book'];
  expect(kept.map((path) => readIfThere(join(cwd, 'out', path)))).toEqual(['Hello', 'Hello', 'a,1\n']);
});

test("a script's last click has its effect before its desktop closes", async () => {
  const files = tempFolder();
  const desktop = await launch({ files });
  await desktop.open(['mousepad']);
  await desktop.keyboard.type('Hello');
  await desktop.keyboard.press('ctrl+s');
  await desktop.getByLabel('Name').fill('~/files/note.txt');
  await desktop.getByRole('button', { name: 'Save', exact: true }).click();
  await desktop.close();
  expect(readIfThere(join(files, 'note.txt'))).toBe('Hello');
});

test.each(['close', 'reset'] as const)('an app can remove its lock on a lasting file at a %s', async (ending) => {
  const files = tempFolder();
  await using desktop = await launch({ files });
  await desktop.open(['/usr/bin/python3', fixture('book-gtk.py'), '~/files/book', 'now']);
  expect(existsSync(join(files, 'book.lock'))).toBe(true);
  await desktop[ending]();
  expect(existsSync(join(files, 'book.lock'))).toBe(false);
});

test(
  'the book holds every done row after a failure, a kill, and a resume with nothing to do',
  { tags: ['wide'] },
  async () => {
    const marker = join(tempFolder(), 'waits');
    const { cwd, run, kept, statuses } = book('now', hanging(checked, marker), ['a,1', 'b,bad', 'c,3', 'wait,4']);
    expect(await run()).toMatchObject({ exitCode: 1 });
    writeFileSync(join(cwd, 'rows.csv'), 'invoice,amount\na,1\nb,2\nc,3\nwait,4');
    await stopAtWait(run('--retry-row', 'b'), marker, 'SIGKILL');

    // The killed run's folder still tells how far it came.
    await deskhand(['report', 'out'], { cwd });
    expect(readIfThere(join(cwd, 'out/results.csv'))).toMatch(/a,done.*b,done.*c,done.*wait,uncertain/s);

    const whole = ['old,0', 'a,1', 'b,2', 'c,3', 'wait,4'];
    for (const args of [['--retry-row', 'wait'], ['--resume']]) {
      expect(await run(...args)).toMatchObject({ exitCode: 0 });
      expect([kept(), statuses()]).toEqual([whole, ['done', 'done', 'done', 'done']]);
    }
    rmSync(join(cwd, 'rows.csv.add.files'), { recursive: true });
    expect(await run('--resume')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('book is missing') });
    expect(kept()).toEqual(whole);
  },
  180_000,
);

test('a resumed run goes on from the book also where `before` makes a blank one', { tags: ['wide'] }, async () => {
  const flow = `keep: [~/book]
before: [run: [id], expect: { command: [id] }, run: [sh, -c, 'echo head > book']]
steps: [run: [sh, -c, 'echo $0 >> book', "\${invoice}"]]`;
  const { cwd, run, kept } = book('', '', ['a,1'], { 'add.yaml': flow });
  await run();
  writeFileSync(join(cwd, 'rows.csv'), 'invoice,amount\na,1\nb,2');
  await run('--resume');
  expect(kept()).toEqual(['head', 'a', 'b']);
  // Once an app may have it open, the book cannot be swapped.
  writeFileSync(join(cwd, 'add.yaml'), flow.replace('run: [id]', 'open: [galculator]'));
  expect(await run('--resume')).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('has truncated ~/book') });
  expect(kept()).toEqual(['head', 'a', 'b']);
});

test('a row that the app saves a moment later is not done until it has', async () => {
  const { run, kept, ledger, statuses } = book('late', checked, ['a,1']);
  expect(await run()).toMatchObject({ exitCode: 0 });
  expect(ledger()).toMatch(/"files".*"done"/s);
  expect([kept(), statuses()]).toEqual([['old,0', 'a,1'], ['done']]);
});

test(
  'rows that only `after` saves are listed when it never ran, and done once it has passed',
  { tags: ['wide'] },
  async () => {
    const marker = join(tempFolder(), 'waits');
    const steps = `${hanging(checked, marker)}after:\n  - click: Save`;
    const { run, kept, statuses } = book('never', steps, ['a,1', 'b,2', 'wait,3', 'd,4']);
    expect(await stopAtWait(run(), marker, 'SIGINT')).toMatchObject({ exitCode: 130 });
    const resumed = await run('--retry-row', 'wait');
    expect(resumed).toMatchObject({
      exitCode: 3,
      stdout: expect.stringMatching(/row a: uncertain.*row b: uncertain/s),
    });
    expect(statuses()).toEqual(['uncertain', 'uncertain', 'done', 'done']);
    expect(await run('--unsaved', 'retry')).toMatchObject({ exitCode: 0 });
    expect(kept()).toEqual(['old,0', 'wait,3', 'd,4', 'a,1', 'b,2']);
  },
  180_000,
);

test('a row that is in the book does not wait for `after`', async () => {
  const marker = join(tempFolder(), 'waits');
  const { run, ledger } = book('now', `${hanging(checked, marker)}after:\n  - close: Book`, ['Acme,1', 'wait,2']);
  await stopAtWait(run(), marker, 'SIGKILL');
  expect(ledger()).toMatch(/"type":"done".*"id":"Acme"/);
});

test("an earlier row's autosave does not make a row done, nor does an `after` that fails", async () => {
  const lagging = `files: { ~/book: ./seed }
steps: [run: [sh, -c, 'touch memory; cp memory book; echo $0 $1 >> memory', "\${invoice}", "\${amount}"]]
after: [run: ['false']]`;
  const { run, statuses } = book('', '', ['Acme,1200.50', 'Hooli,1200.50'], { 'add.yaml': lagging });
  await run();
  expect(statuses()).toEqual(['uncertain', 'uncertain']);
});

test('rows are not done when the keys of `after` went to a dialog', async () => {
  const { cwd, run, kept, statuses } = book('never', `${checked}after:\n  - key: ctrl+s`, ['a,1', 'b,ask']);
  await run();
  expect(resultsIn(cwd).flows[0]?.steps.at(-1)).toMatchObject({ kind: 'key', status: 'ok' });
  expect([kept(), statuses()]).toEqual([['old,0'], ['uncertain', 'failed']]);
});

test("a killed shard's finished rows are in the merged results", { tags: ['wide'] }, async () => {
  const marker = join(tempFolder(), 'waits');
  const flow = `steps:\n${hanging('', marker)}`;
  const { cwd } = book('', '', ['a,1', 'b,2', 'wait,3', 'd,4', 'e,5'], { 'add.yaml': flow });
  const shard = (index: number) =>
    deskhand(`test add.yaml --data rows.csv --port 0 --shard ${index}/2 --out all/${index}`.split(' '), { cwd });
  await stopAtWait(shard(1), marker, 'SIGKILL');
  await shard(2);
  expect(await deskhand(['report', 'all'], { cwd })).toMatchObject({ exitCode: 4 });
  const merged = readIfThere(join(cwd, 'all/results.csv'))?.match(/^\d,\w+/gm);
  expect(merged).toEqual(['2,done', '3,done', '4,uncertain', '5,done', '6,pending']);
});
