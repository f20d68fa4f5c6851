// Steps that would hit the wrong thing, or take the unseen for absent.
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { LocalComputer } from '../../desktop/local.ts';
import { expect as see } from '../../index.ts';
import { Desktop } from '../../library/desktop.ts';
import { fixture } from '../support/files.ts';

let computer: LocalComputer;
let desktop: Desktop;
beforeAll(async () => {
  computer = await LocalComputer.launch();
  desktop = await Desktop.on(computer, { timeout: 30_000 });
});
afterAll(() => desktop.close());

const once = { timeout: 0 };
const button = (name: string) => desktop.getByRole('button', { name, exact: true });
const logged = async () => String(await desktop.readFile('~/log').catch(() => ''));

describe('in a Qt window', () => {
  beforeAll(() => desktop.open(['/usr/bin/python3', fixture('traps-qt.py'), 'log']));
  beforeEach(() => desktop.writeFile('~/log', ''));

  test('a box with three states is clicked until it is as wanted, and an empty combo box has no value', async () => {
    await desktop.getByLabel('Partly').uncheck();
    expect(await logged()).toBe('state 2\nstate 0\n');
    expect(await desktop.getByRole('combobox').inputValue()).toBe('');
  });

  test('a table is read whole, with its empty cells, and rows that are scrolled away are counted on request', async () => {
    const lines = (await desktop.query('text', {})).split('\n').filter((line) => line.includes('\t'));
    expect([lines.length, lines[0], lines[56]]).toEqual([61, 'Order\tNote\tState', 'Order 56\t\tERROR']);
    expect(await desktop.ariaSnapshot()).toMatch(/- table .*\[\d of 60 rows\]/);
    const errors = desktop.getByRole('cell', { name: 'ERROR' });
    await see(errors).toHaveCount(1);
    await see(errors).toHaveCount(2, { anywhere: true });
    await expect(see(desktop.getByText('Order 56')).not.toBeVisible(once)).rejects.toThrow('scrolled away');
    await see(desktop.getByText('Order 56')).not.toBeVisible({ anywhere: false });
  });

  test('a cell that is selected already is filled, though a click on it would open its editor', async () => {
    const cell = desktop.getByCell({ row: 'Order 1', column: 'Note' });
    await cell.click();
    await cell.fill('first');
    expect(await logged()).toBe('cell 1 first\n');
  });

  test("a table's current cell loses the focus to a field", async () => {
    const cell = desktop.getByCell({ row: 'Order 2', column: 'State' });
    await cell.click();
    await see(cell).toBeFocused();
    await desktop.getByLabel('Note').click();
    await see(cell).not.toBeFocused();
  });

  test('a canvas is read before its words count as absent, and is hit at an offset', async () => {
    await desktop.getByLabel('Note').scrollIntoViewIfNeeded();
    await expect(see(desktop.getByText('no data')).not.toBeVisible(once)).rejects.toMatchObject({
      code: 'expect_failed',
    });
    await desktop.getByText('Chart').click({ offset: [40, -10] });
    await expect.poll(logged).toBe('hit 40,-10\n');
  });

  test('nothing is absent from a parent that never was, and an optional step notices a slip', async () => {
    const within = desktop.getByRole('table', { name: 'Invoices' }).getByRole('button');
    await expect(see(within).toHaveCount(0, once)).rejects.toMatchObject({ code: 'unseen' });
    const inWindow = (title: string, name: string) =>
      desktop.window(title).getByRole('button', { name }).scrollIntoViewIfNeeded(once);
    await expect(inWindow('Tlal', 'Close')).rejects.toThrow('Did you mean "Tall"?');
    await expect(inWindow('Preferences', 'Keep')).rejects.toMatchObject({ code: 'unseen' });
    await expect(inWindow('Tip of the day', 'Close')).rejects.toMatchObject({ code: 'not_found' });
  });

  test('no click goes to a tooltip or a banner', async () => {
    await button('Refresh').hover({ offset: [-150, 0] });
    await expect.poll(() => computer.machine.windows.tooltips()).toHaveLength(1);
    await button('Keep').click();
    await expect(button('Hidden').click(once)).rejects.toThrow('covered by another part of its window');
    await expect.poll(logged).toBe('Keep\n');
  });

  test('typing stops when a window takes the focus, and a fill starts again', async () => {
    const text = 'Ring twice at the back door. '.repeat(12).trim();
    await desktop.getByLabel('Note').click();
    await expect(desktop.keyboard.type(text)).rejects.toMatchObject({ code: 'focus_lost' });
    await desktop.window('An update').close();
    await desktop.getByLabel('Note').fill(text);
    expect([await desktop.getByLabel('Note').inputValue(), await logged()]).toEqual([text, '']);
    await desktop.window('An update').close();
    await see(desktop.window('An update')).not.toBeVisible();
  });

  test('a window that is taller than the screen is moved', async () => {
    await button('Far below').click();
    await expect.poll(logged).toBe('Far below\n');
  });
});

describe('with libadwaita', () => {
  beforeAll(async () => {
    await desktop.reset();
    await desktop.open(['/usr/bin/python3', fixture('rows-adw.py'), 'log']);
  });

  test('a row holds its choice or its text, and not its title', async () => {
    await see(desktop.getByLabel('Paper')).toHaveValue('A4');
    await desktop.getByLabel('Paper').selectOption('Letter');
    expect(await logged()).toBe('Letter');
    await desktop.getByLabel('Owner').fill('Zoë');
    expect(await logged()).toBe('Zoë');
  });

  test('a page that has been in front is gone once another is', async () => {
    await desktop.getByRole('tablist').selectOption('Queue');
    expect(await desktop.ariaSnapshot()).not.toContain('Paper');
    await desktop.getByRole('tablist').selectOption('Settings');
    expect(await desktop.ariaSnapshot()).not.toContain('No jobs');
  });

  test('the About window has a tree', async () => {
    await button('About').click();
    await see(button('4.2')).toBeVisible();
  });
});

test('in Swing, a list that opens within its window is hit, and so are rows under a branch that has scrolled away', {
  tags: ['wide'],
}, async () => {
  await desktop.reset();
  await desktop.open(['java', fixture('Outline.java'), 'log']);
  await desktop.getByRole('combobox').selectOption('Brass');
  await desktop.getByRole('tree').selectOption('Bolts > Bolts M18');
  expect(await logged()).toBe('Brass\nBolts M18\n');
});

describe('in a page', () => {
  beforeAll(async () => {
    await desktop.reset();
    await desktop.open(['firefox-esr', fixture('traps.html')], { window: 'Traps' });
  });
  const got = (what: string) =>
    expect.poll(async () => (await desktop.windows())[0]?.title).toContain(`Traps: ${what}`);

  test('a button under a fixed banner is scrolled clear of it', async () => {
    await button('Save').click();
    await got('saved');
    await desktop.getByText('Claim ref').scrollIntoViewIfNeeded();
    await desktop.keyboard.press('Home');
  });

  test('text is read exactly, and transparent text is not visible', async () => {
    expect(await desktop.getByTestId('note').textContent()).toBe(' two  spaces\nand a line');
    const ref = desktop.find({ rightOf: { text: { text: 'Claim ref', mode: 'whole' } } });
    expect(await ref.textContent()).toBe('C-17');
    expect(await desktop.ariaSnapshot()).toContain('Saved twice');
    await see(desktop.getByText('Saved twice')).not.toBeVisible();
  });

  test('a link that wraps, and a button whose wrapper is out of view, are hit', async () => {
    await desktop.getByRole('link').click();
    await got('link');
    await button('Pinned').click();
    await got('fixed');
  });

  test('suggestions that leaving a field has closed come back for a step that picks one', async () => {
    await desktop.getByLabel('Street').fill('Main');
    await see(desktop.getByText('Main Street')).not.toBeVisible();
    await desktop.getByText('Main Street').click();
    await got('hint');
  });

  test('they come back for a check too', async () => {
    await desktop.getByLabel('Street').fill('Mai');
    await see(desktop.getByText('Main Street')).not.toBeVisible();
    await see(desktop.getByText('Main Street')).toBeVisible();
  });

  test('text that was below a field before the typing is no suggestion, so the field is checked first', async () => {
    await button('New').click();
    await desktop.getByLabel('Count').fill('250', { timeout: 2000 });
    await expect(desktop.getByText('Book it').click()).rejects.toThrow('it reads "100"');
  });

  test('nothing is absent behind a modal dialog', async () => {
    await button('Ask').click();
    await see(button('Never mind')).toBeVisible();
    await expect(see(desktop.getByText('Claim ref')).not.toBeVisible(once)).rejects.toThrow(
      /behind dialog|Claim ref: C-17/,
    );
    await expect(see(desktop.getByText('Error')).not.toBeVisible(once)).rejects.toMatchObject({ code: 'unseen' });
    await see(desktop.getByRole('dialog', { name: 'Sure' }).getByText('Error')).not.toBeVisible();
    await button('Never mind').click();
    await see(desktop.getByRole('dialog', { name: 'Sure' }).getByText('Error')).not.toBeVisible();
  });
});
