// Which tabs there are, and which is in front. The browser is asked each time, as a person or a page may switch them.
import type { BrowserContext, Dialog, Page } from 'playwright-core';
import { DeskhandError } from '../../base/errors.ts';
import { poll, Queue } from '../../base/poll.ts';
import { noSuchTab } from '../../protocol/browser.ts';
import { type PlacedWindow, readStack } from '../x/stack.ts';
import type { BrowserParts } from './parts.ts';
import { browserClosed, type CdpMessage, type Pipe } from './pipe.ts';
import { Tab } from './tab.ts';

type TargetInfo = { targetId: string; type: string; title: string; url: string; embedderData?: { tabActive: boolean } };
type Bounds = { left: number; top: number; width: number; height: number };

/** `window` is missing for a moment while a new one is made. */
export type Listing = { all: Tab[]; front?: Tab; window?: PlacedWindow };

const arrivalLimitMs = 5000;

export class Tabs {
  readonly #pipe: Pipe;
  readonly #parts: BrowserParts;
  readonly #pid: number;
  readonly #queue = new Queue();
  /** Pages that came before their tabs were listed, by Chromium's id. */
  readonly #pages = new Map<string, Page>();
  readonly #dialogs = new WeakMap<Page, Dialog>();
  #all: Tab[] = [];
  #hasListed = false;

  constructor(pipe: Pipe, context: BrowserContext, pid: number, parts: BrowserParts) {
    this.#pipe = pipe;
    this.#parts = parts;
    this.#pid = pid;
    // With no listener, Playwright would dismiss every dialog, also a person's.
    context.on('dialog', (dialog) => dialog.page() && this.#dialogs.set(dialog.page() as Page, dialog));
    context.on('dialogclosed', (dialog) => this.#dialogs.delete(dialog.page() as Page));
    const meet = (page: Page): void => void this.#meet(context, page).catch(() => undefined);
    context.on('page', meet).pages().forEach(meet);
  }

  list(): Promise<Listing> {
    return this.#queue.add(async () => {
      const active = await this.#refresh();
      const { x, windows } = this.#parts;
      const own = (await readStack(x, windows)).windows.filter(({ pid, isDialog }) => pid === this.#pid && !isDialog);
      const window = own.find(({ minimized }) => !minimized) ?? own[0];
      const front = window && active.length > 1 ? await this.#shownIn(window, active) : (active[0] ?? this.#all[0]);
      return { all: this.#all, front, window };
    });
  }

  /** By default, the one in front. */
  async named(id?: string): Promise<Tab> {
    const { all, front } = await this.list();
    const tab = id === undefined ? front : all.find((each) => each.id === id);
    if (tab) return tab;
    if (!front) throw browserClosed();
    throw noSuchTab(id, all);
  }

  /** The tab whose page gave this ref, as last listed. */
  holding(ref: string): Tab | undefined {
    return this.#all.find(({ refs }) => refs.handleOf(ref) !== undefined);
  }

  /** Opens a blank tab in front. With `replaced`, it takes the place and the id of a tab whose page is of no more use. */
  async open(replaced?: Tab): Promise<Tab> {
    const page = await this.#queue.add(async () => {
      const { targetId } = await this.#pipe.call<TargetInfo>('Target.createTarget', { url: 'about:blank' });
      if (!replaced) return targetId;
      await this.#pipe.call('Target.closeTarget', { targetId: replaced.targets.page });
      replaced.page?.removeAllListeners();
      Object.assign(replaced, { targets: { tab: '', page: targetId }, page: undefined });
      return targetId;
    });
    const isReady = async (): Promise<Tab | undefined> =>
      (await this.list()).all.find((tab) => tab.targets.page === page && tab.page);
    const tab = await poll(isReady, { timeoutMs: arrivalLimitMs * 4 });
    if (!tab) throw new DeskhandError('not_responding', 'The browser did not open a tab. Try again.');
    return tab;
  }

  async #meet(context: BrowserContext, page: Page): Promise<void> {
    const session = await context.newCDPSession(page);
    const { targetInfo } = await session.send('Target.getTargetInfo');
    this.#pages.set(targetInfo.targetId, page);
    page.once('close', () => this.#pages.delete(targetInfo.targetId));
    await Promise.all([this.list(), session.detach()]);
  }

  /** Gives the tabs that are active, one for each window. */
  async #refresh(): Promise<Tab[]> {
    const { targetInfos } = await this.#pipe.call<{ targetInfos: TargetInfo[] }>('Target.getTargets', {
      filter: [{ type: 'tab' }, { type: 'page' }],
    });
    const [all, active]: [Tab[], Tab[]] = [[], []];
    for (const { targetId, title, url, embedderData } of targetInfos.filter((info) => info.embedderData)) {
      const tab = this.#all.find(({ targets }) => targets.tab === targetId) ?? (await this.#tabFor(targetId));
      if (!tab || !targetInfos.some((info) => info.targetId === tab.targets.page)) continue;
      const page = this.#pages.get(tab.targets.page);
      if (page && !tab.page) tab.adopt(page, this.#dialogs.get(page));
      if (this.#hasListed && !this.#all.includes(tab)) this.#parts.changes.add({ type: 'tab_opened', tab: tab.id });
      all.push(Object.assign(tab, { title, url }));
      if (embedderData?.tabActive) active.push(tab);
    }
    const awaited = this.#all.filter((tab) => tab.targets.tab === '' && !all.includes(tab));
    this.#all = [...all, ...awaited].sort((a, b) => a.id.localeCompare(b.id, 'en', { numeric: true }));
    this.#hasListed ||= all.length > 0;
    return active;
  }

  /** Only attaching to a tab tells which page is its own. Nothing if it has closed. */
  async #tabFor(targetId: string): Promise<Tab | undefined> {
    const pipe = this.#pipe;
    const { sessionId } = await pipe
      .call<CdpMessage>('Target.attachToTarget', { targetId, flatten: true })
      .catch((): CdpMessage => ({}));
    if (!sessionId) return undefined;
    let page: string | undefined;
    const listen = ({ method, params, sessionId: from }: CdpMessage): void => {
      if (from === sessionId && method === 'Target.attachedToTarget')
        page ??= (params as { targetInfo: TargetInfo }).targetInfo.targetId;
    };
    pipe.on('event', listen);
    await pipe
      .call('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: false, flatten: true }, sessionId)
      .then(() => pipe.call('Target.detachFromTarget', { sessionId }))
      .catch(() => undefined);
    pipe.off('event', listen);
    if (!page) return undefined;
    const targets = { tab: targetId, page };
    const replaced = this.#all.find((tab) => tab.targets.page === page);
    return replaced ? Object.assign(replaced, { targets }) : new Tab(targets, this.#parts);
  }

  /** Chromium does not say which X window is which, so they are matched by place, and then by title. */
  async #shownIn({ content, title }: PlacedWindow, active: Tab[]): Promise<Tab | undefined> {
    const scored = await Promise.all(
      active.map(async (tab) => {
        const { bounds } = await this.#pipe
          .call<{ bounds?: Bounds }>('Browser.getWindowForTarget', { targetId: tab.targets.page })
          .catch(() => ({ bounds: undefined }));
        const apart = bounds
          ? Math.hypot(
              bounds.left - content.x,
              bounds.top - content.y,
              bounds.width - content.width,
              bounds.height - content.height,
            )
          : Infinity;
        return { tab, apart: apart + (title.startsWith(`${tab.title} - `) ? 0 : 50) };
      }),
    );
    return scored.sort((a, b) => a.apart - b.apart)[0]?.tab;
  }
}
