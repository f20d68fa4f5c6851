// What the guards' proxy has answered in a server's place. Chromium shows that as a page, or as a bare error.
import type { Page, Request, Response } from 'playwright-core';
import { DeskhandError } from '../../base/errors.ts';
import { endpointOf } from '../../protocol/network-rules.ts';
import type { BrowserParts } from './parts.ts';

/** Follows the address that a page's own frame asks for, through its redirects. */
export function lastAsked(page: Page): Disposable & { url?: string } {
  const note = (request: Request): void => {
    if (request.isNavigationRequest() && request.frame() === page.mainFrame()) asked.url = request.url();
  };
  const asked: Disposable & { url?: string } = { [Symbol.dispose]: () => void page.off('request', note) };
  page.on('request', note);
  return asked;
}

export function refusalOf(
  { session, privacy }: BrowserParts,
  address: string | undefined,
  response?: Response | null,
): DeskhandError | undefined {
  const { proxy } = session.setUp;
  const url = URL.parse(address ?? '');
  if (!proxy || !url?.host) return undefined;
  const objection = proxy.objectionTo(endpointOf(url));
  const own = response && proxy.ownAnswer(response.status(), response.headers());
  if (!objection && !own) return undefined;
  const why = objection ? `${objection}. Trying again will not help, so do without it or say that it is needed` : own;
  return new DeskhandError('navigation_failed', privacy.scrub(`The page at ${url.host} was not opened: ${why}.`));
}
