// A picture names one place, or none.
import { join } from 'node:path';
import sharp from 'sharp';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { type Desktop, launch, expect as see } from '../../index.ts';
import { fixture, readIfThere, tempFolder } from '../support/files.ts';

let desktop: Desktop;
let log: string;
/** The pictures are cut from this, which was taken before the pointer came near. */
let screenshot: Buffer;
let corner: { x: number; y: number };

const at = (x: number, y: number) => desktop.find({ at: [x, y], window: { text: 'Pictures', mode: 'whole' } });
const cut = (x: number, y: number) =>
  sharp(screenshot).extract({ left: corner.x + x, top: corner.y + y, width: 160, height: 32 });
const button = async (x: number, y: number) => desktop.getByImage(await cut(x, y).toBuffer());
const clicks = (name: string) => () => (readIfThere(log) ?? '').split('\n').filter((line) => line.startsWith(name));
const once = { timeout: 0 };

beforeAll(async () => {
  log = join(tempFolder(), 'clicks.txt');
  desktop = await launch({ timeout: 30_000 });
  await desktop.open(['/usr/bin/python3', '-B', fixture('pictures-tk.py'), log]);
  await at(400, 190).hover();
  corner = await at(0, 0).boundingBox();
  screenshot = await desktop.screenshot();
});
afterAll(() => desktop.close());

test('a button whose digit has changed is not clicked again, and the miss says where', async () => {
  const batch = await button(20, 20);
  await batch.click();
  await see(batch).not.toBeVisible();
  await at(400, 190).hover();
  await expect(batch.click(once)).rejects.toThrow(
    `Nearest: the place at (${corner.x + 20}, ${corner.y + 20}), which differs in`,
  );
  expect(clicks('Delete')()).toEqual(['Delete batch 13']);
});

test('a button is found while the pointer lights it up, also by a picture of twice its size', async () => {
  const next = await button(20, 70);
  await next.click();
  await next.click();
  const large = await sharp(await cut(20, 70).toBuffer())
    .resize(320, 64)
    .toBuffer();
  await desktop.getByImage(large).click();
  await expect.poll(clicks('Next')).toHaveLength(3);
});

test('a red button that has turned green under the pointer is not the red one', async () => {
  const red = await button(20, 120);
  await red.click();
  await see(red).not.toBeVisible();
  await expect(red.click(once)).rejects.toThrow('the same shapes in other colours');
  expect(clicks('Pump')()).toHaveLength(1);
});

test('twins are ambiguous, though one is lit', async () => {
  await at(300, 36).hover();
  await expect((await button(220, 20)).click(once)).rejects.toMatchObject({ code: 'ambiguous' });
  expect(clicks('Twin')()).toEqual([]);
});

test('a transparent ground fits a coloured one', async () => {
  const plus = '<svg width="32" height="32"><path d="M12 4h8v8h8v8h-8v8h-8v-8h-8v-8h8z" fill="#06c"/></svg>';
  await desktop.getByImage(await sharp(Buffer.from(plus)).png().toBuffer()).click();
  await expect.poll(clicks('plus')).toHaveLength(1);
});
