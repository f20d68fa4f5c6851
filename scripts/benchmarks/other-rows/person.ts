// A person at the console: their eyes on its picture of the desktop, and their hands on its mouse and keyboard.
import type { Page } from 'playwright-core';
import sharp from 'sharp';
import { poll, sleep } from '../../../base/poll.ts';
import type { Desktop } from '../../../library/desktop.ts';
import type { Action } from '../../../protocol/actions.ts';

/** What was done in a rehearsal, and how the screen looked just before. The last has no action. */
export type Cue = { screen: Buffer; action?: Action };

const canvasOf = (page: Page) => page.locator('#screen canvas');
const thumbnail = (png: Buffer): Promise<Buffer> =>
  sharp(png).removeAlpha().greyscale().resize(320, 200, { fit: 'fill' }).raw().toBuffer();

/** A caret, the clock and a path in a title differ from run to run. */
const mostUnlike = 0.01;
const steadyMs = 2000;

async function areAlike(...screens: [Buffer, Buffer]): Promise<boolean> {
  const [one, other] = await Promise.all([thumbnail(screens[0]), thumbnail(screens[1])]);
  return one.filter((grey, at) => Math.abs(grey - (other[at] ?? 0)) > 24).length < mostUnlike * one.length;
}

/** A picture of an app that is still starting, or saving, may not show again. */
export async function steadyScreen(desktop: Desktop): Promise<Buffer> {
  for (let earlier = await desktop.screenshot(); ; ) {
    await sleep(steadyMs);
    const now = await desktop.screenshot();
    if (await areAlike(earlier, now)) return now;
    earlier = now;
  }
}

async function untilItLooksLike(page: Page, screen: Buffer, step: number): Promise<void> {
  const isAlike = async (): Promise<boolean> => {
    const url = await canvasOf(page).evaluate((canvas: { toDataURL(): string }) => canvas.toDataURL());
    return areAlike(screen, Buffer.from(url.slice(url.indexOf(',') + 1), 'base64'));
  };
  if (!(await poll(isAlike, { timeoutMs: 60_000 })))
    throw new Error(`After ${step} actions, the screen did not look as in the rehearsal.`);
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
  for (const [step, { screen, action }] of cues.entries()) {
    await untilItLooksLike(page, screen, step);
    if (action) await perform(page, action);
  }
}
