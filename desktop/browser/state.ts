// The browser's tabs and what is new in them, fit to leave the desktop.
import { poll } from '../../base/poll.ts';
import { shorten } from '../../base/text.ts';
import { browserLimits, type BrowserState } from '../../protocol/browser.ts';
import type { QueryArgs } from '../../protocol/queries.ts';
import type { Browser } from './browser.ts';
import type { BrowserHost } from './host.ts';
import type { Listing } from './tabs.ts';

const maxCharacters = 4000;

/** What an input has set off gets a moment to end: a page that is on its way, or a download. */
async function afterArrivals(browser: Browser, timeoutMs: number, signal?: AbortSignal): Promise<Listing> {
  const listIfCalm = async (): Promise<Listing | false> => {
    const listing = await browser.tabs.list();
    const { front } = listing;
    const isComing = front !== undefined && !front.obstacle && front.isLoading;
    return !isComing && !browser.downloads.isBusy && listing;
  };
  const listing = (await poll(listIfCalm, { timeoutMs, signal })) ?? (await browser.tabs.list());
  await browser.noteCookies();
  return listing;
}

export async function browserState(
  host: BrowserHost,
  { after, waitMs = 0 }: QueryArgs<'tabs'>,
  signal?: AbortSignal,
): Promise<BrowserState> {
  const { running, privacy, changes } = host;
  const none: Listing = { all: [] };
  const { all, front, window } = running
    ? await afterArrivals(running, waitMs, signal).catch(async (error: unknown) =>
        (await running.isStaying()) ? Promise.reject(error) : none,
      )
    : none;
  const url = (text: string): string => shorten(privacy.scrubUrl(text), maxCharacters);
  const others = all.filter((tab) => tab !== front).slice(0, browserLimits.tabs - 1);
  const listed = all.filter((tab) => tab === front || others.includes(tab));
  return {
    // A page with no title has its address for one.
    tabs: listed.map((tab) => ({ id: tab.id, title: url(tab.title), url: url(tab.url), active: tab === front })),
    changes: changes
      .after(after ?? changes.position)
      .map((change) => ('url' in change ? { ...change, url: url(change.url) } : change)),
    position: changes.position,
    window: window && { id: window.id, isInFront: window.active },
    status: front?.arrival?.status,
    isLoading: front?.isLoading,
    dialog: front?.dialog && { id: `${front.id} ${front.dialogCount}`, ...front.dialog },
  };
}
