// The browser's tabs in words, for a model whose results have no block for them.
import { quoteUpTo, shorten } from '../../base/text.ts';
import type { TabInfo } from '../../protocol/browser.ts';
import type { Outcome } from '../provider.ts';

/** All that they have to tell is the tabs. */
export const tabMembers = new Set(['new_tab', 'list_tabs', 'switch_tab', 'close_tab']);

const urlCharacters = 300;

/** A page chooses its title and its address. Line breaks and the like would let it forge the words around them. */
export const oneLine = (text: string): string =>
  text
    .toWellFormed()
    .replaceAll(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]+/gu, ' ')
    .trim();

/** One that is cut is marked at its start too, as what is left of it could name another site. */
export function boundedUrl(url: string, length: number): string {
  const line = oneLine(url);
  return shorten(line, length) === line ? line : `…${shorten(line, length - 1)}`;
}

export const activeUrl = (tabs: TabInfo[] = []): string | undefined => tabs.find(({ active }) => active)?.url;

export function describeTabs(tabs: TabInfo[]): string {
  const lines = tabs.map(({ id, title, url, active }) =>
    `${id}${active ? ' (active)' : ''}: ${quoteUpTo(100, oneLine(title))} ${boundedUrl(url, urlCharacters)}`.trim(),
  );
  return tabs.length === 0 ? 'No tab is open.' : ['Tabs:', ...lines].join('\n');
}

const layoutOf = (tabs: TabInfo[]): string => tabs.map(({ id, active }) => `${id} ${active}`).join();

/** Adds the tabs to the result of the function `name`, as far as they differ from those that the model knows. */
export function withTabs(name: string, outcome: Outcome, known: TabInfo[]): Outcome {
  const { text, browser } = outcome;
  if (!browser) return outcome;
  const { tabs } = browser;
  const url = activeUrl(tabs);
  const isOnlyTab = known.length === 0 && tabs.length === 1;
  if (tabMembers.has(name.replace(/^browser_/, '')) || (!isOnlyTab && layoutOf(tabs) !== layoutOf(known)))
    return { ...outcome, text: `${text}\n${describeTabs(tabs)}` };
  if (!url || url === activeUrl(known) || (name.endsWith('navigate') && text.includes(url))) return outcome;
  return { ...outcome, text: `${text}\nThe tab is now at ${boundedUrl(url, urlCharacters)}` };
}
