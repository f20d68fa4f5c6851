// The console in Chromium, against a real desktop.
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import type { Point } from '../../base/geometry.ts';
import type { Locator } from '../../index.ts';

export { launchBrowser } from '../support/chromium.ts';

/** A tab in a browser profile of its own. The test fails on a script error, a CSP violation or an outside request. */
export async function newTab(browser: Browser, link: string, options: BrowserContextOptions = {}) {
  // With no graphics card, one pulsing dot keeps a core busy.
  const context = await browser.newContext({
    viewport: { width: 1280, height: 720 },
    reducedMotion: 'reduce',
    ...options,
  });
  const faults: string[] = [];
  const checkHost = (url: string) => {
    if (/^(http|ws)/.test(url) && new URL(url).host !== new URL(link).host) faults.push(`Outside request: ${url}`);
  };
  await context.exposeFunction('reportFault', (fault: string) => faults.push(fault));
  await context.addInitScript(
    `addEventListener('securitypolicyviolation', (event) => reportFault('CSP: ' + event.violatedDirective))`,
  );
  context.on('request', (request) => checkHost(request.url()));
  context.on('weberror', (error) => faults.push(String(error.error().stack)));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  const page = await context.newPage();
  page.on('websocket', (socket) => checkHost(socket.url()));
  return page;
}

export async function untilConnected(page: Page) {
  await page.locator('#screen canvas').waitFor();
  await page.locator('#screen-status').waitFor({ state: 'hidden' });
}

export const buttonIn = (page: Page, name: string) => page.getByRole('button', { name, exact: true });

export const untilText = (page: Page, selector: string, text: string) =>
  expect.poll(async () => (await page.locator(selector).allTextContents()).join('\n')).toContain(text);

export async function middleOf(locator: Locator): Promise<Point> {
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + (width >> 1), y: y + (height >> 1) };
}

/** Clicks a point of the desktop on the scaled canvas. */
export async function clickOn(page: Page, { x, y }: Point) {
  const canvas = page.locator('#screen canvas');
  const scale = await canvas.evaluate((element: HTMLCanvasElement) => element.clientWidth / element.width);
  await canvas.click({ position: { x: x * scale, y: y * scale } });
}

/** Writes in the task box, once it is in the named mode, and sends. */
export async function say(page: Page, mode: 'Task' | 'Message' | 'Answer' | 'Follow-up', text: string) {
  await page.locator('#send:enabled').waitFor();
  await page.getByLabel(mode, { exact: true }).fill(text);
  await page.keyboard.press('Enter');
}

/** Whether the live screen has a pixel of this colour, give or take what JPEG does to it. */
export function screenShows(page: Page, colour: readonly number[]) {
  return page.locator('#screen canvas').evaluate((canvas: HTMLCanvasElement, wanted) => {
    const pixels = canvas.getContext('2d')?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
    for (let at = 0; at < pixels.length; at += 4) {
      if (wanted.every((part, index) => Math.abs((pixels[at + index] ?? 0) - part) < 12)) return true;
    }
    return false;
  }, colour);
}
