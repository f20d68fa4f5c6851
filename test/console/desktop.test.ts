// What works with no model: signing in, watching, taking over, files and the clipboard.
import { readFileSync } from 'node:fs';
import type { Browser, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { colours } from '../agent/scripted.ts';
import { type Served, startServe, tokens } from '../support/cli.ts';
import { Probe } from '../support/probe.ts';
import { buttonIn, launchBrowser, newTab, screenShows, untilConnected, untilText } from './browser.ts';

let browser: Browser;
let served: Served;
const probe = new Probe();

const act = async (...actions: unknown[]) =>
  expect(await served.driver.json('POST', '/v1/actions', { actions })).toMatchObject({ ok: true });
const holder = async () => (await served.driver.json('GET', '/v1/control')).holder;

beforeAll(async () => {
  [browser, served] = await Promise.all([launchBrowser(), startServe()]);
  await act({ type: 'open', command: probe.command, window: 'Probe' });
});
afterEach(() => served.console.send('PUT', '/v1/control', { holder: 'agent' }));
afterAll(() => Promise.all([browser?.close(), served?.stop()]));

async function open(prepare?: (page: Page) => Promise<unknown>) {
  const page = await newTab(browser, served.link);
  await prepare?.(page);
  await page.goto(served.link);
  await untilConnected(page);
  return page;
}

async function takeOver(page: Page, name = 'Take over') {
  await buttonIn(page, name).click();
  await untilText(page, '#screen-hint', 'Your keys go to the desktop');
}

test('needs the console link, whose token leaves the address bar, and shows the desktop with no key', async () => {
  const page = await newTab(browser, served.link);
  await page.goto(`${served.url}/#token=${tokens.driver}`);
  await page.getByText('This console needs its link').waitFor();

  await page.goto(served.link);
  await untilConnected(page);
  expect(page.url()).toBe(`${served.url}/`);
  await expect.poll(() => screenShows(page, colours.target)).toBe(true);
  expect(await page.locator('#no-key code').allInnerTexts()).toEqual([
    'ANTHROPIC_API_KEY',
    'OPENAI_API_KEY',
    'GEMINI_API_KEY',
  ]);
  expect(await buttonIn(page, 'Start').isDisabled()).toBe(true);

  await act({ type: 'move', x: 30, y: 40 });
  await untilText(page, '#control', 'move to (30, 40)');
});

test('a watcher cannot type, even with viewOnly defeated', async () => {
  let keyMessages = 0;
  const page = await open(async (tab) => {
    tab.on('websocket', (socket) =>
      socket.on('framesent', ({ payload }) => {
        if (payload.length === 8 && payload[0] === 4) keyMessages++;
      }),
    );
    await tab.route('**/novnc/core/rfb.js', async (route) => {
      const source = await (await served.console.send('GET', '/novnc/core/rfb.js')).text();
      const body = source.replace('this._viewOnly = viewOnly;', 'viewOnly = false;');
      await route.fulfill({ body, contentType: 'text/javascript' });
    });
  });
  probe.forget();
  await page.locator('#screen canvas').focus();
  await page.keyboard.type('no');
  await expect.poll(() => keyMessages).toBe(4);

  // The same socket carries this later key, so the earlier ones would have arrived before it.
  await takeOver(page);
  await page.keyboard.type('y');
  await expect.poll(() => probe.keys()).toEqual(['y']);
});

test('takes over, types and hands back by keyboard alone, and keeps control through a reload', async () => {
  const page = await open();
  probe.forget();
  await page.keyboard.press('Alt+t');
  await untilText(page, '#control', 'Nothing is being captured');
  await page.reload();
  await untilConnected(page);
  await untilText(page, '#screen-hint', 'Your keys go to the desktop');
  await page.keyboard.type('ab');
  await page.keyboard.press('F8');
  await page.keyboard.type('a note');
  await page.keyboard.press('F8');
  await page.keyboard.type('c');
  await expect.poll(() => probe.keys()).toEqual(['a', 'b', 'c']);
  await page.keyboard.press('F8');
  await page.keyboard.press('Enter');
  await expect.poll(holder).toBe('agent');
});

test("what noVNC sends for accents, dead keys, locks and the number pad is typed as on the person's keyboard", {
  tags: ['wide'],
}, async () => {
  await act({ type: 'key', keys: 'ctrl+a' }, { type: 'key', keys: 'Delete' });
  const page = await open();
  await takeOver(page);
  // Playwright's own keyboard knows only the US layout.
  const browserInput = await page.context().newCDPSession(page);
  const press = async (key: string, code = 'KeyQ') => {
    for (const type of ['keyDown', 'keyUp'] as const)
      await browserInput.send('Input.dispatchKeyEvent', { type, key, code, isKeypad: code.startsWith('Numpad') });
  };
  const text = 'Příliš žluťoučký kůň úpěl ďábelské ódy, žijí v Ústí, Žižkově a Ελλάδα za 5 € ';
  for (const character of text) await press(character);
  await press('CapsLock', 'CapsLock');
  for (const character of 'AČ') await press(character);
  await press('CapsLock', 'CapsLock');
  for (const digit of '407') await press(digit, `Numpad${digit}`);
  // A dead key, and then an input method.
  for (const [unfinished, composed] of [
    ['´', 'Ú'],
    ['nihon', '日本'],
  ] as const) {
    await press('Dead', 'Equal');
    await browserInput.send('Input.imeSetComposition', { text: unfinished, selectionStart: 0, selectionEnd: 0 });
    await browserInput.send('Input.insertText', { text: composed });
  }
  await press('.');
  await expect.poll(() => probe.text()).toBe(`${text}AČ407Ú日本.`);

  probe.forget();
  await page.keyboard.down('Shift');
  await page.locator('#screen canvas').click({ position: { x: 600, y: 200 } });
  await page.keyboard.up('Shift');
  await browserInput.send('Input.insertText', { text: '😀' });
  await expect.poll(() => probe.text()).toBe(`${text}AČ407Ú日本.😀`);
  expect(probe.events('press')).toMatchObject([{ held: ['shift'] }]);
});

test('closing the tab does not hand back, and another tab can take control', { tags: ['wide'] }, async () => {
  const [first, second] = await Promise.all([open(), open()]);
  await takeOver(first);
  await untilText(second, '#control', 'Someone else has control');
  await first.close();
  await second.reload();
  await untilConnected(second);
  expect(await holder()).toBe('human');

  probe.forget();
  await takeOver(second, 'Take control here');
  const box = await second.locator('#screen canvas').boundingBox();
  await second.mouse.click((box?.x ?? 0) + (box?.width ?? 0) * 0.75, (box?.y ?? 0) + (box?.height ?? 0) / 2);
  await expect.poll(() => probe.events('press').length).toBe(1);
  expect(Math.abs(probe.events('press')[0].x - 960)).toBeLessThan(4);
});

test('reconnects by itself', { tags: ['wide'] }, async () => {
  const page = await open((tab) =>
    tab.addInitScript(`
      window.sockets = [];
      window.WebSocket = new Proxy(WebSocket, {
        construct: (Real, args) => sockets[sockets.push(new Real(...args)) - 1],
      });`),
  );
  await page.evaluate('sockets.splice(0).forEach((socket) => socket.close())');
  await expect.poll(() => page.evaluate('sockets.length')).toBe(2);
  await untilConnected(page);
  await expect.poll(() => screenShows(page, colours.target)).toBe(true);
  await untilText(page, '#control', 'Watching');
});

test('uploads by the picker and by a drop, and downloads', async () => {
  const page = await open();
  const saved = async (name: string) =>
    (await served.driver.send('GET', `/v1/files/files/${encodeURIComponent(name)}`)).text();
  const name = '<b>Zoë #1?.txt';
  await buttonIn(page, 'Files').click();
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), buttonIn(page, 'Upload…').click()]);
  await chooser.setFiles({ name, mimeType: 'text/plain', buffer: Buffer.from('picked') });
  await page.getByRole('link', { name }).waitFor();
  expect(await saved(name)).toBe('picked');

  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(['dropped'], 'drop.txt'));
    return transfer;
  });
  await page.dispatchEvent('body', 'drop', { dataTransfer });
  await expect.poll(() => saved('drop.txt')).toBe('dropped');

  await served.driver.send('PUT', '/v1/files/files/out/total.csv', 'sum,42');
  await page.keyboard.press('Escape');
  await page.keyboard.press('Alt+u');
  await buttonIn(page, 'out/').click();
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('total.csv').click()]);
  expect(readFileSync(await download.path(), 'utf8')).toBe('sum,42');
});

test('carries Unicode through the clipboard both ways, with no permission', async () => {
  const page = await open();
  const text = 'Zoë 日本語 🙂';
  await buttonIn(page, 'Clipboard').click();
  await page.getByLabel('Clipboard text').fill(text);
  await buttonIn(page, 'Send to the desktop').click();
  await untilText(page, '.toast', 'on the desktop’s clipboard');
  await act({ type: 'key', keys: 'ctrl+a' }, { type: 'key', keys: 'ctrl+v' });
  await expect.poll(() => probe.text()).toBe(text);

  await act({ type: 'type', text: ' Ω' }, { type: 'key', keys: 'ctrl+a' }, { type: 'key', keys: 'ctrl+c' });
  await buttonIn(page, 'Clipboard').click();
  await expect.poll(() => page.getByLabel('Clipboard text').inputValue()).toBe(`${text} Ω`);
});
