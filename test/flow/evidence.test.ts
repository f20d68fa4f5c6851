import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startModelServer } from '../providers/index.ts';
import { deskhand, type Served, startServe, tokens } from '../support/cli.ts';
import { readIfThere } from '../support/files.ts';
import { adds, book, opening } from './book.ts';
import { project, resultsIn } from './project.ts';

let served: Served;
beforeAll(async () => {
  served = await startServe();
});
afterAll(() => served.stop());

const env = { DESKHAND_TOKEN: tokens.driver };
async function run(cwd: string, ...args: string[]) {
  const ended = await deskhand(['test', 'add.yaml', `--url=${served.url}`, '--reset', '--out=out', ...args], {
    cwd,
    env,
  });
  return { ...ended, flow: resultsIn(cwd).flows[0] };
}
const enter = async (check: string, rows: string[]) => {
  const { cwd, kept } = book('now', `${adds}  - expect: { ${check}, timeoutMs: 1500 }`, rows);
  const { flow, stdout } = await run(cwd, '--data=rows.csv');
  return { cwd, stdout, kept: kept(), rows: flow?.rows?.map(({ status, verified }) => [status, verified]) };
};
const once = (steps: string, more = {}) => run(project({ 'add.yaml': opening('now') + steps, seed: '', ...more }));

test.each([
  ['text: "Saved ${invoice}"', 'INV-7-2', 'INV-7'],
  ['file: ~/book, contains: "${invoice}"', 'Acme Ltd', 'Acme'],
  ['command: [cat, book], contains: "${invoice}"', 'Acme Ltd', 'Acme'],
])('%s is not met by what %s left, when %s is rejected', async (check, first, second) => {
  const { rows, kept, stdout } = await enter(check, [`${first},1`, `${second},bad`]);
  expect(stdout).toMatch(/expect_failed: Expected the .*, but .* after 1\.5 s\. It may have been entered\./);
  expect(kept).toEqual(['old,0', `${first},1`]);
  expect(rows).toEqual([
    ['done', true],
    ['failed', undefined],
  ]);
});

test('a row with no new evidence passes, and every output says that it is not verified', async () => {
  const { cwd, rows, stdout } = await enter('text: "Saved ${invoice}"', ['a,1', 'a,bad', 'b,3']);
  expect(rows?.map(([, verified]) => verified)).toEqual([true, false, true]);
  expect(stdout).toMatch(/^passed.*\n +Not verified.* in 1 of 3 rows/);
  expect(readIfThere(join(cwd, 'out/results.csv'))).toMatch(/^3,done,,"?Not verified/m);
  expect(readIfThere(join(cwd, 'out/junit.xml'))).toMatch(
    /row 3"[^>]*><properties><property name="verified" value="false"/,
  );
  expect(readIfThere(join(cwd, 'out/report.html'))).toContain('not verified');
});

test('what a row has typed is no evidence that the app took it', async () => {
  for (const check of ['text: "${invoice}"', 'label: Invoice, value: "${invoice}"'])
    expect((await enter(check, ['a,bad'])).rows).toEqual([['done', false]]);
});

test('a flow is verified only by a check that did not hold before its input', async () => {
  expect((await once('  - click: Add\n  - expect: Invoice')).flow).toMatchObject({ status: 'done', verified: false });
  expect((await once('  - click: Add\n  - expect: Saved')).flow).toMatchObject({ status: 'done', verified: true });
});

test('a file that is written again for a rejected row does not make an old value new', async () => {
  const flow = `steps:
  - run: [sh, -c, 'echo "Acme Ltd at $0" > book', "\${amount}"]
  - expect: { file: ~/book, contains: "\${invoice}", timeoutMs: 200 }`;
  const { cwd, statuses } = book('', '', ['Acme Ltd,1', 'Acme,2'], { 'add.yaml': flow });
  await run(cwd, '--data=rows.csv');
  expect(statuses()).toEqual(['done', 'failed']);
});

test('a file check of what was read does not pass on an old file', async () => {
  const steps = `  - fill: { label: Amount, value: ask }
  - read: { label: Amount, as: got }
  - click: Add
  - expect: { file: ~/book, contains: "\${got}", timeoutMs: 500 }`;
  expect((await once(steps, { seed: 'ask' })).flow?.failures[0]?.message).toContain(
    'to change ~/book, but the file had not been written after 500 ms',
  );
});

test("a fragment's second use does not pass on the message of its first", { tags: ['wide'] }, async () => {
  const use = (invoice: string, amount: string) =>
    `  - use: { flow: _add.yaml, vars: { invoice: ${invoice}, amount: ${amount} } }\n`;
  const fragment = `steps:\n${adds}  - expect: { text: "Saved \${invoice}", timeoutMs: 1500 }`;
  const { flow } = await once(use('Acme Ltd', '1') + use('Acme', 'bad'), { '_add.yaml': fragment });
  expect(flow?.failures[0]?.message).toContain('found only the earlier "Saved Acme Ltd"');
});

test("a file check does not pass on the last replay's file while the app asks whether to replace it", async () => {
  const flow = (replace: string) => `files: { ~/note.txt: ./old }
steps:
  - open: [mousepad]
  - type: Call Acme
  - key: ctrl+s
  - fill: { label: Name, value: ~/note.txt }
  - key: Enter
${replace}  - expect: { file: ~/note.txt, contains: Acme, timeoutMs: 4000 }`;
  const cwd = project({ 'add.yaml': flow(''), old: 'Call Acme' });
  expect((await run(cwd)).flow?.failures[0]?.message).toMatch(/had not been written.*\n.*dialog.*is still open/);
  writeFileSync(join(cwd, 'add.yaml'), flow('  - click: Replace\n'));
  expect((await run(cwd)).flow).toMatchObject({ status: 'done', verified: true });
});

test('a file can still be checked for staying as it is', { tags: ['wide'] }, async () => {
  const check = '  - expect: { file: ~/book, equals: "" }\n';
  const ask = '  - fill: { label: Amount, value: ask }\n  - click: Add\n';
  expect((await once(check + ask + check)).flow?.status).toBe('done');
  expect((await once(`  - click: Invoice\n${check}`)).flow?.status).toBe('done');
});

test("a variable's tab or line break goes only into a control that takes it as text", { tags: ['wide'] }, async () => {
  const typing = async (label: string, value: string, step = 'type: "${value}"') => {
    const steps = `  - fill: { label: Amount, value: 5 }\n  - click: { label: ${label} }\n  - ${step}
after:\n  - read: { label: ${label}, as: own }\n  - read: { label: Amount, as: amount }`;
    const { flow } = await run(project({ 'add.yaml': opening('now') + steps, seed: '' }), `--var=value=${value}`);
    return [flow?.failures[0]?.code, ...(flow?.steps.flatMap(({ read }) => read?.value ?? []) ?? [])];
  };
  expect(await typing('Notes', 'a\tb\nc\td')).toEqual([undefined, 'a\tb\nc\td', '5']);
  expect(await typing('Invoice', 'a\tb')).toEqual(['wrong_kind', '', '5']);
  expect(await typing('Remarks', 'a\tb')).toEqual(['wrong_kind', 'a', '5']);
  expect(await typing('Remarks', 'a\tb', 'fill: { label: Remarks, value: "${value}" }')).toEqual([
    'wrong_kind',
    'a',
    '5',
  ]);
});

test("a fragment's skipped read does not keep the value of its last use", async () => {
  const fragment = 'steps: [read: { label: "${field}", as: got, optional: true, timeoutMs: 100 }]';
  const steps = `  - fill: { label: Amount, value: 5 }
  - use: { flow: _read.yaml, vars: { field: Amount } }
  - use: { flow: _read.yaml, vars: { field: Discount } }
  - fill: { label: Invoice, value: "<\${got}>" }
  - click: Add
  - expect: { file: ~/book, equals: "<>,5\\n", timeoutMs: 1500 }`;
  expect((await once(steps, { '_read.yaml': fragment })).flow?.failures).toEqual([]);
});

test("a model's word is not verified by the file that an earlier run left", async () => {
  await using model = await startModelServer('anthropic', [{ text: 'Done' }, { text: 'Done' }, { text: 'Done' }]);
  await served.driver.send('PUT', '/v1/files/note.txt', 'Call Acme');
  const cwd = project({ 'checks.yaml': 'steps: [expect: { file: ~/note.txt, contains: "${name}", timeoutMs: 100 }]' });
  const args = ['run', 'Note ${name}', `--url=${served.url}`, '--var=name=Acme', '--expect=checks.yaml', '--json'];
  const { stdout } = await deskhand(args, { cwd, env: { ...env, ...model.env } });
  expect(JSON.parse(stdout)).toMatchObject({
    verified: false,
    checks: [{ message: expect.stringContaining('not been written') }],
  });
});

test("a variable's lines go into a document, as paragraphs", { tags: ['wide'] }, async () => {
  const flow = `steps:
  - open: { command: [soffice, --writer], window: Writer }
  - type: "\${value}"
  - expect: { role: paragraph, count: 2 }
  - expect: two three`;
  const { flow: result } = await run(project({ 'add.yaml': flow }), '--var=value=one\ntwo\tthree');
  expect(result?.failures).toEqual([]);
});
