// @module-tag wide
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type Desktop, launch, expect as see } from '../../index.ts';
import { forms } from '../support/forms.ts';

describe.each(Object.entries(forms))('%s', (toolkit, command) => {
  let desktop: Desktop;
  beforeAll(async () => {
    desktop = await launch({ timeout: 30_000 });
    await desktop.open(command, { window: 'Supplier form' });
  });
  afterAll(() => desktop.close());

  test('a form is filled in by label, in a window that was moved, and its password never shows', async () => {
    await see(desktop.getByLabel('Supplier')).toBeVisible();
    const [{ box } = { box: { x: 0, y: 0, width: 0 } }] = await desktop.windows();
    const grip = { x: box.x + box.width / 2, y: box.y - 12 };
    if (!['firefox', 'chromium'].includes(toolkit))
      await desktop.act({ type: 'drag', path: [grip, { x: grip.x + 130, y: grip.y + 70 }] });

    await desktop.getByLabel('Supplier').fill('first try');
    await desktop.getByLabel('Supplier').fill('Zoë & 東京');
    await desktop.getByLabel('Password').fill('hunter2-in-clear');
    await desktop.getByLabel('Country').selectOption('Japan');
    await desktop.getByRole('checkbox', { name: 'Active' }).check();
    await desktop.getByRole('checkbox', { name: 'Active' }).check();
    await desktop.getByRole('button', { name: 'Save', exact: true }).click();
    await see(desktop.getByText(/^Saved/)).toHaveText('Saved Zoë & 東京|16|true|Japan');

    await see(desktop.getByRole('button', { name: 'Delete' })).not.toBeEnabled();
    const tree = await desktop.ariaSnapshot();
    expect(tree).toMatch(/- textbox "Supplier:?"( \[\w+\])*: "Zoë & 東京"\n/);
    expect(tree).toMatch(/- textbox "Password:?" .*\[password\]\n/);
    expect(tree).not.toMatch(/hunter2|Far away|Germany|Gtk/);
  });

  test('a button that is out of view is scrolled to', async () => {
    await desktop.getByRole('button', { name: 'Far away' }).click();
    await expect.poll(async () => (await desktop.windows())[0]?.title).toContain('Reached');
  });
});
