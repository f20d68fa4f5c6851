// Steps that could end well by their own account, with something else in the app.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { type Desktop, launch, expect as see } from '../../index.ts';
import { fixture } from '../support/files.ts';

let desktop: Desktop;
beforeAll(async () => {
  desktop = await launch({ timeout: 30_000 });
});
afterAll(() => desktop.close());

const once = { timeout: 0 };
const press = (name: string) => desktop.getByRole('button', { name, exact: true }).click();
const failsAs = (code: string, step: Promise<unknown>) => expect(step).rejects.toMatchObject({ code });

async function open(form: string) {
  await desktop.reset();
  await desktop.open(['/usr/bin/python3', fixture('ledger-qt.py'), form]);
}

async function saved() {
  await press('Save');
  return String(await desktop.readFile('log'));
}

test("no key goes to a locked cell, a row's box is found in any column, and a mistyped column proves nothing", async () => {
  await open('posted');
  await failsAs('wrong_kind', desktop.getByCell({ row: 'Entry 2', column: 'Entry' }).fill(''));
  await desktop.getByCell({ row: 'Entry 3' }).uncheck();
  await failsAs('unseen', see(desktop.getByCell({ row: 'Entry 2', column: 'Claered' })).toHaveCount(0, once));
  expect(await saved()).toBe('[2, 2, 0]');
});

test('a cell that only a double click edits is filled, but no key goes to a dialog that one opens', async () => {
  await open('drafts');
  await desktop.getByCell({ row: 'Entry 1', column: 'Entry' }).fill('Rent');
  expect(await saved()).toBe('Rent');
  await failsAs('wrong_kind', desktop.getByCell({ row: 'Entry 2', column: 'Entry' }).fill('Fees'));
  await see(desktop.window('Post').getByRole('textbox')).toHaveValue('');
});

test('no row is absent from a long table that a dialog blocks', async () => {
  await open('long');
  await press('Close year');
  await see(desktop.window('Refused')).toBeVisible();
  await failsAs('unseen', see(desktop.getByCell({ row: 'Entry 2900' })).toHaveCount(0, once));
});

test('a path stays within its branch, or its menu', async () => {
  await open('accounts');
  const tree = desktop.getByRole('tree');
  await tree.selectOption('Income > Interest');
  expect(await saved()).toBe('Income');
  await failsAs('not_found', tree.selectOption('Income > Rent', { timeout: 1000 }));
  await failsAs('not_found', desktop.menu(['File', 'Save'], { timeout: 1000 }));
});

test('a Tab has the app check a field that was kept open, and a later field may not turn a radio button', async () => {
  await open('entry');
  await press('New');
  await desktop.getByLabel('Count').fill('250', { timeout: 1000 });
  await failsAs('no_effect', desktop.keyboard.press('Tab'));
  await desktop.getByLabel('Debit').check();
  await desktop.getByLabel('Payee').fill('Acme');
  await failsAs('changed_since', press('Save'));
});

test('a date is not taken with its day and month swapped, and goes into a short form', async () => {
  await open('entry');
  await expect(desktop.getByLabel('Paid').fill('2027-03-04')).rejects.toThrow('for a different date, 03/04/2027');
  await desktop.getByLabel('Due').fill('2027-03-04');
  await desktop.getByLabel('Debit').check();
  await desktop.getByLabel('Credit').click();
  expect(await saved()).toBe('False 2027-03-04');
});

test('a cell that is redrawn with no word to the tree is read as it shows', async () => {
  await desktop.reset();
  await desktop.open(['/usr/bin/python3', fixture('tables-gtk.py'), '3', 'redrawn']);
  const now = (row: string) => desktop.getByCell({ row, column: 'Now' });
  await see(now('Balance')).toHaveText('$ 1,000.00');
  await now('Count').click();
  await see(now('Balance')).toHaveText('$ -957.50');
  await failsAs('expect_failed', see(desktop.getByText('$ 1,000.00')).toBeVisible(once));
  const texts: string[] = [];
  for (const row of ['Balance', 'State', 'Note', 'Count']) texts.push(await now(row).textContent());
  expect(texts).toEqual(['$ -957.50', 'booked', 'A long text that is cut off at 12345', '7']);
  await expect(desktop.getByRole('table').extract(once)).rejects.toThrow(/shows "(\$ -957.50|booked)", but the app/);
});

test('a redrawn amount is read if it fits its column, and not if it is cut off', async () => {
  await desktop.reset();
  await desktop.open(['/usr/bin/python3', fixture('tables-gtk.py'), '3', 'balances']);
  const now = (row: string) => desktop.getByCell({ row, column: 'Now' });
  await see(now('Shorter')).toHaveText('$ 1,000.00');
  await desktop.getByText('Far longer').click();
  await see(now('Shorter')).toHaveText('$ 957.50');
  expect([await now('Shorter').textContent(), await now('As long').textContent()]).toEqual(['$ 957.50', '$ 2,042.58']);
  for (const row of ['Longer', 'Far longer']) await failsAs('unsure', now(row).textContent(once));
});

test('the cells of a tree are not taken for redrawn ones', async () => {
  await desktop.reset();
  await desktop.open(['/usr/bin/python3', fixture('tables-gtk.py'), '3', 'branches']);
  const names = ['Savings', 'Checking', 'Assets', 'Loans 2027'].flatMap((name) => [name, `${name} abroad`]);
  for (const name of names) expect(await desktop.getByText(name, { exact: true }).textContent()).toBe(name);
  expect((await desktop.getByRole('treegrid').extract()).rows.map(({ Name }) => Name)).toEqual(names);
});
