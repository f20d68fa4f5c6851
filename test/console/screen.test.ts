// The live screen over a bad network, with the person's own clipboard, and on a phone.
// @module-tag wide
import { mkdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { colours } from '../agent/scripted.ts';
import { clientOf, type Served, startServe } from '../support/cli.ts';
import { readIfThere, tempFolder } from '../support/files.ts';
import { Probe } from '../support/probe.ts';
import { startRelay } from '../support/relay.ts';
import { buttonIn, launchBrowser, newTab, screenShows, untilConnected, untilText } from './browser.ts';

let browser: Browser;
let served: Served;
const probe = new Probe();
const files = join(tempFolder(), 'files');
const phone = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };

const act = async (...actions: unknown[]) =>
  expect(await served.driver.json('POST', '/v1/actions', { actions })).toMatchObject({ ok: true });
const untilAppHas = (text: string) => expect.poll(() => probe.text()).toBe(text);

beforeAll(async () => {
  mkdirSync(files);
  [browser, served] = await Promise.all([launchBrowser(), startServe([], { cwd: dirname(files) })]);
  await act({ type: 'open', command: probe.command, window: 'Probe' });
});
beforeEach(() => act({ type: 'key', keys: 'ctrl+a' }, { type: 'key', keys: 'Delete' }));
afterEach(() => served.console.send('PUT', '/v1/control', { holder: 'agent' }));
afterAll(() => Promise.all([browser?.close(), served?.stop()]));

async function open(link = served.link, options?: BrowserContextOptions, script = '') {
  const page = await newTab(browser, link, options);
  // As on plain HTTP.
  await page.addInitScript(`delete Navigator.prototype.clipboard; ${script}`);
  await page.goto(link);
  await untilConnected(page);
  return page;
}

async function takeOver(page: Page, name = 'Take over') {
  await buttonIn(page, name).click();
  await untilText(page, '#screen-hint', 'Your keys go to the desktop');
}

/** Copies on the person's own machine, and goes back to the desktop. */
async function copyOwn(page: Page, text: string) {
  await page.locator('#words').fill(text);
  await page.keyboard.press('Control+a');
  await page.keyboard.press('Control+x');
  await page.keyboard.press('F8');
}

async function press(page: Page, ...keys: string[]) {
  for (const key of keys) await page.keyboard.press(key);
}

test('says so when the network stalls, recovers by itself, and drops the keys that were held up', async () => {
  const relay = await startRelay(served.url);
  const page = await open(served.link.replace(served.url, relay.url));
  await takeOver(page);
  await page.keyboard.type('a');
  await untilAppHas('a');

  relay.stall();
  await page.keyboard.type('late');
  await buttonIn(page, 'Hand back').click();
  await untilText(page, '#control-title', 'Connection lost');
  await untilText(page, '.toast', 'does not answer');
  expect(await page.locator('#app').innerText()).not.toMatch(/Ready|You have control|Your keys go/);

  let screenUrl = '';
  page.on('websocket', (socket) => {
    if (socket.url().includes('/v1/vnc')) screenUrl = socket.url();
  });
  relay.recover();
  await untilText(page, '#control-title', 'You have control');
  await untilConnected(page);
  await expect.poll(() => screenShows(page, colours.target)).toBe(true);
  relay.deliverLate();
  const lateHandshake = await page.evaluate(
    (url) =>
      new Promise((resolve) => {
        const socket = new WebSocket(url);
        socket.onmessage = () => resolve('served');
        socket.onclose = () => resolve('refused');
      }),
    screenUrl.replace(/serial=\d+/, 'serial=1'),
  );
  expect(lateHandshake).toBe('refused');
  await page.getByLabel('Keys for the desktop').press('b');
  await untilAppHas('ab');
  await buttonIn(page, 'Hand back').click();
  await untilText(page, '#run-state', 'Ready');
  await untilText(page, '#control-title', 'Watching');
});

test('opens a link with punctuation after it, and says why a link does not work, in front of any dialog', async () => {
  const relay = await startRelay(served.url);
  const link = served.link.replace(served.url, relay.url);
  const page = await newTab(browser, link);
  await page.goto(`${link.slice(0, -3)}”`);
  await page.getByText('It was cut short').waitFor();
  for (const marks of ['”', ').']) {
    await page.context().clearCookies();
    await page.goto('about:blank');
    await page.goto(`${link}${marks}`);
    await untilConnected(page);
  }

  // All that a page sees of a desktop with a new token.
  const refusal = await (await clientOf(served.url, 'another').send('POST', '/internal/console/sign-in')).text();
  const restarted = createServer((_request, response) => response.writeHead(401).end(refusal)).listen(0, '127.0.0.1');
  onTestFinished(() => void restarted.close());
  await buttonIn(page, 'Clipboard').click();
  relay.moveTo(`http://127.0.0.1:${(restarted.address() as AddressInfo).port}`);
  await page.getByRole('heading', { name: 'The desktop has restarted' }).waitFor();
  expect(await page.locator('dialog[open]').count()).toBe(0);
});

test("a paste key pastes the newer of the person's copy and the desktop's, in its place among the keys", async () => {
  await served.driver.send('PUT', '/v1/clipboard', 'old');
  const page = await open();
  await takeOver(page);
  await press(page, 'Control+v');
  await untilText(page, '.toast', 'Use Clipboard');

  await copyOwn(page, 'Zoë\n日本');
  await press(page, '1', 'Control+v', '2', 'Shift+Insert', '3');
  await untilAppHas('1Zoë\n日本2Zoë\n日本3');
  await press(page, 'Shift+Home', 'Control+c', 'Control+a', 'Control+v', 'Control+v');
  await untilAppHas('日本3日本3');
  // Back from another window, where nothing was copied.
  await page.evaluate(`dispatchEvent(new Event('focus'))`);
  await press(page, 'Control+a', 'Control+v');
  await untilAppHas('日本3');

  await copyOwn(page, 'sesame');
  await press(page, 'Control+v');
  await untilAppHas('日本3sesame');
  await served.console.send('PUT', '/v1/control', { holder: 'agent' });
  expect(await (await served.driver.send('GET', '/v1/clipboard')).text()).toBe('');
});

test("a Mac's Command key copies and pastes, and opens no menu", async () => {
  const page = await open(served.link, {}, `Object.defineProperty(navigator, 'platform', { value: 'MacIntel' })`);
  const input = await page.context().newCDPSession(page);
  const commandV = async () => {
    await page.keyboard.down('Meta');
    const key = { key: 'v', code: 'KeyV', windowsVirtualKeyCode: 86, modifiers: 4 };
    await input.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', ...key, commands: ['paste'] });
    await page.keyboard.up('Meta');
  };
  await takeOver(page);
  await copyOwn(page, 'mac');
  probe.forget();
  await commandV();
  await press(page, 'Shift+ArrowLeft', 'Meta+c', 'End');
  await commandV();
  await untilAppHas('macc');
  expect(probe.keys().join()).not.toMatch(/alt/i);
});

test('a lesson records pasted text as typed, and refuses what typing would change', async () => {
  const page = await open();
  await takeOver(page, 'Teach');
  await copyOwn(page, 'two\nlines');
  await press(page, 'Control+v');
  await untilText(page, '.toast', 'one line at a time');
  await copyOwn(page, 'INV-7 é\n');
  await press(page, 'Control+v');
  await untilAppHas('INV-7 é');
  await served.console.send('PUT', '/v1/clipboard', ' sent');
  await press(page, 'Control+v');
  await untilAppHas('INV-7 é sent');
  const { text } = await served.console.json('POST', '/internal/console/teaching/flow', { name: 'Pasted' });
  expect(text).toContain('INV-7 é sent');
  expect(text).not.toContain('ctrl+v');
});

/** What sticks out at the side of the phone, or of a box that hides it. */
const overflowing = (page: Page) =>
  page.evaluate(() =>
    [...document.querySelectorAll('#app, dialog[open], button, input, select, a, small')]
      .filter((element) => {
        const { left, right } = element.getBoundingClientRect();
        return (
          left < 0 || right > 390 || (element.matches('#app, dialog') && element.scrollWidth > element.clientWidth)
        );
      })
      .map((element) => element.outerHTML.slice(0, 80)),
  );

test('a phone types with its own keyboard, taps where it has zoomed in, and shows everything in its width', async () => {
  const page = await open(served.link, phone);
  const input = await page.context().newCDPSession(page);
  const field = page.getByLabel('Keys for the desktop');
  const compose = (text: string) =>
    input.send('Input.imeSetComposition', { text, selectionStart: text.length, selectionEnd: text.length });
  await buttonIn(page, 'Take over').tap();
  expect(await field.getAttribute('inputmode')).toBe('none');
  await buttonIn(page, 'Type').tap();
  expect(await field.evaluate((it) => it === document.activeElement && it.inputMode)).toBe('text');

  for (const unfinished of ['t', 'te', 'teh']) await compose(unfinished);
  await untilAppHas('teh');
  await input.send('Input.insertText', { text: 'the 😀😀' });
  // Android's Backspace and Enter may be edits with no key.
  await page.evaluate(`document.execCommand('delete'); document.execCommand('insertLineBreak')`);
  await untilAppHas('the 😀\n');
  await page.evaluate(`document.execCommand('delete')`);
  await press(page, 'Backspace', 'Enter', 'x');
  await buttonIn(page, 'Tab').tap();
  await untilAppHas('the \nx\t');

  probe.forget();
  await buttonIn(page, 'Zoom in').tap();
  const { x = 0, y = 0 } = (await page.locator('#screen canvas').boundingBox()) ?? {};
  const touch = (type: 'touchStart' | 'touchMove' | 'touchEnd', ...at: number[]) =>
    input.send('Input.dispatchTouchEvent', { type, touchPoints: at.map((dx) => ({ x: x + dx, y: y + 150 })) });
  for (const _ of [1, 2]) {
    await touch('touchStart', 350);
    for (const dx of [250, 150, 50]) await touch('touchMove', dx);
    await touch('touchEnd');
  }
  await page.touchscreen.tap(x + 200, y + 150);
  await expect.poll(() => probe.events('press').length).toBe(1);
  expect(Math.abs(probe.events('press')[0].x - 800)).toBeLessThan(3);
  expect(await field.evaluate((it) => it === document.activeElement && it.inputMode)).toBe('text');

  expect(await overflowing(page)).toEqual([]);
  await served.console.send('PUT', `/v1/files/files/${'long_name'.repeat(9)}/a.txt`, 'a');
  await served.console.send('PUT', `/v1/files/files/${'long_name'.repeat(9)}.txt`, 'a');
  for (const name of ['Files', 'Clipboard', 'Past runs']) {
    await buttonIn(page, name).tap();
    await page.locator('dialog[open] :is(li, textarea)').first().waitFor();
    expect(await overflowing(page)).toEqual([]);
    await buttonIn(page, 'Close').tap();
  }
});

test('says why a file that is too large or gone was not downloaded', async () => {
  for (const name of ['big.bin', 'gone.txt']) writeFileSync(join(files, name), '');
  truncateSync(join(files, 'big.bin'), 101 * 2 ** 20);
  const page = await open();
  await buttonIn(page, 'Files').click();
  await page.getByRole('link', { name: 'big.bin' }).click();
  await untilText(page, '.toast', 'big.bin was not downloaded. It is larger than 100 MB.');
  rmSync(join(files, 'gone.txt'));
  await page.getByRole('link', { name: 'gone.txt' }).click();
  await untilText(page, '.toast', 'gone.txt was not downloaded. It is no longer there.');
  expect(await page.getByRole('link', { name: 'gone.txt' }).count()).toBe(0);
});

test('Files also offers what an app has saved in the home', async () => {
  await served.driver.send('PUT', '/v1/files/stray.txt', 'saved');
  const page = await open();
  await buttonIn(page, 'Files').click();
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('~/stray.txt').click()]);
  expect(readIfThere(await download.path())).toBe('saved');
});
