// Flows that decide, on a real app that answers late and interrupts. Each is judged by what the app stored.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { TOTP } from 'otpauth';
import { expect, test, vi } from 'vitest';
import { expect as see, launch } from '../../index.ts';
import { deskhand } from '../support/cli.ts';
import { fixture, readIfThere } from '../support/files.ts';
import { project, resultsIn } from './project.ts';

const command = (log: string) => ['/usr/bin/python3', '-B', fixture('ledger-gtk.py'), log];
const linesOf = (path: string) => readIfThere(path)?.split('\n').slice(0, -1) ?? [];

function ledger(flow: string, rows: string[] = []) {
  const cwd = project({ 'rows.csv': ['supplier,amount', ...rows].join('\n') });
  writeFileSync(join(cwd, 'flow.yaml'), `before: [open: ${JSON.stringify(command(join(cwd, 'log')))}]\n${flow}`);
  const data = rows.length > 0 ? ['--data', 'rows.csv', '--key', 'supplier'] : [];
  return {
    cwd,
    run: (args: string[] = [], env = {}) =>
      deskhand(['test', 'flow.yaml', '--port', '0', '--out', 'out', ...data, ...args], { cwd, env }),
    stored: () => linesOf(join(cwd, 'log')),
    result: () => resultsIn(cwd).flows[0],
    statuses: () => resultsIn(cwd).flows[0]?.rows?.map(({ status, inDoubt }) => status + (inDoubt ? '?' : '')),
  };
}

const fills = `steps:
  - fill: { label: Supplier, value: "\${supplier}" }
  - fill: { label: Amount, value: "\${amount}" }
`;

test("a condition waits for a late answer, and does not go by the row before's", async () => {
  const flow = `outputs: [made, amount]
steps:
  - fill: { label: Supplier, value: "\${supplier}" }
  - set: { note: "\${amount}" }
  - click: Find
  - if: does not exist
    then: [click: Create, set: { made: { expr: '{"name": supplier}' } }]`;
  const { cwd, run, stored } = ledger(flow, ['Acme,007', 'Zeta,2', 'Globex,3']);
  expect(await run()).toMatchObject({ exitCode: 0 });
  expect(stored()).toEqual(['created Acme', 'created Globex']);
  expect(parse(readFileSync(join(cwd, 'out/results.csv')), { bom: true, columns: true })).toMatchObject([
    { made: '{"name":"Acme"}', amount: "'007" },
    { made: '', amount: '2' },
    { made: '{"name":"Globex"}' },
  ]);
});

test('a condition finds what is scrolled away, and does not take its own typing for an answer', {
  tags: ['wide'],
}, async () => {
  const flow = `steps:
  - if: { role: cell, name: Zeta }
    then: []
    else: [click: Create]
  - fill: { label: Supplier, value: Initech }
  - if: Initech
    then: [click: Book]`;
  const { run, stored, result } = ledger(flow);
  expect((await run()).stdout).toContain('where the flow has typed it');
  expect([stored(), result()?.steps[1]?.holds]).toEqual([[], true]);
});

const tips = 'whenever:\n  - if: { role: dialog, name: Tip of the Day }\n    then: [click: Dismiss]\n';

test('a tip that comes before a key is dealt with', { tags: ['wide'] }, async () => {
  const { run, stored } = ledger(`${tips}${fills}  - key: Enter`, ['A,1', 'B,tip', 'C,3']);
  const { exitCode, stdout } = await run();
  expect(exitCode, stdout).toBe(0);
  expect(stored()).toEqual(['booked 1 for A', 'booked tip for B', 'booked 3 for C']);
});

test('a form that a tip has emptied is not sent', async () => {
  const { run, stored } = ledger(`${tips}${fills}  - click: Book`, ['A,reset tip']);
  expect([(await run()).stdout, stored()]).toEqual([expect.stringContaining('changed_since'), []]);
});

test("the last row's question is answered by whenever, and without that the row is not done", async () => {
  const steps = `${fills}  - click: Book`;
  const answered = ledger(tips.replace('Tip of the Day', 'Question') + steps, ['A,ask']);
  const left = ledger(steps, ['A,ask']);
  await Promise.all([answered.run(), left.run()]);
  expect([answered.stored(), answered.statuses()]).toEqual([['booked ask for A'], ['done']]);
  expect([left.stored(), left.statuses()]).toEqual([[], ['uncertain?']]);
});

test('a pass that only finds the message of the pass before leaves the flow not verified', {
  tags: ['wide'],
}, async () => {
  const flow = `steps:
  - set: { amounts: { expr: '["1", "silent"]' } }
  - each: amounts
    as: amount
    steps: [fill: { label: Amount, value: "\${amount}" }, click: Book, expect: Stored]
  - click: Send
  - expect: You sent`;
  const { run, result } = ledger(flow);
  await run();
  expect(result()).toMatchObject({ status: 'done', verified: false });
});

const booking = `${fills}  - expect: { expr: amount != "early" }
  - click: { text: Book, commits: true }
  - expect: { role: dialog, name: Refused, visible: false, timeoutMs: 0 }
recover: [click: { text: Dismiss, optional: true, timeoutMs: 0 }]`;

test('a row that fails before it commits is entered again with no person, and one that fails after is not', {
  tags: ['wide'],
}, async () => {
  const rows = ['A,early', 'B,bad', 'C,3'];
  const { cwd, run, stored, statuses } = ledger(booking, rows);
  expect(await run(['--keep-going'])).toMatchObject({ exitCode: 1 });
  expect([stored(), statuses()]).toEqual([['booked 3 for C'], ['failed', 'failed?', 'done']]);
  writeFileSync(join(cwd, 'rows.csv'), 'supplier,amount\nA,1\nB,2\nC,3');
  expect(await run(['--resume'])).toMatchObject({ exitCode: 3 });
  expect(stored()).toEqual(['booked 3 for C', 'booked 1 for A']);
});

test('a recover that may send the failed row, or drop unsaved ones, leaves those to a person', {
  tags: ['wide'],
}, async () => {
  const flow = `${booking.replace(/recover.*/, 'recover: [key: Enter]')}\nafter: [click: Send]`;
  const { run, stored, statuses } = ledger(flow, ['A,1', 'B,early', 'C,3']);
  await run(['--keep-going']);
  expect(stored()).toContain('booked early for B');
  expect(statuses()).toEqual(['uncertain?', 'failed?', 'done']);
});

test('after a row that got no answer, one that names no row may be the late answer to that', {
  tags: ['wide'],
}, async () => {
  const flow = `recover: []\n${fills}  - click: Book\n  - expect: { text: Stored, timeoutMs: 2000 }`;
  const { run, statuses } = ledger(flow, ['A,silent', 'B,2']);
  await run(['--keep-going']);
  expect(statuses()).toEqual(['failed?', 'uncertain?']);
});

test('a run that is killed before a row commits enters that row when it resumes', async () => {
  const flow = `${fills}  - run: [sh, -c, 'echo > "$0/waiting"; until test -e "$0/go"; do sleep 0.1; done', "\${folder}"]
  - { key: Enter, commits: true }`;
  const { cwd, run, stored } = ledger(flow, ['A,1']);
  const child = run([`--var=folder=${cwd}`]);
  await vi.waitUntil(() => readIfThere(join(cwd, 'waiting')), 60_000);
  child.kill('SIGKILL');
  await child;
  writeFileSync(join(cwd, 'go'), '');
  expect(await run([`--var=folder=${cwd}`, '--resume'])).toMatchObject({ exitCode: 0 });
  expect(stored()).toEqual(['booked 1 for A']);
});

test('--keep-going stops after five failures in a row, and not after five in all', { tags: ['wide'] }, async () => {
  const amounts = ['no', 'no', '1', 'no', 'no', 'no', 'no', 'no', '2'];
  const flow = 'recover: []\nsteps:\n  - expect: { expr: amount != "no" }\n  - run: [echo, "${supplier}"]';
  const { run, statuses } = ledger(
    flow,
    amounts.map((amount, at) => `S${at},${amount}`),
  );
  expect((await run(['--keep-going'])).stderr).toContain('5 consecutive rows have failed');
  expect(statuses()?.join(' ')).toBe('failed failed done failed failed failed failed failed pending');
});

test('--keep-going needs recover, and stops if that fails', { tags: ['wide'] }, async () => {
  const steps = 'steps: [expect: { expr: amount != supplier }]';
  expect(await ledger(steps, ['A,A']).run(['--keep-going'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('recover'),
  });
  const { run, statuses } = ledger(`recover: [run: ["false"]]\n${steps}`, ['A,A', 'B,1']);
  await run(['--keep-going']);
  expect(statuses()).toEqual(['failed', 'pending']);
});

test('a table, a command and a sum come back as outputs, and the table as a file', async () => {
  const flow = `outputs: [count, last, said, never]
steps:
  - extract: { label: Suppliers, as: all, to: suppliers.csv }
  - set: { count: { expr: $count(all) }, last: "\${all.59.Name}" }
  - run: { command: [printf, '007 \\n'], as: said }
  - if: { expr: count = 0 }
    then: [set: { never: x }]`;
  const { cwd, run, result } = ledger(flow);
  expect((await run()).stdout).toContain('count = 60');
  expect(result()).toMatchObject({
    outputs: { count: 60, last: 'Zeta', said: '007 ', never: null },
    kept: ['suppliers.csv'],
  });
  expect(readIfThere(join(cwd, 'out/suppliers.csv'))).toMatch(/^\ufeffName\r\nAcme Ltd\r\n(Firm \d+\r\n){58}Zeta\r\n$/);
});

test('extract does not replace a file that the run reads', async () => {
  const { cwd, run } = ledger('steps: [extract: { label: Suppliers, to: "${amount}.csv" }]', ['A,rows']);
  expect((await run(['--out', '.'])).stdout).toContain('which this run needs');
  expect(readIfThere(join(cwd, 'rows.csv'))).toBe('supplier,amount\nA,rows');
});

test('a one-time code reaches the app, and neither it nor its seed reaches a record', async () => {
  const SEED = 'JBSWY3DPEHPK3PXP';
  const flow = `secrets: [SEED]
steps:
  - fill: { label: Code, value: { totp: SEED } }
  - click: Send
  - read: { text: You sent, as: said }
  - fill: { label: Supplier, value: "\${said}" }`;
  const { cwd, run, stored, result } = ledger(flow);
  const { stdout, stderr } = await run([], { SEED });
  const token = stored()[0]?.replace('code ', '') ?? '';
  expect(new TOTP({ secret: SEED }).validate({ token, window: 4 })).not.toBeNull();
  // Nor does the name that stands for it go into the app.
  expect(result()?.failures).toMatchObject([
    { code: 'wrong_kind', tree: expect.stringContaining('You sent ${SEED code 1}') },
  ]);
  const files = readdirSync(join(cwd, 'out')).filter((name) => name.includes('.'));
  const records = [stdout, stderr, ...files.map((name) => readIfThere(join(cwd, 'out', name)))].join();
  expect(records).not.toMatch(new RegExp(`${SEED}|\\b${token}\\b`));
});

test('the library has conditions and handlers too, and stops at one that does not help', {
  tags: ['wide'],
}, async () => {
  const log = join(project({}), 'log');
  await using desktop = await launch();
  await desktop.open(command(log));
  const zeta = desktop.getByRole('cell', { name: 'Zeta' });
  expect([await zeta.isVisible(), await zeta.isVisible({ anywhere: true })]).toEqual([false, true]);
  const tip = desktop.getByRole('dialog', { name: 'Tip of the Day' });
  desktop.addLocatorHandler(tip, () => desktop.getByText('Dismiss').click());
  const book = async (amount: string) => {
    await desktop.getByLabel('Amount').fill(amount);
    await desktop.getByRole('button', { name: 'Book' }).click();
  };
  await book('tip');
  await expect.poll(() => linesOf(log)).toHaveLength(1);
  desktop.setDefaultTimeout(2000);
  await expect(book('slow tip')).rejects.toMatchObject({ code: 'handler_failed' });
  desktop.removeLocatorHandler(tip);
  await see(tip).toBeVisible();
  expect(linesOf(log)).toEqual(['booked tip for ']);
});
