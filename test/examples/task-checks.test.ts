// The shape of the task suite, what its page claims, and how its checks treat near misses.
import { cpSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { findFlows } from '../../flow/discover.ts';
import type { Flow } from '../../flow/parse.ts';
import { taskFolder } from '../../scripts/benchmarks/examples.ts';
import { root, tempFolder } from '../support/files.ts';
import { checksOf, loadSolution, loadTask, taskFile, taskNames } from './tasks.ts';

const actionsOf = ({ steps }: Flow) =>
  steps.reduce((sum, { kind, args }) => sum + (kind === 'menu' ? args.path.length : Number(kind !== 'expect')), 0);

test('the command finds the 20 tasks, and no solution', async () => {
  expect(taskNames).toHaveLength(20);
  expect(await findFlows([taskFolder])).toEqual(taskNames.map(taskFile));
});

test.each(taskNames)('%s is one agent step and its checks, and its solution only uses the screen', async (name) => {
  const kindsOf = ({ steps }: Flow) => steps.map(({ kind }) => kind).join(' ');
  expect(kindsOf(await loadTask(name))).toMatch(/^agent( expect){3,}$/);
  const solution = await loadSolution(name);
  expect(kindsOf(solution)).not.toMatch(/\b(run|open|use|agent|ask)\b/);
  expect(solution.steps.filter(({ args }) => 'command' in args)).toEqual([]);
  expect([solution.before, solution.after, solution.files]).toEqual([[], [], []]);
});

test('the page has each task with its counts, and enough are long or cross apps', async () => {
  const page = readFileSync(join(root, 'docs/tasks.md'), 'utf8');
  const rows = [...page.matchAll(/^\| `([a-z-]+)` \| .+ \| (.+) \| (\d+) \| (\d+) \|$/gm)].map(
    ([, name, apps = '', checks, actions]) => ({ name, apps, checks: Number(checks), actions: Number(actions) }),
  );
  const counted = taskNames.map(async (name) => ({
    name,
    checks: checksOf(await loadTask(name)).length,
    actions: actionsOf(await loadSolution(name)),
  }));
  expect(rows).toMatchObject(await Promise.all(counted));
  expect(rows.filter(({ actions }) => actions >= 30).length).toBeGreaterThanOrEqual(4);
  expect(rows.filter(({ apps }) => apps.includes(',')).length).toBeGreaterThanOrEqual(4);
});

const tool = (home: string, name: string, args: string[] = []) =>
  execa(join(home, '.task', name), args, { env: { HOME: home }, reject: false });

async function prepared(start: string) {
  const home = tempFolder();
  cpSync(join(taskFolder, '_tools'), join(home, '.task'), { recursive: true });
  writeFileSync(join(home, '.task/start.txt'), start);
  expect(await tool(home, 'prepare')).toMatchObject({ exitCode: 0 });
  return home;
}

type Attempt = { edit?: (start: string) => string; posts?: { path: string; fields: Record<string, string> }[] };

/** What each check says once ~/work is as the edited start file has it, and the site has had these forms. */
async function grade(name: string, { edit = (start) => start, posts = [] }: Attempt) {
  const start = readFileSync(join(taskFolder, '_start', `${name}.txt`), 'utf8');
  const [home, edited] = await Promise.all([prepared(start), prepared(edit(start))]);
  rmSync(join(home, 'work'), { recursive: true });
  renameSync(join(edited, 'work'), join(home, 'work'));
  writeFileSync(join(home, '.task/received.jsonl'), posts.map((post) => `${JSON.stringify(post)}\n`).join(''));
  const checks = checksOf(await loadTask(name)).map(({ args }) => tool(home, 'check', args.command?.slice(1)));
  return (await Promise.all(checks)).map(({ exitCode, stderr }) => (exitCode === 0 ? 'ok' : stderr));
}

const typedTotals = (start: string) =>
  start.replaceAll(/(\d+) \| ([\d.]+)$/gm, (row, quantity, price) => `${row} | ${quantity * price}`);
const booking = {
  path: '/book',
  fields: {
    company: 'Larch Tools',
    street: '14 Quay Road',
    postcode: '04109',
    parcels: '3',
    service: 'Overnight',
    signature: 'on',
  },
};
const csv = `== carrier.csv
"Shipment","Carrier","Status","Weight"
"SH-01","Alder Freight","Booked",120
"SH-03","Cedar Cargo","Booked",310
"SH-04","Alder Freight","Delayed",58
"SH-06","Birch Lines","Booked",96
"SH-08","Birch Lines","Delayed",67
`;

test.each<[string, string, Attempt, string[]]>([
  ['typed totals', 'calc-order-total', { edit: typedTotals }, ['ok', 'has 51.0, which is no formula', "E9 is ['']"]],
  [
    'a damaged source column',
    'calc-order-total',
    { edit: (start) => typedTotals(start).replace('Stapler', 'x') },
    ["is 'x', not 'Stapler'", 'no formula', 'E9'],
  ],
  ['a CSV file with quotes', 'calc-export-csv', { edit: (start) => start + csv }, ['ok', 'ok', 'ok']],
  [
    'an export that also changed the source',
    'calc-export-csv',
    { edit: (start) => start.replace(/SH-02.*\n/, '') + csv },
    ['ok', 'ok', "of shipments.ods is ['SH-03'"],
  ],
  [
    'replacing every match',
    'writer-rename-product',
    { edit: (start) => start.replaceAll('Aero', 'Breeze').replaceAll('12 months', '24 months') },
    ['BreezeMax', 'every 24 months', 'BreezeMax'],
  ],
  [
    'the wrong section, and no backup',
    'editor-settings',
    { edit: (start) => start.replace('30', '90').replace('debug = true\n', '') },
    ['there is no file shop.ini.bak', "is ['90', '30', '30']", 'shop.ini'],
  ],
  [
    'keeping version 9 over version 10',
    'files-latest-drafts',
    { edit: (start) => start.replaceAll(/== drafts\/\w+-v(1|2|4|10|11)\.txt\n.*\n/g, '') },
    ['catalogue-v9.txt', 'there is no file published/', "is ['contact.txt']"],
  ],
  ['booking twice', 'web-book-courier', { posts: [booking, booking] }, ['ok', 'ok', 'bookings is 2, not 1']],
  [
    'a lost zero and a box left ticked',
    'web-book-courier',
    { posts: [{ ...booking, fields: { ...booking.fields, postcode: '4109', newsletter: 'on' } }] },
    ["'postcode': '4109'", 'ok', "'newsletter': 'on'"],
  ],
])('the checks tell what they make of %s', async (_, name, attempt, said) => {
  expect(await grade(name, attempt)).toEqual(
    said.map((part) => (part === 'ok' ? part : expect.stringContaining(part))),
  );
});

test.each([
  ['of:=[.C2]*[.D2]', 0],
  ['of:=Quantity*Price', 0],
  ['of:=12*4.25', 1],
  ['of:=ROUND(5.1E1;2)', 1],
  ['of:=VALUE("[51] a")', 1],
])('as a formula on other cells, %s exits with %i', async (formula, exitCode) => {
  const home = await prepared('== a.ods\n# A\n51\n');
  const code = [
    "sheet = work.sheet('a.ods', 'A')",
    'sheet.grid[0, 0] = office.Cell(51, formula=sys.argv[3])',
    'work.sheet = lambda *_: sheet',
    "formulas('a.ods', 'A', 'A1')",
  ];
  expect(await tool(home, 'check', ['It is a formula', code.join('\n'), formula])).toMatchObject({ exitCode });
});

test('set-up refuses a home that has been used', async () => {
  const again = await tool(await prepared('== a.txt\nA\n'), 'prepare');
  expect(again).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('add --reset to --url') });
});
