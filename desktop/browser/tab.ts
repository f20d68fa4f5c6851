// One tab: what its page is doing, and the one way to ask it something, which never waits for ever.
import { EventEmitter, once } from 'node:events';
import type { Dialog, Page, Request } from 'playwright-core';
import { DeskhandError, messageOf } from '../../base/errors.ts';
import type { Rect } from '../../base/geometry.ts';
import { anySignal, poll, unlessAborted } from '../../base/poll.ts';
import { quoteUpTo, tidy } from '../../base/text.ts';
import { browserLimits, type PageDialog } from '../../protocol/browser.ts';
import { PageLogs } from './logs.ts';
import type { BrowserParts } from './parts.ts';
import { patience } from './patience.ts';
import { Refs } from './refs.ts';

const howToAnswer: Record<string, string> = {
  alert: 'Press Enter to close it.',
  confirm: 'Press Enter for OK, or Escape for Cancel.',
  prompt: 'Type the answer and press Enter, or press Escape for Cancel.',
  beforeunload: 'It asks whether to leave the page and lose its changes. Press Enter to leave, or Escape to stay.',
};

/** Without the name of Playwright's call, and its log. */
export const causeOf = (error: unknown): string => (messageOf(error).split('\n')[0] ?? '').replace(/^\w+\.\w+: /, '');

export const isReplaced = (error: unknown): boolean =>
  /context was destroyed|frame was detached/i.test(messageOf(error));

export class Tab extends EventEmitter<{ blocked: [] }> {
  readonly id: string;
  readonly logs: PageLogs;
  readonly refs: Refs;
  /** Chromium's own ids, for the tab and for its page. */
  targets: { tab: string; page: string };
  /** As the browser gives them, so not yet fit to leave the desktop. */
  title = '';
  url = '';
  /** Playwright has none until the first document has come. */
  page: Page | undefined;
  hasCrashed = false;
  dialogCount = 0;
  /** The request for the next document, while nothing has come of it. */
  pending: Request | undefined;
  /** How the document was asked for, and how the server answered. */
  arrival: { method: string; status?: number } | undefined;
  /** It was scrolled with no wheel, so a recording cannot count on what was out of view. */
  wasScrolled = false;
  /** Where its page was on the screen when the tree last said so. */
  lastView: { window: Rect; view: Rect } | undefined;
  readonly #parts: BrowserParts;
  #dialog: Dialog | undefined;

  constructor(targets: Tab['targets'], parts: BrowserParts) {
    super();
    this.setMaxListeners(0);
    this.id = parts.changes.nextId('tab');
    this.targets = targets;
    this.#parts = parts;
    this.logs = new PageLogs(parts);
    this.refs = new Refs(() => parts.changes.nextId('ref'));
  }

  adopt(page: Page, dialog?: Dialog): void {
    Object.assign(this, { page, hasCrashed: false, pending: undefined, arrival: undefined });
    this.#dialog = dialog;
    this.refs.clear();
    this.logs.follow(page);
    const isOwn = (request: Request): boolean => request.isNavigationRequest() && request.frame() === page.mainFrame();
    page.on('dialog', (opened) => {
      this.#dialog = opened;
      this.dialogCount++;
      this.emit('blocked');
    });
    page.on('dialogclosed', () => (this.#dialog = undefined));
    page.on('crash', () => {
      Object.assign(this, { hasCrashed: true, pending: undefined });
      this.emit('blocked');
    });
    // What ends as a download, or with no content, leaves the document that the tab has.
    let coming: Tab['arrival'];
    page.on('request', (request) => {
      if (!isOwn(request)) return;
      this.pending = request;
      coming = { method: request.method() };
    });
    page.on('response', (response) => {
      if (response.request() === this.pending && coming) coming.status = response.status();
    });
    page.on('framenavigated', (frame) => {
      if (frame !== page.mainFrame() || !coming?.status) return;
      [this.arrival, this.pending, coming] = [coming, undefined, undefined];
    });
    page.on('requestfailed', (request) => {
      if (request !== this.pending) return;
      if (request.failure()?.errorText !== 'net::ERR_ABORTED') this.arrival = coming;
      [this.pending, coming] = [undefined, undefined];
    });
    page.on('requestfinished', (request) => request === this.pending && (this.pending = undefined));
    page.on('domcontentloaded', () => (this.wasScrolled = false));
  }

  /** Its first document, or the next, is still to come. */
  get isLoading(): boolean {
    return !this.page || this.pending !== undefined;
  }

  get dialog(): PageDialog | undefined {
    if (!this.#dialog) return undefined;
    const [type, message] = [this.#dialog.type(), tidy(this.#parts.privacy.scrub(this.#dialog.message()))];
    const says = message ? `: ${quoteUpTo(500, message)}` : '';
    const text = `The page has opened a dialog (${type})${says}. Nothing else works until it is answered. ${howToAnswer[type]}`;
    return { type, text };
  }

  /** Why its page cannot answer, if it cannot. */
  get obstacle(): DeskhandError | undefined {
    if (this.hasCrashed)
      return new DeskhandError(
        'tab_crashed',
        `The page in ${this.id} has crashed. Go to its address again, or close the tab.`,
      );
    return this.dialog && new DeskhandError('dialog_open', this.dialog.text);
  }

  /** Settles like `work`, unless a dialog or a crash holds that up, or `signal` fires. */
  async unlessBlocked<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
    const done = new AbortController();
    const blocked = once(this, 'blocked', { signal: done.signal }).then(() => Promise.reject(this.obstacle));
    try {
      return await unlessAborted(Promise.race([work, blocked]), signal);
    } finally {
      done.abort();
    }
  }

  /** Asks a web page once it has its document. If that is replaced meanwhile, the next one is asked. */
  ask<Result>(work: (page: Page) => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    return this.#ask(work, true, signal);
  }

  /** For work that changes the page. */
  askOnce<Result>(work: (page: Page) => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    return this.#ask(work, false, signal);
  }

  assertOnWeb(url = this.url): void {
    if (/^(blob:)?https?:|^about:blank|^chrome-error:|^:?$/.test(url)) return;
    throw new DeskhandError(
      'forbidden',
      `${this.id} shows no web page, so it is not read. Go to an http or https address.`,
    );
  }

  async #ask<Result>(work: (page: Page) => Promise<Result>, mayRepeat: boolean, signal?: AbortSignal): Promise<Result> {
    if (this.obstacle) throw this.obstacle;
    const time = patience(this.#parts, browserLimits.answerMs);
    try {
      const limit = anySignal([signal, time.signal]);
      const attempt = async (): Promise<Result> => {
        const page = await poll(() => !this.pending && this.page, { timeoutMs: Infinity, signal: limit });
        if (!page || page.isClosed()) throw new DeskhandError('not_found', `${this.id} has been closed.`);
        this.assertOnWeb(page.url());
        return work(page).catch((error: unknown) =>
          isReplaced(error) && mayRepeat && !limit.aborted ? attempt() : Promise.reject(error),
        );
      };
      return await this.unlessBlocked(attempt(), limit).catch((error: unknown) => {
        signal?.throwIfAborted();
        if (error instanceof DeskhandError) throw error;
        const message = this.#parts.privacy.scrub(causeOf(error));
        throw this.obstacle ?? (limit.aborted ? this.#silence() : new DeskhandError('browser_error', message));
      });
    } finally {
      time[Symbol.dispose]();
    }
  }

  #silence(): DeskhandError {
    const seconds = browserLimits.answerMs / 1000;
    const url = this.#parts.privacy.scrubUrl(this.pending?.url() ?? this.url);
    return new DeskhandError(
      'not_responding',
      this.isLoading
        ? `${this.id} is still waiting for ${quoteUpTo(300, url)}, after ${seconds} s more. Wait, press Escape to stop it, go to another address, or close the tab.`
        : `The page in ${this.id} has not answered for ${seconds} s. Wait, or close the tab.`,
    );
  }
}
