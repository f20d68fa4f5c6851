// Steps in a window that shows only pixels, judged by what the app saved.
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import type { LocalComputer } from '../../desktop/local.ts';
import { type Desktop, launch, expect as see } from '../../index.ts';
import { fixture } from '../support/files.ts';

let desktop: Desktop;
const briefly = { timeout: 1000 };
const text = (words: string) => desktop.getByText(words, { exact: true });
const field = (label: string) => desktop.getByLabel(label, { exact: true });
const beside = (caption: string) => desktop.find({ rightOf: { text: { text: caption, mode: 'whole' } } });

async function saved(button = 'Save') {
  await desktop.writeFile('saved.json', '');
  await text(button).click();
  await expect.poll(async () => String(await desktop.readFile('saved.json'))).toContain('}');
  return JSON.parse(String(await desktop.readFile('saved.json')));
}

beforeAll(async () => {
  desktop = await launch({ timeout: 30_000, size: '1280x1000' });
});
beforeEach(async () => {
  await desktop.reset();
  await desktop.open(['/usr/bin/python3', '-B', fixture('sight-tk.py')]);
});
afterAll(() => desktop.close());

test('a caption leads to its field, while another has the focus', async () => {
  await text('Amount').fill('42');
  await field('Notes').fill('Two\nlines');
  await field('Password').fill('hunter2');
  expect(await saved()).toMatchObject({ Supplier: 'Acme', Amount: '42', Notes: 'Two\nlines', Password: 'hunter2' });
});

test('nothing is typed where no caret shows, or where there is no field', async () => {
  await expect(field('Locked').fill('9', briefly)).rejects.toThrow('did not put the text cursor');
  await expect(text('Payment failed').fill('9', briefly)).rejects.toThrow('no field shows');
  expect(await saved()).toMatchObject({ Supplier: 'Acme', Locked: '7', Amount: '' });
});

test('a value that is longer than its field is read back whole', async () => {
  await field('Short').fill('0O1lI and much more');
  await desktop.keyboard.type('!');
  expect(await saved()).toMatchObject({ Short: '0O1lI and much more!' });
});

test('what is out of view is copied, and the clipboard is put back', async () => {
  const { clipboard } = desktop.computer as LocalComputer;
  await clipboard.write('kept');
  expect(await field('Reference').inputValue()).toBe('PO-10O1-l1I0-and a tail that is out of view');
  expect(await field('Remote').inputValue()).toBe('DE02 1001 0010 0000 0123 45');
  expect(await clipboard.read()).toBe('kept');
});

test('a text is read exactly, or not at all', async () => {
  expect(await beside('Account').textContent()).toBe('DE02 1001 0010');
  expect(await beside('Total').textContent()).toBe('-1.234,50 €');
  await expect(beside('Address').textContent(briefly)).rejects.toMatchObject({ code: 'unsure' });
});

test('light text on colour, and large text over two lines, are not absent', async () => {
  for (const words of ['Payment failed', 'not sent to the bank'])
    await expect(see(desktop.getByText(words)).not.toBeVisible({ timeout: 0 })).rejects.toThrow('found text');
  await see(desktop.getByText('Payment sent')).not.toBeVisible();
});

test('a caption with an umlaut is clicked, and one with another digit is not', async () => {
  await expect(text('Delete batch 13').click(briefly)).rejects.toMatchObject({ code: 'not_found' });
  expect(await saved('Löschen')).toMatchObject({ button: 'Löschen' });
});

test('a snapshot has its fields, and their references work', async () => {
  const snapshot = await desktop.waiter.query('snapshot', {});
  const [, ref] = /textbox "Supplier".* \[ref=(\w+)\]: "Acme"/.exec(snapshot) ?? [];
  await desktop.find({ ref }).fill('Northwind');
  expect(await saved()).toMatchObject({ Supplier: 'Northwind' });
});
