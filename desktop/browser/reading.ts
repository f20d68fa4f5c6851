// Reads a tab through the pipe. What is private is learnt in the same look, so none of it gets out.
import type { Frame, Page } from 'playwright-core';
import { DeskhandError } from '../../base/errors.ts';
import type { PageRead } from '../../protocol/browser.ts';
import type { Browser } from './browser.ts';
import { isLoaded, snapshotOf, surveyFrames, visitsIn } from './frames.ts';
import { type Survey, survey } from './in-page.ts';
import { nodesOf, type PageNode } from './node.ts';
import { outlineOf } from './outline.ts';
import { capped, renderTree, textOf } from './render.ts';
import { search } from './search.ts';
import type { Tab } from './tab.ts';

/** A page that keeps on loading is read as far as it has come. */
const parsingLimitMs = 3000;

type Learnt = Survey & { frames: Map<Frame, Survey> };

/** Learns the passwords in a page's frames, and the cookies. Frames that are given must answer. */
export async function notePrivate(browser: Browser, page: Page, frames?: Frame[]): Promise<Learnt> {
  const [own, inner] = await Promise.all([
    survey(page.mainFrame()),
    surveyFrames(frames ?? page.frames(), frames !== undefined),
    browser.noteCookies(),
  ]);
  const passwords = [own, ...inner.values()].flatMap((each) => each.passwords);
  for (const password of passwords) browser.parts.privacy.notePassword(password, password);
  return { ...own, passwords, frames: inner };
}

/** With `isWhole`, a frame that does not answer is an error. Otherwise it is left out. */
export function readOutline(
  browser: Browser,
  tab: Tab,
  { signal, isWhole }: { signal?: AbortSignal; isWhole?: boolean },
): Promise<PageNode[]> {
  return tab.ask(async (page) => {
    await page.waitForLoadState('domcontentloaded', { timeout: parsingLimitMs }).catch(() => undefined);
    const frames = page.frames();
    const answering = await surveyFrames(frames, isWhole);
    const answers = (frame: Frame): boolean => answering.has(frame);
    const hasSilent = frames.some((frame) => frame.parentFrame() && isLoaded(frame) && !answers(frame));
    const [snapshot, found] = await Promise.all([
      snapshotOf(page, answers),
      notePrivate(browser, page, [...answering.keys()]),
    ]);
    const visits = await visitsIn(page, snapshot, found.frames);
    const nodes = outlineOf(snapshot, { ...found, visits, privacy: browser.parts.privacy, url: page.url() });
    if (hasSilent) nodes.push(remark('A frame does not answer, and is left out.'));
    if (found.isPdf) nodes.push(remark('This is a PDF. Read it from a screenshot, or download it.'));
    return nodes;
  }, signal);
}

const remark = (words: string): PageNode => ({
  role: 'note',
  name: '',
  text: `(${words})`,
  states: [],
  isInteractive: false,
  isInView: true,
  children: [],
});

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
  const nodes = await readOutline(browser, tab, { signal });
  if (read.as === 'matches') return search(nodes, tab.refs, read.query);
  if (read.as !== 'tree')
    return capped([textOf(nodes)], 'Use find, or read a part of the page by its ref.') || '(empty)';
  return renderTree(read.ref === undefined ? nodes : [nodeOf(read.ref, tab, nodes)], tab.refs, read) || '(empty)';
}
