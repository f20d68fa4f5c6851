// A tab's console and requests, kept until they are read. No header or body is ever looked at.
import type { Page } from 'playwright-core';
import { shorten, tidy } from '../../base/text.ts';
import type { BrowserParts } from './parts.ts';

type Kind = 'console' | 'network';
/** It is scrubbed only when it is read, as a cookie may come after the line that tells it. */
type Entry = { lead: string; text: string };

const keptEntries = 500;
const keptCharacters = 20_000;
const shownCharacters = 1000;

export class PageLogs {
  readonly #parts: BrowserParts;
  readonly #logs: Record<Kind, { entries: Entry[]; dropped: number }> = {
    console: { entries: [], dropped: 0 },
    network: { entries: [], dropped: 0 },
  };

  constructor(parts: BrowserParts) {
    this.#parts = parts;
  }

  follow(page: Page): void {
    page.on('console', (message) => this.#add('console', `[${message.type()}]`, message.text()));
    page.on('pageerror', (error) => this.#add('console', '[uncaught]', `${error.name}: ${error.message}`));
    page.on('response', (response) => {
      const request = response.request();
      this.#add('network', `${request.method()} ${response.status()} ${request.resourceType()}`, request.url());
    });
    page.on('requestfailed', (request) =>
      this.#add('network', `${request.method()} failed (${request.failure()?.errorText})`, request.url()),
    );
  }

  /** The lines since the last read. */
  take(kind: Kind): string[] {
    const { privacy } = this.#parts;
    const { entries, dropped } = this.#logs[kind];
    this.#logs[kind] = { entries: [], dropped: 0 };
    const clean = (text: string): string =>
      privacy.scrub(text).replaceAll(/\b(?:https?|wss?):\/\/\S+/g, (url) => privacy.scrubUrl(url));
    const lines = entries.map(({ lead, text }) => `${lead} ${shorten(tidy(clean(text)), shownCharacters)}`);
    return dropped > 0 ? [`(${dropped} earlier entries were dropped.)`, ...lines] : lines;
  }

  #add(kind: Kind, lead: string, text: string): void {
    if (this.#parts.isPrivate()) return;
    const log = this.#logs[kind];
    if (log.entries.push({ lead, text: text.slice(0, keptCharacters) }) <= keptEntries) return;
    log.entries.shift();
    log.dropped++;
  }
}
