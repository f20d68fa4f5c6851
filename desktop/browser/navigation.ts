// The actions that go to an address, and that open, show and close tabs.
import type { Page, Response } from 'playwright-core';
import { codeOf, DeskhandError } from '../../base/errors.ts';
import { anySignal, poll, unlessAborted } from '../../base/poll.ts';
import { quote, quoteUpTo } from '../../base/text.ts';
import type { ActionOf } from '../../protocol/actions.ts';
import { browserLimits, type HistoryMove, isHistoryMove, webAddress } from '../../protocol/browser.ts';
import { windowsNamed } from '../find/select.ts';
import { whole } from '../../protocol/targets.ts';
import type { Browser } from './browser.ts';
import type { BrowserHost } from './host.ts';
import { patience } from './patience.ts';
import { lastAsked, refusalOf } from './refusal.ts';
import { causeOf, type Tab } from './tab.ts';

/** How long a page whose document has come gets for its pictures and frames. */
const restOfPageMs = 3000;
const switchLimitMs = 5000;

const waysOn = new Map([
  ['net::ERR_ABORTED', 'Its server may have answered with no page. The tab is as it was.'],
  [
    'net::ERR_INVALID_AUTH_CREDENTIALS',
    'The browser asks for a login. Type the user name, press Tab, type the password and press Enter.',
  ],
]);

async function show(browser: Browser, tab: Tab, signal: AbortSignal): Promise<void> {
  const isShown = async (): Promise<boolean> => {
    const { front, window } = await browser.tabs.list();
    if (front !== tab) await browser.pipe.call('Target.activateTarget', { targetId: tab.targets.page });
    else if (window && !window.active) await browser.parts.windows.activate(window.id);
    // A window with a dialog passes the focus on to it, so being shown must do.
    return front === tab && window?.minimized === false;
  };
  if (!(await poll(isShown, { timeoutMs: switchLimitMs, signal })))
    throw new DeskhandError('no_effect', `${tab.id} did not come to the front. Look at the screen.`);
}

async function assertMayMove(tab: Tab, page: Page, move: HistoryMove): Promise<void> {
  if (move === 'reload') {
    if ((tab.arrival?.method ?? 'GET') === 'GET') return;
    throw new DeskhandError(
      'forbidden',
      'This page is the answer to a form, and reloading would send the form again. Go to an address instead.',
    );
  }
  const session = await page.context().newCDPSession(page);
  const { currentIndex, entries } = await session.send('Page.getNavigationHistory').finally(() => session.detach());
  const url = entries[currentIndex + (move === 'back' ? -1 : 1)]?.url ?? '';
  if (!/^https?:/.test(url)) throw new DeskhandError('not_found', `This tab has no web page to go ${move} to.`);
}

function begin(page: Page, where: string): Promise<Response | null> {
  const options = { waitUntil: 'domcontentloaded', timeout: 0 } as const;
  if (where === 'back') return page.goBack(options);
  if (where === 'forward') return page.goForward(options);
  return where === 'reload' ? page.reload(options) : page.goto(where, options);
}

/** Until it is stopped, the page that the tab still shows answers nothing. */
async function stop(page: Page): Promise<void> {
  const session = await page.context().newCDPSession(page);
  await session.send('Page.stopLoading').finally(() => session.detach());
}

async function load(browser: Browser, tab: Tab, where: string, timeoutMs: number, signal: AbortSignal): Promise<void> {
  const { privacy } = browser.parts;
  const page = tab.page as Page;
  const what = isHistoryMove(where) ? 'The page' : quoteUpTo(300, privacy.scrubUrl(where));
  const downloads = browser.downloads.count;
  const time = patience(browser.parts, timeoutMs);
  const asked = lastAsked(page);
  try {
    const response = await tab.unlessBlocked(begin(page, where), anySignal([signal, time.signal]));
    const refusal = refusalOf(browser.parts, asked.url, response);
    if (refusal) throw refusal;
    await tab.unlessBlocked(
      page.waitForLoadState('load', { timeout: restOfPageMs }).catch(() => undefined),
      signal,
    );
  } catch (error) {
    // The dialog is on the screen, for the next step to answer.
    if (codeOf(error) === 'dialog_open') return;
    if (error instanceof DeskhandError || signal.aborted) throw error;
    if (time.signal.aborted) {
      const state = tab.pending ? 'Its server sent nothing, so the tab is as it was' : 'The tab shows what had come';
      await unlessAborted(stop(page), AbortSignal.timeout(switchLimitMs)).catch(() => undefined);
      throw new DeskhandError(
        'timeout',
        `${what} did not load in ${timeoutMs / 1000} s, and was stopped. ${state}. Try again, or go to another address.`,
      );
    }
    const cause = causeOf(error);
    const isDownload =
      /Download is starting|ERR_ABORTED/.test(cause) &&
      (await poll(() => browser.downloads.count > downloads, { timeoutMs: 1000, signal }));
    // A page that sends its visitor on at once has been reached.
    if (isDownload || /interrupted by another navigation to "https?:/.test(cause)) return;
    const reason = /net::\w+/.exec(cause)?.[0] ?? privacy.scrub(cause);
    throw (
      tab.obstacle ??
      refusalOf(browser.parts, asked.url) ??
      new DeskhandError(
        'navigation_failed',
        `${what} could not be opened (${reason}). ${waysOn.get(reason) ?? 'Check the address.'}`,
      )
    );
  } finally {
    asked[Symbol.dispose]();
    time[Symbol.dispose]();
  }
}

export async function goTo(
  host: BrowserHost,
  { url, timeoutMs = browserLimits.loadMs }: ActionOf<'goto'>,
  signal: AbortSignal,
): Promise<void> {
  let where = isHistoryMove(url) ? url : webAddress(url);
  const browser = isHistoryMove(where) ? host.current : await host.open();
  let tab = await browser.tabs.named();
  await show(browser, tab, signal);
  if (tab.dialog) throw tab.obstacle;
  if (tab.hasCrashed || !tab.page) {
    if (where === 'reload' && (tab.arrival?.method ?? 'GET') === 'GET') where = webAddress(tab.url);
    if (isHistoryMove(where)) throw tab.obstacle ?? new DeskhandError('not_found', 'This tab has no page yet.');
    tab = await browser.tabs.open(tab);
  }
  if (isHistoryMove(where)) await assertMayMove(tab, tab.page as Page, where);
  // Keys that follow are for the page, and a blank tab has its address bar ready for them.
  const isHung = await unlessAborted((tab.page as Page).bringToFront(), AbortSignal.timeout(switchLimitMs)).then(
    () => false,
    () => !tab.pending,
  );
  await load(browser, tab, where, timeoutMs, signal).catch((error: unknown) => {
    if (!isHung || codeOf(error) !== 'timeout') throw error;
    throw new DeskhandError(
      'not_responding',
      `The page in ${tab.id} hangs, and cannot be left. Close the tab, and go there in a new one.`,
    );
  });
}

async function meant({ tabs, parts }: Browser, { id, title }: ActionOf<'tab'>, signal: AbortSignal): Promise<Tab> {
  if (id !== undefined || title === undefined) return tabs.named(id);
  const titleOf = (tab: Tab): string => parts.privacy.scrub(tab.title);
  const fitting = async (): Promise<Tab[]> => windowsNamed((await tabs.list()).all, titleOf, whole(title));
  // A tab has its title only once its page has come.
  await poll(async () => (await fitting()).length > 0, { timeoutMs: browserLimits.answerMs, signal });
  const [first, second] = await fitting();
  if (first && !second) return first;
  const titles = (await tabs.list()).all.map((tab) => quote(titleOf(tab))).join(', ');
  throw new DeskhandError(
    first ? 'ambiguous' : 'not_found',
    `${first ? 'Several tabs have' : 'No tab has'} the title ${quote(title)}. These are open: ${titles}.`,
  );
}

async function openTab(host: BrowserHost, signal: AbortSignal): Promise<void> {
  const before = host.running;
  const browser = await host.open();
  const { all, front } = await browser.tabs.list();
  // A browser that has just started has its one blank tab.
  if (browser !== before && front) return host.changes.add({ type: 'tab_opened', tab: front.id });
  if (all.length >= browserLimits.tabs)
    throw new DeskhandError('too_many', `${all.length} tabs are open, which is the limit. Close some first.`);
  await show(browser, await browser.tabs.open(), signal);
}

export async function changeTab(host: BrowserHost, action: ActionOf<'tab'>, signal: AbortSignal): Promise<void> {
  if (action.do === 'new') return openTab(host, signal);
  const browser = host.current;
  const tab = await meant(browser, action, signal);
  if (action.do === 'switch') return show(browser, tab, signal);
  await browser.pipe.call('Target.closeTarget', { targetId: tab.targets.page });
  const hasGone = async (): Promise<boolean> => !(await browser.tabs.list().catch(() => undefined))?.all.includes(tab);
  if (!(await poll(hasGone, { timeoutMs: browserLimits.answerMs, signal })))
    throw new DeskhandError('no_effect', `${tab.id} did not close. Look at the screen.`);
  await browser.isStaying();
}
