// A running Chromium, with Playwright on its pipe. Playwright only reads and navigates: clicks and keys go through X.
import { chromium } from 'playwright-core';
import { DeskhandError } from '../../base/errors.ts';
import { poll, unlessAborted } from '../../base/poll.ts';
import { describeEnding } from '../../protocol/programs.ts';
import { Downloads } from './downloads.ts';
import { helperSource } from './in-page.ts';
import { withOwnBindings } from './own-bindings.ts';
import type { BrowserParts } from './parts.ts';
import { Pipe } from './pipe.ts';
import type { Cookie } from './privacy.ts';
import { Tabs } from './tabs.ts';

type Started = { pipe: Pipe; pid: number; tabs: Tabs; downloads: Downloads };

const startLimitMs = 60_000;
const exitLimitMs = 5000;

export class Browser {
  readonly parts: BrowserParts;
  readonly pipe: Pipe;
  readonly pid: number;
  readonly tabs: Tabs;
  readonly downloads: Downloads;

  static async start(parts: BrowserParts): Promise<Browser> {
    const { pid, ending, input, output } = await parts.session.launchBrowser();
    if (!input || !output) throw new DeskhandError('open_failed', `Chromium ${describeEnding(await ending)}.`);
    const pipe = new Pipe(input, output);
    const limit = AbortSignal.timeout(startLimitMs);
    try {
      return new Browser(parts, await unlessAborted(connect(pipe, pid, parts, limit), limit));
    } catch (cause) {
      const why = pipe.isClosed ? describeEnding(await ending) : 'showed no tab. It must be version 150 or later';
      pipe.close();
      throw new DeskhandError('open_failed', `Chromium ${why}.`, { cause });
    }
  }

  private constructor(parts: BrowserParts, { pipe, pid, tabs, downloads }: Started) {
    this.parts = parts;
    this.pipe = pipe;
    this.pid = pid;
    this.tabs = tabs;
    this.downloads = downloads;
  }

  async noteCookies(): Promise<void> {
    this.parts.privacy.noteCookies((await this.pipe.call<{ cookies: Cookie[] }>('Storage.getCookies')).cookies);
  }

  /** Chromium ends with its last tab. Then this gives false, once it has. */
  async isStaying(): Promise<boolean> {
    if ((await this.tabs.list().catch(() => undefined))?.front) return true;
    this.pipe.close();
    await poll(() => this.pipe.isClosed, { timeoutMs: exitLimitMs });
    return false;
  }
}

async function connect(pipe: Pipe, pid: number, parts: BrowserParts, signal: AbortSignal): Promise<Started> {
  const transport = withOwnBindings(await pipe.attach());
  const [context] = (await chromium.connectOverCDP(transport, { noDefaults: true, timeout: 0 })).contexts();
  if (!context) throw new Error('Chromium has no profile.');
  const tabs = new Tabs(pipe, context, pid, parts);
  const [downloads] = await Promise.all([
    Downloads.follow(pipe, parts),
    context.exposeFunction('__deskhandHides', (field: unknown, value: unknown) =>
      parts.privacy.notePassword(String(field), String(value)),
    ),
    context.addInitScript(helperSource()),
  ]);
  const isShown = async (): Promise<boolean> => {
    const { front, window } = await tabs.list();
    return front?.page !== undefined && window?.minimized === false;
  };
  await poll(isShown, { timeoutMs: Infinity, signal });
  return { pipe, pid, tabs, downloads };
}
