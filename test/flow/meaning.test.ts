// One recording, made by pixels, replayed on rows that differ from it.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { LocalComputer } from '../../desktop/local.ts';
import { stepsOfRun } from '../../flow/record/from-run.ts';
import { writeFlow } from '../../flow/record/write.ts';
import { Desktop } from '../../library/desktop.ts';
import { button, click, key, label, type } from '../../scripts/benchmarks/other-rows/moves.ts';
import { runScripted } from '../../scripts/benchmarks/replay/trial.ts';
import { deskhand } from '../support/cli.ts';
import { fixture, tempFolder } from '../support/files.ts';
import { project } from './project.ts';

const folder = mkdtempSync(join(tmpdir(), 'deskhand-test-'));
const [log, flow] = [join(folder, 'log'), join(folder, 'flow.yaml')];
const stored = () => readFileSync(log, 'utf8').split('\n').filter(Boolean);
let written: Awaited<ReturnType<typeof writeFlow>>;

beforeAll(async () => {
  const computer = await LocalComputer.launch({});
  const open = (at: number) => click((desktop) => button('Open')(desktop).nth(at));
  const moves = [
    open(0),
    click(button('Cancel')),
    open(4),
    click(label('Supplier')),
    type('Acme\t2056.25\t14.03.2027'),
    key('Enter'),
  ];
  try {
    await runScripted(computer, await Desktop.on(computer, { timeout: 30_000 }), moves, {
      task: 'Open order A-5 and book its total for Acme, due 2027-03-14',
      out: join(folder, 'run'),
      open: [['/usr/bin/python3', fixture('orders-gtk.py'), log]],
      forFlow: { vars: { order: 'A-5', supplier: 'Acme', due: '2027-03-14' } },
    });
  } finally {
    await computer.close();
  }
  written = await writeFlow(flow, await stepsOfRun(join(folder, 'run')));

  // These tests wait for steps to fail.
  writeFileSync(flow, written.text.replaceAll(/^ {2}- (expect|key): .*$/gm, '$&\n    timeoutMs: 3000'));
});

afterAll(() => rmSync(folder, { recursive: true }));

async function enter(...rows: string[]) {
  const cwd = tempFolder();
  writeFileSync(log, '');
  writeFileSync(join(cwd, 'rows.csv'), ['order,supplier,due', ...rows].join('\n'));
  const { exitCode, stdout, stderr } = await deskhand(['test', flow, '--data', 'rows.csv', '--port', '0'], { cwd });
  return { exitCode, said: `${String(stdout)}${String(stderr)}`, stored: stored() };
}

test('each row gets its own order, its own total and its date in the form of the app', async () => {
  expect(written.reviews.filter(({ isDoubt }) => isDoubt)).toEqual([]);
  expect(written.text).not.toContain('Cancel');
  expect(await enter('A-5,Acme,2027-03-14', 'A-4,Bolt,2027-11-02', 'A-39,,2028-01-31', 'A-10,Acme Ltd,')).toMatchObject(
    {
      exitCode: 0,
      stored: [
        'A-5|Acme|2056.25|14.03.2027',
        'A-4|Bolt|1645.00|02.11.2027',
        'A-39||16038.75|31.01.2028',
        'A-10|Acme Ltd|4112.50|',
      ],
    },
  );
});

test.each([
  ['another record opens', 'A-3,Acme,2027-03-14', 'text "A-3"'],

  ['an error dialog comes up', 'A-2,Blocked,2027-03-14', 'This supplier is blocked'],
  ['the message is not the usual one', 'A-2,Quiet,2027-03-14', 'Booked A-2'],
  ['a date is in another form', 'A-2,Acme,14/03/2027', 'is not a date of the form YYYY-MM-DD'],
])('a row stops when %s', { tags: ['wide'] }, async (_why, row, reason) => {
  expect(await enter(row, 'A-1,Bolt,2027-11-02')).toEqual({
    exitCode: 1,
    stored: [],
    said: expect.stringContaining(reason),
  });
});

test('keys wait for their control to have the focus, and go nowhere else', async () => {
  const steps = (field: string) => `steps:
  - open: [/usr/bin/python3, ${fixture('orders-gtk.py')}, ${log}]
  - click: { role: button, row: A-2 }
  - click: { label: Amount }
  - type: { text: "7\\n", in: { label: ${field} }, timeoutMs: 500 }`;
  writeFileSync(log, '');
  const cwd = project({ 'a.yaml': steps('Supplier'), 'b.yaml': steps('Amount') });
  const { stdout } = await deskhand(['test', '.', '--port', '0'], { cwd });
  expect([stdout, stored()]).toEqual([expect.stringMatching(/the focus is on textbox.*no key was sent/), ['A-2||7|']]);
});

test('a flow with a doubt runs with its own values, and with no others', async () => {
  const steps = `vars: { order: A-2 }
steps:
  - open: [/usr/bin/python3, ${fixture('orders-gtk.py')}, ${log}]
  - click: { role: button, row: "\${order}" }
  - fill: { label: Amount, value: "7" }
    doubt: Where is 7 from?
  - key: Enter`;
  writeFileSync(log, '');
  const cwd = project({ 'a.yaml': steps });
  const exitCodeFor = async (order: string) =>
    (await deskhand(['test', 'a.yaml', '--var', `order=${order}`, '--port', '0'], { cwd })).exitCode;
  expect([await exitCodeFor('A-4'), await exitCodeFor('A-2'), stored()]).toEqual([2, 0, ['A-2||7|']]);
});
