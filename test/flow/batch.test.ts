// `run --data`, judged by what the app has stored.
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { BatchResult } from '../../flow/batch/result.ts';
import { type ScriptedReply, type Seen, startModelServer } from '../providers/index.ts';
import { deskhand } from '../support/cli.ts';
import { readIfThere } from '../support/files.ts';
import { type Bill, billsApp, billsChecks, billsCsv, billsTask, bookkeeper, bookOf } from './bills.ts';
import { project } from './project.ts';

/** As an earlier batch would have left it, but with less patience where a row can meet something new. */
const savedFlow = `name: "${billsTask}"
otherDialogs: stop
before:
  - open: [${billsApp.replaceAll(' ', ', ')}]
steps:
  - fill: { label: Invoice, value: "\${invoice}" } # A person's note
  - fill: { label: Supplier, value: "\${supplier}" }
  - click: { role: button, name: Find }
  - fill: { label: Amount, value: "\${amount}", timeoutMs: 3000 }
  - click: { role: button, name: Book, commits: true }
  - expect: { text: "Booked \${invoice}", exact: true, timeoutMs: 2000 }
${billsChecks.replace('steps:\n', '')}`;

type Twist = (seen: Seen, usual: (seen: Seen) => Promise<ScriptedReply>) => Promise<ScriptedReply>;

async function batchOf(
  bills: Bill[],
  { flow = '', task = billsTask, twist = ((seen, usual) => usual(seen)) as Twist },
) {
  const { script } = bookkeeper();
  const model = await startModelServer('anthropic', (seen) => twist(seen, script));
  onTestFinished(async () => {
    await model.close();
    expect(model.violations).toEqual([]);
  });
  const cwd = project({ 'bills.csv': billsCsv(bills), 'checks.yaml': billsChecks, ...(flow && { 'book.yaml': flow }) });
  const options = '--data bills.csv --key invoice --expect checks.yaml --save-flow book.yaml --out out --port 0 --json';
  const start = (...more: string[]) =>
    deskhand(['run', task, '--open', billsApp, ...options.split(' '), ...more], { cwd, env: model.env });
  const read = (name: string) => readIfThere(join(cwd, name)) ?? '';
  const run = async (...more: string[]) => {
    const { exitCode, stdout, stderr } = await start(...more);
    expect(stdout, stderr).not.toBe('');
    const result: BatchResult = JSON.parse(stdout);
    return { exitCode, stderr, result, rows: result.rows.map(({ status, by }) => `${status} ${by ?? ''}`.trim()) };
  };
  return { start, run, read, book: () => read('files/book.txt').split('\n').slice(0, -1) };
}

test('the model does the first row, and comes back once for a dialog, which joins the flow as a whenever', async () => {
  const bills: Bill[] = [
    ['INV-1', 'Acme Ltd', '3.35'],
    ['INV-7', 'Acme', '5.00'],
    ['INV-17', 'Zoë & Co', '0.07'],
  ];
  const { run, read, book } = await batchOf(bills, {});
  const { exitCode, stderr, result, rows } = await run();
  expect([exitCode, book(), rows], stderr).toEqual([0, bookOf(bills), ['done first', 'done finished', 'done flow']]);
  expect(result).toMatchObject({
    verified: true,
    turns: 5,
    kinds: {
      first: { rows: 1, turns: 3, costUsd: expect.closeTo((result.costUsd ?? 0) * 0.6) },
      flow: { rows: 1, turns: 0, costUsd: 0 },
      finished: { rows: 1, turns: 2 },
    },
    lessons: [{ row: 'INV-7', joined: 'whenever' }],
  });
  expect(JSON.parse(read('out/result.json'))).toEqual(result);
  expect(read(`${result.rows[0]?.record}/trace.jsonl`)).toContain('Book invoice INV-1 from Acme Ltd for 3.35.');
  expect(stderr).toContain('No check of checks.yaml uses "supplier", "amount"');
});

test('a saved flow gains an if for each new case, and a row that the app refuses stops the batch', {
  tags: ['wide'],
}, async () => {
  const bills: Bill[] = [
    ['INV-1', 'Acme', '3.35'],
    ['INV-2', 'Globex', '1200.00'],
    ['INV-3', 'New Firm', '7.00'],
    ['INV-4', 'New Co', '2000.00'],
    ['INV-5', 'Acme', 'lots'],
    ['INV-6', 'Acme', '1.00'],
  ];
  const { run, read, book } = await batchOf(bills, { flow: savedFlow });
  const { exitCode, stderr, result, rows } = await run();
  expect([exitCode, book()], stderr).toEqual([1, bookOf(bills.slice(0, 4))]);
  expect(rows).toEqual(['done flow', 'done finished', 'done finished', 'done flow', 'failed finished', 'pending']);
  expect([result.reason, result.rows[4]?.inDoubt]).toEqual([expect.stringContaining('refuses the amount'), true]);
  expect(read('book.yaml')).toMatch(/A person's note.*if: .*Create.*usually: .*if: .*Large amount.*usually: /s);
});

test.each([
  ['the first', '', 'done first'],
  ['one that it finishes', savedFlow, 'done flow'],
])(
  'after kill -9 while the model works on a row, %s, that row is uncertain',
  { tags: ['wide'] },
  async (_which, flow, next) => {
    const bills: Bill[] = [
      ['INV-1', 'New Firm', '7.00'],
      ['INV-2', 'Acme', '3.35'],
    ];
    const twist: Twist = async (seen, usual) => {
      const reply = await usual(seen);
      if (!reply.calls && book().length === 2) cut.kill('SIGKILL');
      return reply;
    };
    const { start, run, book } = await batchOf(bills, { flow, twist });
    const cut = start();
    expect((await cut).signal).toBe('SIGKILL');
    const { exitCode, stderr, rows } = await run('--resume');
    expect([exitCode, book(), rows], stderr).toEqual([3, bookOf(bills), ['uncertain', next]]);
  },
);

test('a flow with a doubt enters no other row, now or with --resume', async () => {
  const bills: Bill[] = [
    ['INV-1', 'Acme', '1.25'],
    ['INV-2', 'Globex', '2.50'],
  ];
  const task = `${billsTask.replace('${amount}', '9.99')}\nIt was \${amount} before.`;
  const { start, run, book } = await batchOf(bills, { task });
  const { exitCode, stderr, rows } = await run();
  expect([exitCode, rows], stderr).toEqual([3, ['done first', 'pending']]);
  expect(stderr).toMatch(/book.yaml:\d+: Doubt: No step uses amount/);
  expect(await start('--resume')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('has a doubt') });
  expect(book()).toEqual(['booked INV-1 Acme 9.99;']);
});

test('a first row with an empty cell is no example, so the model does the next too', { tags: ['wide'] }, async () => {
  const bills: Bill[] = [
    ['INV-1', '', '1.25'],
    ['INV-2', 'Globex', '2.50'],
    ['INV-3', 'Acme', '3.75'],
  ];
  const { run, book } = await batchOf(bills, {});
  const { exitCode, stderr, rows } = await run();
  expect([exitCode, book(), rows], stderr).toEqual([0, bookOf(bills), ['done first', 'done first', 'done flow']]);
});

test('a row that the model stores a second time fails, and teaches the flow nothing', { tags: ['wide'] }, async () => {
  const flow = savedFlow.replace('Booked ${invoice}', 'Stored ${invoice}');
  const twist: Twist = (seen, usual) => usual({ ...seen, text: seen.text.replace('A script began', '') });
  const { run, read } = await batchOf([['INV-1', 'Acme', '3.35']], { flow, twist });
  const { exitCode, stderr, result } = await run();
  expect([exitCode, read('book.yaml')], stderr).toEqual([1, flow]);
  expect(result.rows).toMatchObject([{ status: 'failed', inDoubt: true, error: { code: 'stored_again' } }]);
});
