// Pixels that suggest what is not so.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type Desktop, launch, expect as see } from '../../index.ts';
import { toTarget } from '../../protocol/targets.ts';
import { fixture } from '../support/files.ts';

let desktop: Desktop;
const briefly = { timeout: 500 };
const field = (label: string) => desktop.getByLabel(label, { exact: true });
const state = async () => JSON.parse(String(await desktop.readFile('state.json')));

beforeAll(async () => {
  desktop = await launch({ timeout: 30_000 });
});
afterAll(() => desktop.close());

describe('in a form', () => {
  beforeAll(() => desktop.open(['/usr/bin/python3', '-B', fixture('misleading-tk.py')]));

  test('looking for absent text turns the wheel over no number field', async () => {
    await see(desktop.getByText('Error')).not.toBeVisible();
    await field('City').fill('Bonn');
    await expect.poll(state).toMatchObject({ city: 'Bonn', counts: ['100'] });
  });

  test('a field that takes the Tab as text does not keep it', async () => {
    await field('Memo').fill('hello');
    await expect.poll(state).toMatchObject({ memo: 'hello' });
  });

  test('a row that only has a colour is still selected', async () => {
    await field('Customer').selectOption('Initech');
    await expect.poll(state).toMatchObject({ customers: ['Initech'] });
  });

  test('a box that is neither ticked nor empty is not taken for either', async () => {
    await expect(see(field('Frozen')).not.toBeChecked(briefly)).rejects.toMatchObject({ code: 'expect_failed' });
    await field('Unset').check();
    await expect.poll(state).toMatchObject({ unset: true });
  });

  test('a lone dash is a value, and a cell that its column cuts off is none', async () => {
    expect(await field('Discount').inputValue()).toBe('-');
    const payer = (row: string) => desktop.getByCell({ row, column: 'Payer' });
    expect(await payer('A-2').textContent()).toBe('Acme');
    await expect(payer('A-1').textContent(briefly)).rejects.toMatchObject({ code: 'unsure' });
  });
});

describe('in a terminal', () => {
  const secret = 'k7Qx2VfT9wLr4ZnY5cGsmB8vKd31HpYc';
  const red = (text: string) => `\u001B[31m${text}\u001B[0m`;
  const lines = [
    `Status: ${red('not')} approved`,
    `Balance: ${red('-')}250.00`,
    'Ran test_invoice',
    `key=${red(secret.slice(0, 20))}`,
    secret.slice(20),
    'Done',
  ];
  beforeAll(async () => {
    await desktop.reset();
    await desktop.open(['xterm', '-hold', '-e', 'printf', String.raw`%s\n\n`, ...lines]);
  });

  test('a word or a sign in another colour is a part of its line', async () => {
    const read = (start: string) => desktop.getByText(start).textContent();
    expect([await read('Status'), await read('Balance'), await read('Ran')]).toEqual([
      'Status: not approved',
      'Balance: -250.00',
      'Ran test_invoice',
    ]);
  });

  test('a secret in another colour, and its end on the next line, are painted over', async () => {
    expect(await desktop.ariaSnapshot()).toContain(secret.slice(20));
    await desktop.query('declare', { name: 'KEY', value: secret });
    const snapshot = await desktop.ariaSnapshot();
    expect(snapshot).toContain('Done');
    expect(snapshot).not.toMatch(/k7Qx|HpYc/);
  });
});

test('a table as wide as its window stays one, wherever its highlight is', async () => {
  const script = `import tkinter as tk
from tkinter import ttk
table = ttk.Treeview(columns=["Part", "Price"], show="headings", height=8)
for name in "Part", "Price": table.heading(name, text=name)
for number in range(20, 40): table.insert("", "end", values=[f"Gear {number}", f"{number}.50"])
table.pack()
tk.Entry().pack(pady=40)
tk.mainloop()`;
  await desktop.reset();
  await desktop.open(['/usr/bin/python3', '-c', script]);
  const priceOf = (number: number) => desktop.getByCell({ row: `Gear ${number}`, column: 'Price' });
  for (const [chosen, wanted] of [
    [23, 21],
    [26, 38],
    [38, 20],
  ] as const) {
    await priceOf(chosen).click();
    expect(await priceOf(wanted).textContent()).toBe(`${wanted}.50`);
  }
  const byKey = (keyColumn: string) => desktop.find(toTarget({ row: '21.50', keyColumn, column: 'Part' }));
  expect(await byKey('Price').textContent()).toBe('Gear 21');
  await expect(byKey('Part').textContent(briefly)).rejects.toMatchObject({ code: 'not_found' });
});
