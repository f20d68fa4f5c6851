// Habits of real apps that a recording must see through, each recorded by pixels and replayed on another row.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { LocalComputer } from '../../desktop/local.ts';
import { Desktop } from '../../library/desktop.ts';
import { calcTasks } from '../../scripts/benchmarks/other-rows/apps/calc.ts';

import { button, click, inRow, key, label, type Sight, type } from '../../scripts/benchmarks/other-rows/moves.ts';
import { type App, type Task, task } from '../../scripts/benchmarks/other-rows/task.ts';
import { tryTask } from '../../scripts/benchmarks/other-rows/trial.ts';
import { fixture, tempFolder } from '../support/files.ts';
import { startPages } from '../support/site.ts';

const slow = { timeout: 240_000 };

/** Gives the flow, once the app has stored just what each row asks for. */
async function expectRight(given: Task): Promise<string> {
  const { flow, own, rows } = await tryTask(given, tempFolder(), { skipsOwn: given.rows.length > 0 });
  const faults = (given.rows.length > 0 ? rows : [own]).filter(({ outcome }) => outcome !== 'right');
  expect(faults, flow).toEqual([]);
  return flow;
}

/** Its page stores a record by asking for `/add/RECORD`. */
const appAt = ({ url, visits }: { url: string; visits: string[] }): App => ({
  name: 'Site',
  seed: () => undefined,
  stored: () => visits.filter((path) => path.startsWith('/add/')),
  open: () => ['firefox-esr', url],
});

test('fields with hints and no captions take a value that the app signs, and an empty one', slow, async () => {
  const app: App = {
    name: 'Expenses',
    seed: () => undefined,
    stored: (files) => readFileSync(join(files, 'log'), { encoding: 'utf8', flag: 'a+' }).split('\n').filter(Boolean),
    open: () => ['/usr/bin/python3', fixture('expense-gtk.py'), '~/files/log'],
  };
  const first: Sight = (desktop) => desktop.getByRole('textbox').first();
  const flow = await expectRight(
    task({
      name: 'expense',
      app,
      text: 'Book the amount ${amount} for ${payee}, with the memo ${memo}.',
      columns: ['amount', 'payee', 'memo'],
      own: ['-42.50', 'Acme', 'Pens'],
      moves: [click(first), type('42.50\tAcme\tPens'), click(button('Book'))],
      valid: [['an empty cell', '-7.05', '', 'Stamps']],
      invalid: [['a refund', '15.00', 'Bolt', 'Drill']],
      change: (values) => ({ adds: [Object.values(values).join('|')] }),
    }),
  );
  expect(flow).toContain('name: Book, commits: true');
});

test("a click in a page's own dialog is not taken for the table behind it", { ...slow, tags: ['wide'] }, async () => {
  const cells = `<tr>${'<td>12.50</td>'.repeat(20)}</tr>`.repeat(20);
  using site = await startPages({
    '/': `<title>Journal</title><table>${cells}</table>
      <div style="position: fixed; inset: 0; background: white; padding: 40px">
        <input id="payee" aria-label="Payee" style="width: 400px; height: 80px">
        <button style="width: 200px; height: 80px" onclick="fetch('/add/' + payee.value)">Add</button>
      </div>`,
  });
  await expectRight(
    task({
      name: 'journal',
      app: appAt(site),
      text: 'Add ${payee}.',
      columns: ['payee'],
      own: ['Acme'],
      moves: [click(label('Payee')), type('Acme'), click(button('Add'))],
      valid: [],
      invalid: [],
      change: ({ payee }) => ({ adds: [`/add/${payee}`] }),
    }),
  );
});

test("a sheet's row is found below the screen, and then above it", { ...slow, tags: ['wide'] }, async () => {
  const [count] = calcTasks as [Task];
  await expectRight({ ...count, rows: count.rows.filter(({ about }) => /last row|row above/.test(about)) });
});

test('a form in a table goes by its captions, and a message in a layout table confirms it', {
  ...slow,
  tags: ['wide'],
}, async () => {
  using site = await startPages({
    '/': `<title>Customers</title><table><tr><td>Menu</td><td><a href="/">Customers</a><div id="said"></div>
      <table>
        <tr><td>Town</td><td><textarea id="town">Ghent</textarea></td></tr>
        <tr><td>Remark</td><td><textarea id="remark"></textarea></td></tr>
      </table>
      <button onclick="save()">Save</button><div style="height: 2000px"></div><p>The end</p></td></tr></table>
      <script>
        async function save() {
          if (town.value) await fetch('/add/' + town.value + '/' + remark.value);
          said.textContent = town.value ? '1 row(s) affected.' : 'The town is missing.';
        }
      </script>`,
  });
  const flow = await expectRight(
    task({
      name: 'customer',
      app: appAt(site),
      text: 'Enter ${city} and ${note}.',
      columns: ['city', 'note'],
      own: ['Bergen', 'Fragile'],
      moves: [
        click(inRow('Town', 'textbox')),
        key('ctrl+a'),
        type('Bergen'),
        click(inRow('Remark', 'textbox')),
        type('Fragile'),
        click(button('Save')),
      ],
      valid: [['another town', 'Cork', 'Late']],
      invalid: [['an empty cell', '', 'Lost']],
      change: ({ city, note }) => ({ adds: [`/add/${city}/${note}`] }),
    }),
  );
  expect(flow).toContain('expect: { role: textbox, row: Remark, value: "" }');
  expect(flow).not.toContain('Ghent');
});

test('a figure is read from its row in a table that has no headings, and empty cells', {
  ...slow,
  tags: ['wide'],
}, async () => {
  const row = (order: string, total: string): string =>
    `<tr><td></td><td><a href="#">Edit</a></td><td>${order}</td><td>${total}</td></tr>`;
  const totals: Record<string, string> = { 'A-11': '474.01', 'A-12': '80.55' };
  using site = await startPages({
    '/': `<title>Orders</title><table border>${Object.entries(totals)
      .map(([order, total]) => row(order, total))
      .join('')}</table>
      <input id="paid" aria-label="Paid"><button onclick="fetch('/add/' + paid.value)">Save</button>`,
  });
  await expectRight(
    task({
      name: 'paid',
      app: appAt(site),
      text: 'Enter the total of ${order}.',
      columns: ['order'],
      own: ['A-11'],
      moves: [click(inRow('A-11', 'link', 'Edit')), click(label('Paid')), type('474.01'), click(button('Save'))],
      valid: [['the next row', 'A-12']],
      invalid: [],
      change: ({ order }) => ({ adds: [`/add/${totals[order]}`] }),
    }),
  );
});

test('the first look at Firefox already has its page', { ...slow, tags: ['wide'] }, async () => {
  using site = await startPages({
    '/': '<title>Shop</title><button style="position: fixed; inset: 0; width: 100%">Order</button>',
  });
  const computer = await LocalComputer.launch({});
  onTestFinished(() => computer.close());
  const desktop = await Desktop.on(computer);
  await desktop.act({ type: 'open', command: ['firefox-esr', site.url], window: 'Shop' });
  const { shown } = await desktop.query('context', { points: [] });
  expect(shown).toContainEqual(expect.objectContaining({ role: 'button', text: 'Order' }));
});

test('a panel that Qt docks is no dialog', slow, async () => {
  const computer = await LocalComputer.launch({});
  onTestFinished(() => computer.close());
  const desktop = await Desktop.on(computer, { timeout: 30_000 });
  await desktop.act({ type: 'open', command: ['/usr/bin/python3', fixture('docked-qt.py')], window: 'Docked' });
  await desktop.getByRole('button', { name: 'Apply' }).boundingBox();
  expect(await desktop.ariaSnapshot()).not.toContain('dialog');
});
