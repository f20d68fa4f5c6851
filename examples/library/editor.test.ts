// npm run build && node --test examples/library/editor.test.ts
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { expect, launch } from 'deskhand';

await test('the editor asks before it drops a change, and saves it', async (context) => {
  const desktop = await launch();
  context.after(() => desktop.close());
  await desktop.writeFile('~/order.txt', '12 boxes');
  await desktop.open(['mousepad', '~/order.txt']);

  const editor = desktop.window('order.txt');
  await expect(editor.getByRole('textbox')).toHaveValue('12 boxes');
  await editor.getByRole('textbox').fill('20 boxes');
  await editor.close();
  await desktop.getByRole('button', { name: 'Save', exact: true }).click();

  await expect(editor).not.toBeVisible();
  assert.equal(String(await desktop.readFile('~/order.txt')), '20 boxes');
});
