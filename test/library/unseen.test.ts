// What cannot be seen is unknown: it is neither absent, nor as it should be.
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { connect, type Desktop, expect as see } from '../../index.ts';
import { kill, pidOf } from '../faults/processes.ts';
import { project, resultsIn } from '../flow/project.ts';
import { deskhand, type Served, startServe, tokens } from '../support/cli.ts';
import { fixture } from '../support/files.ts';
import { forms, noTreeApp } from '../support/forms.ts';

let served: Served;
let desktop: Desktop;
beforeAll(async () => {
  served = await startServe();
  desktop = await connect(served.url, { token: tokens.driver, timeout: 30_000 });
});
afterAll(() => served.stop());
beforeEach(() => desktop.reset());

const once = { timeout: 0 };
const button = (name: string) => desktop.getByRole('button', { name, exact: true });

test('a value that was dropped or cut short fails its step', async () => {
  await desktop.open(['/usr/bin/python3', fixture('forgetful-gtk.py')]);
  const briefly = { timeout: 1500 };
  await desktop.query('declare', { name: 'LONG', value: 'sesame-4711' });
  await expect(desktop.getByLabel('Deaf').fill('hunter2', briefly)).rejects.toThrow('it is empty after typing');
  await expect(desktop.getByLabel('Short').fill([{ secret: 'LONG' }], briefly)).rejects.toThrow('4 characters, not 11');
  await expect(see(desktop.getByLabel('Short')).toHaveText('', once)).rejects.toThrow('never read');
  await desktop.getByLabel('Short').fill('');
  await expect(desktop.getByLabel('Fickle').selectOption('Japan', { timeout: 3000 })).rejects.toThrow(
    'reports no value',
  );
  await desktop.getByLabel('Silent').selectOption('Germany');
  await see(desktop.window('Chose Germany')).toBeVisible();
});

test('nothing is absent from an app that has lost its tree, while other apps are still judged', async () => {
  await desktop.open(forms.gtk3);
  await desktop.open(noTreeApp);
  // The tree has not been read yet, so nothing is known of what the app had.
  const old = kill(served.pid, 'accessibility bus');
  await expect.poll(() => pidOf(served.pid, 'accessibility bus') ?? old).not.toBe(old);
  const form = desktop.window('Supplier form');
  const claims = [
    () => see(button('Save')).not.toBeVisible(once),
    () => see(button('Save')).toHaveCount(0, once),
    () => see(desktop.getByText('No such words')).not.toBeVisible(once),
    () => see(form).not.toContainText('Ready', once),
    () => see(form).not.toMatchAriaSnapshot('- button "Save"', once),
    () => see(desktop).not.toMatchAriaSnapshot('- button "Save"', once),
  ];
  for (const claim of claims)
    await expect(claim()).rejects.toMatchObject({ code: 'no_tree', message: expect.stringContaining('lost its tree') });

  const cwd = project({ 'a.yaml': 'steps: [{ click: { role: button, name: Save, optional: true, timeoutMs: 1 } }]' });
  await deskhand(['test', 'a.yaml', '--out', 'out', '--url', served.url], {
    cwd,
    env: { DESKHAND_TOKEN: tokens.driver },
  });
  expect(JSON.stringify(resultsIn(cwd))).toContain('lost its tree');

  await see(desktop.window('Parcel desk').getByText('Postponed')).not.toBeVisible();
  await form.close();
  await see(form).not.toBeVisible();
  await see(button('Save')).not.toBeVisible();
});

test('an app is still read after the registry has ended', async () => {
  await desktop.open(forms.qt);
  await see(button('Save')).toBeVisible();
  kill(served.pid, 'accessibility registry');
  await expect(see(button('Save')).not.toBeVisible({ timeout: 300 })).rejects.toThrow(
    'Expected the button "Save" not to be visible',
  );
  await see(button('Save')).toBeVisible();
});

test('a button is not absent from a window without a tree that shows its name', async () => {
  await desktop.open(noTreeApp);
  await see(desktop.getByText('Book later')).toBeVisible();
  await expect(see(button('Book later')).not.toBeVisible(once)).rejects.toThrow('found button "Book later"');
  // A flat button looks like any text.
  await expect(see(button('Recipient')).not.toBeVisible(once)).rejects.toThrow('has no tree, and shows "Recipient"');
  await expect(button('Recipient').scrollIntoViewIfNeeded(once)).rejects.toMatchObject({ code: 'no_tree' });
  await expect(see(desktop.getByRole('button')).toHaveCount(0, once)).rejects.toMatchObject({ code: 'no_tree' });
  await see(button('Cancel')).not.toBeVisible();
  await see(desktop.getByRole('dialog')).not.toBeVisible();
});
