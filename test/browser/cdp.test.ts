import { once } from 'node:events';
import { readdirSync, readlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { cdpLimits } from '../../desktop/cdp/guest.ts';
import { RemoteComputer } from '../../protocol/remote.ts';
import { deskhand, type Served, startServe, tokens } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { orderForm, startPortal } from '../support/portal.ts';
import { descendantsOf, readProc } from '../support/proc.ts';

let served: Served;
let computer: RemoteComputer;
let portal: Awaited<ReturnType<typeof startPortal>>;

const address = () => `${served.url.replace('http', 'ws')}/v1/cdp`;
const bearing = (token: string) => ({ authorization: `Bearer ${token}` });
const connect = (headers: Record<string, string> = bearing(tokens.driver)) =>
  chromium.connectOverCDP(address(), { headers });
const act = (...actions: unknown[]) => served.driver.json('POST', '/v1/actions', { actions });
const files = () => readdirSync(join(served.cwd, 'files')).sort();

async function rawClient() {
  const socket = new WebSocket(address(), { headers: bearing(tokens.driver) });
  await once(socket, 'open');
  return socket.on('error', () => undefined);
}

/** The TCP ports on which the desktop's own processes listen. */
function listeningPorts(): number[] {
  const links = [served.pid, ...descendantsOf(served.pid)].flatMap((pid) => {
    const attempt = <Result>(read: () => Result[]) => {
      try {
        return read();
      } catch {
        return []; // It has just ended.
      }
    };
    return attempt(() => readdirSync(`/proc/${pid}/fd`)).flatMap((fd) =>
      attempt(() => [readlinkSync(`/proc/${pid}/fd/${fd}`)]),
    );
  });
  return ['net/tcp', 'net/tcp6']
    .flatMap((table) => readProc(served.pid, table).split('\n'))
    .map((line) => line.trim().split(/\s+/))
    .filter((columns) => columns[3] === '0A' && links.includes(`socket:[${columns[9]}]`))
    .map(([, local = '']) => Number.parseInt(local.split(':')[1] ?? '', 16));
}

beforeAll(async () => {
  served = await startServe(['--cdp']);
  computer = await RemoteComputer.connect(served.url, tokens.driver);
  portal = await startPortal({
    '/': orderForm,
    '/send': `<form method=post enctype=multipart/form-data action=/sent onsubmit="return confirm('Send?')">
      <input type=file name=letter><button>Send</button></form><a href=/report.csv>Report</a>
      <iframe src=OTHER/></iframe>`,
    '/report.csv': (_request, response) => response.writeHead(200, { 'content-disposition': 'attachment' }).end('a,b'),
  });
});
afterAll(async () => {
  portal[Symbol.dispose]();
  await served.stop();
});

test("a user's Playwright works as usual, with no port open, and leaves the desktop its browser", async () => {
  const browser = await connect();
  const [context] = browser.contexts();
  const page = await context!.newPage();
  await page.goto(portal.url);
  await page.exposeFunction('customer', () => 'Zoë');
  await page.getByLabel('Customer').fill(await page.evaluate<string>('customer()'));
  await page.getByLabel('Country').selectOption('Peru');
  await page.getByRole('button').click();
  await expect.poll(() => portal.posts).toMatchObject([{ customer: 'Zoë', country: 'pe' }]);
  expect(listeningPorts()).toEqual([Number(new URL(served.url).port)]);

  const apart = await (await browser.newContext()).newPage();
  await apart.goto(`${portal.url}/send`);
  await apart.frameLocator('iframe').getByLabel('City').fill('Oslo');
  const letter = join(tempFolder(), 'letter.txt');
  writeFileSync(letter, 'Dear all');
  await apart.locator('[type=file]').setInputFiles(letter);
  expect((await apart.screenshot()).subarray(1, 4).toString()).toBe('PNG');
  const [download] = await Promise.all([apart.waitForEvent('download'), apart.getByText('Report').click()]);
  expect([download.suggestedFilename(), await download.failure()]).toEqual(['report.csv', null]);
  await expect(download.saveAs(join(tempFolder(), 'copy.csv'))).rejects.toThrow('ENOENT');
  await expect.poll(files).toEqual(['report.csv']);
  apart.once('dialog', (dialog) => void dialog.accept());
  await apart.getByRole('button', { name: 'Send' }).click();
  await expect.poll(() => portal.posts[1]).toEqual({ letter: 'letter.txt: Dear all' });

  for (const url of [`file://${letter}`, 'chrome://version', `view-source:${portal.url}`, 'data:text/html,x'])
    await expect(page.goto(url)).rejects.toThrow('only http and https');
  const session = await context!.newCDPSession(page);
  const data = { items: [], files: [letter], dragOperationsMask: 1 };
  await expect(session.send('Input.dispatchDragEvent', { type: 'drop', x: 1, y: 1, data })).rejects.toThrow(
    'by its path',
  );
  await expect(session.send('DOM.setFileInputFiles', { files: [letter] })).rejects.toThrow('by its path');
  await expect(session.send('Target.createTarget', { url: `file://${letter}` })).rejects.toThrow('only http');
  await expect(session.send('Browser.close')).rejects.toThrow('stays open');
  await session.send('Browser.setDownloadBehavior', { behavior: 'deny' });
  await apart.context().close();

  // The address bar can open what a client cannot, and the client then neither reads it nor comes back to it.
  await page.bringToFront();
  await act({ type: 'key', keys: 'ctrl+l' }, { type: 'type', text: 'chrome://version/\n' });
  await expect.poll(() => page.url()).toBe('chrome://version/');
  await expect(session.send('Runtime.evaluate', { expression: 'document.body.innerText' })).rejects.toThrow('no web');
  await page.goto(portal.url);
  await expect(page.goBack()).rejects.toThrow('only http and https');

  const chromiums = () => descendantsOf(served.pid).filter((pid) => /debugging-pipe/.test(readProc(pid, 'cmdline')));
  const [first] = chromiums();
  await (await browser.newContext()).newPage();
  await Promise.all(context!.pages().map((each) => each.close()));
  await browser.close();
  await expect.poll(async () => (await computer.query('tabs', {})).tabs).toMatchObject([{ url: 'about:blank' }]);
  await act({ type: 'goto', url: `${portal.url}/report.csv` });
  await expect.poll(files).toEqual(['report (2).csv', 'report.csv']);
  expect(chromiums()[0]).toBe(first);
});

test('only the driving token gets in, within limits, and a takeover or a secret cuts it off', async () => {
  await expect(connect({})).rejects.toThrow('401');
  await expect(connect(bearing(tokens.console))).rejects.toThrow('needs the driving token');
  await expect(connect({ ...bearing(tokens.driver), origin: 'http://other.test' })).rejects.toThrow('another site');

  const clients = await Promise.all(Array.from({ length: cdpLimits.clients }, rawClient));
  await expect(connect()).rejects.toThrow('Close one first');
  const endings = clients.map(async (client) => (await once(client, 'close')).join(' '));
  clients[0]?.send('{"id":');
  expect(await endings[0]).toContain('no CDP command');
  clients[1]?.send(Buffer.alloc(cdpLimits.messageMegabytes * 2 ** 20 + 1), { mask: true });
  expect(await endings[1]).toContain('1009');

  await served.console.json('PUT', '/v1/control', { holder: 'human' });
  for (const ending of endings.slice(2)) expect(await ending).toContain('a person took over');
  await expect(connect()).rejects.toThrow('human_in_control');
  await served.console.json('PUT', '/v1/control', { holder: 'agent' });

  const ending = once(await rawClient(), 'close');
  await computer.query('declare', { name: 'PIN', value: 'correct-horse' });
  expect((await ending).join(' ')).toContain('a secret was declared');
  await expect(connect()).rejects.toThrow('cannot go with secrets');
});

test('serve refuses --cdp beside a guard that it would go round', async () => {
  const { exitCode, stderr } = await deskhand(['serve', '--cdp', '--confirm', 'pay']);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('--cdp cannot go with --confirm')]);
});
