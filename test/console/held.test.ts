// A held request and the person who decides on it. The proxy is attached by hand, as the firewall needs the image.
import { execa } from 'execa';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { LocalComputer } from '../../desktop/local.ts';
import { GuardProxy } from '../../desktop/network/proxy.ts';
import { Session } from '../../desktop/session.ts';
import { type Service, serve } from '../../server/app.ts';
import { listen } from '../../server/listen.ts';
import { Tokens } from '../../server/tokens.ts';
import { tokens } from '../support/cli.ts';
import { startPages } from '../support/site.ts';
import { buttonIn, launchBrowser, newTab, untilText } from './browser.ts';

let computer: LocalComputer;
let service: Service;
let site: Awaited<ReturnType<typeof startPages>>;
let proxy: GuardProxy;
let link: string;

beforeAll(async () => {
  const session = await Session.start({});
  proxy = await GuardProxy.start({ hold: ['POST localhost/pay'] });
  session.setUp.proxy = proxy;
  computer = await LocalComputer.on(session);
  const listener = await listen(0, '127.0.0.1');
  service = serve(listener, computer, new Tokens({ DESKHAND_CONSOLE_TOKEN: tokens.console }));
  link = `${listener.url}/#token=${tokens.console}`;
  site = await startPages({ '/pay': 'paid' });
});
afterAll(async () => {
  site[Symbol.dispose]();
  await computer.close();
  await service.close();
});
beforeEach(() => void site.visits.splice(0));

async function pay() {
  const url = `${site.url.replace('127.0.0.1', 'localhost')}pay`;
  const curl = execa(
    'curl',
    ['-sS', '--noproxy', '', '-x', `http://127.0.0.1:${proxy.port}`, '-d', 'sum=<b>12</b>', url],
    { reject: false },
  );
  await expect.poll(() => computer.approvals.list()).toHaveLength(1);
  return { curl };
}

test('the card shows its fields as text, and Approve sends it once', async () => {
  await using browser = await launchBrowser();
  const page = await newTab(browser, link);
  await page.goto(link);
  const { curl } = await pay();
  await untilText(page, '.approval', '<b>12</b>');
  expect(site.visits).toEqual([]);
  await buttonIn(page, 'Approve').click();
  expect([(await curl).stdout, site.visits]).toEqual(['paid', ['/pay']]);
});

test('the question goes when the app gives up', async () => {
  (await pay()).curl.kill('SIGKILL');
  await expect.poll(() => computer.approvals.list()).toEqual([]);
  expect(site.visits).toEqual([]);
});

test('it does not outlive its run', async () => {
  const claim = await computer.claim();
  const { curl } = await pay();
  await claim[Symbol.asyncDispose]();
  expect([(await curl).stdout, site.visits]).toEqual([expect.stringContaining('nobody approved it'), []]);
});

test("a person's own is asked about with no picture, and stays out of the run's journal", async () => {
  await computer.control.take();
  const { position } = computer.journal;
  const { curl } = await pay();
  const [question] = computer.approvals.list();
  expect(question?.screenshot).toBeUndefined();
  computer.approvals.answer(question?.id ?? '', { decision: 'approved' });
  expect((await curl).stdout).toBe('paid');
  await computer.control.handBack();
  expect(JSON.stringify(await computer.journal.after(position))).not.toContain('12</b>');
});
