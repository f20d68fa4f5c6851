// Runs a model's JavaScript in a page. It goes round the gate, so a desktop that has something to guard refuses it.
import { inspect } from 'node:util';
import { DeskhandError } from '../../base/errors.ts';
import { whyNoScripts } from '../../protocol/browser.ts';
import type { Browser } from './browser.ts';
import { notePrivate } from './reading.ts';
import { capped } from './render.ts';

export async function evaluate(browser: Browser, code: string, signal?: AbortSignal): Promise<string> {
  const { session, secrets, privacy } = browser.parts;
  const why = whyNoScripts('JavaScript in a page', { ...session.setUp.guards, secrets: secrets.declared });
  if (why) throw new DeskhandError('forbidden', why);
  const tab = await browser.tabs.named();
  await tab.ask((page) => notePrivate(browser, page), signal);
  const value = await tab.askOnce((page) => page.evaluate<unknown>(code), signal);
  await browser.noteCookies();
  const limits = { depth: 10, maxArrayLength: 1000, maxStringLength: null, breakLength: Infinity };
  return (
    capped([privacy.scrub(typeof value === 'string' ? value : inspect(value, limits))], 'Ask for less.') || '(empty)'
  );
}
