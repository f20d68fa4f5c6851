// A person at the console: their eyes on its picture of the desktop, and their hands on its mouse and keyboard.
import type { Page } from 'playwright-core';
import sharp from 'sharp';
import { poll } from '../../../base/poll.ts';
import type { Action } from '../../../protocol/actions.ts';

/** What was done in a rehearsal, and how the screen looked just before. The last has no action. */
export type Cue = { screen: Buffer; action?: Action };

const canvasOf = (page: Page) => page.locator('#screen canvas');
const thumbnail = (png: Buffer): Promise<Buffer> =>
  sharp(png).removeAlpha().greyscale().resize(320, 200, { fit: 'fill' }).raw().toBuffer();

/** A caret, the clock and a path in a title differ from run to run. */
const mostUnlike = 0.01;

async function untilItLooksLike(page: Page, screen: Buffer): Promise<void> {
  const wanted = await thumbnail(screen);
  const isAlike = async (): Promise<boolean> => {
    const url = await canvasOf(page).evaluate((canvas: { toDataURL(): string }) => canvas.toDataURL());
    const now = await thumbnail(Buffer.from(url.slice(url.indexOf(',') + 1), 'base64'));
    return now.filter((grey, at) => Math.abs(grey - (wanted[at] ?? 0)) > 24).length < mostUnlike * now.length;
  };
  if (!(await poll(isAlike, { timeoutMs: 60_000 }))) throw new Error('The screen did not look as in the rehearsal.');
}

const browserKeys: Record<string, string> = { ctrl: 'Control', shift: 'Shift', alt: 'Alt' };

async function perform(page: Page, action: Action): Promise<void> {
  if (action.type === 'type') return page.keyboard.type(action.text ?? '', { delay: 60 });
  if (action.type === 'key')
    return page.keyboard.press(action.keys.replaceAll(/\w+/g, (key) => browserKeys[key] ?? key));
  if (action.type !== 'click') throw new Error(`A lesson cannot ${action.type}.`);
  const { x = 0, y = 0, count: clickCount, button } = action;
  const scale = await canvasOf(page).evaluate(
    (canvas: { clientWidth: number; width: number }) => canvas.clientWidth / canvas.width,
  );
  const position = { x: x * scale, y: y * scale };
  await canvasOf(page).click({ position, clickCount, button: button === 'right' ? button : 'left' });
}

export async function follow(page: Page, cues: Cue[]): Promise<void> {
  for (const { screen, action } of cues) {
    await untilItLooksLike(page, screen);
    if (action) await perform(page, action);
  }
}
