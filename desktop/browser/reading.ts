// Reads a tab through the pipe. What is private is learnt in the same look, so none of it gets out.
import type { Page } from 'playwright-core';
import { DeskhandError } from '../../base/errors.ts';
import type { PageRead } from '../../protocol/browser.ts';
import type { Browser } from './browser.ts';
import { type Survey, survey } from './in-page.ts';
import { type AriaNode, nodesOf, outlineOf, type PageNode } from './outline.ts';
import { capped, renderTree, textOf } from './render.ts';
import { search } from './search.ts';
import type { Tab } from './tab.ts';

/** A page that keeps on loading is read as far as it has come. */
const parsingLimitMs = 3000;

/** Learns the passwords in all of a page's frames, and the cookies. */
export async function notePrivate(browser: Browser, page: Page): Promise<Survey> {
  // A frame that is still to be loaded has no address, and would never answer.
  const others = page.frames().filter((frame) => frame !== page.mainFrame() && frame.url() !== '');
  const [own, , ...inFrames] = await Promise.all([
    survey(page.mainFrame()),
    browser.noteCookies(),
    ...others.map((frame) =>
      survey(frame).catch((error: unknown) => (frame.isDetached() ? undefined : Promise.reject(error))),
    ),
  ]);
  const passwords = [own, ...inFrames].flatMap((each) => each?.passwords ?? []);
  for (const password of passwords) browser.parts.privacy.notePassword(password, password);
  return { ...own, passwords };
}

export function readOutline(browser: Browser, tab: Tab, signal?: AbortSignal): Promise<PageNode[]> {
  return tab.ask(async (page) => {
    await page.waitForLoadState('domcontentloaded', { timeout: parsingLimitMs }).catch(() => undefined);
    const [snapshot, found] = await Promise.all([
      page.ariaSnapshotJSON({ mode: 'ai', boxes: true }),
      notePrivate(browser, page),
    ]);
    return outlineOf(snapshot as AriaNode[], { ...found, privacy: browser.parts.privacy, url: page.url() });
  }, signal);
}

export const staleRef = (ref: string): DeskhandError =>
  new DeskhandError(
    'stale_ref',
    `${ref} is stale: its element has gone or changed, or the tab has left that page. Read the page again, and use a new ref.`,
  );

export function nodeOf(ref: string, tab: Tab, nodes: PageNode[]): PageNode {
  const node = nodesOf(nodes).find((each) => tab.refs.names(ref, each));
  if (!node) throw staleRef(ref);
  return node;
}

export async function readPage(browser: Browser, read: PageRead, signal?: AbortSignal): Promise<string> {
  const tab = await browser.tabs.named(read.tab);
  if (read.as === 'console' || read.as === 'network') {
    // The logs of a page that cannot answer are the most wanted. What was typed into it is known already.
    const answers = !tab.obstacle && !tab.pending;
    await (answers ? tab.ask((page) => notePrivate(browser, page), signal) : browser.noteCookies());
    return capped(tab.logs.take(read.as), 'The rest is dropped.') || 'There is nothing new.';
  }
  const nodes = await readOutline(browser, tab, signal);
  if (read.as === 'matches') return search(nodes, tab.refs, read.query);
  if (read.as !== 'tree')
    return capped([textOf(nodes)], 'Use find, or read a part of the page by its ref.') || '(empty)';
  return renderTree(read.ref === undefined ? nodes : [nodeOf(read.ref, tab, nodes)], tab.refs, read) || '(empty)';
}
