// One outside client's session on the browser's pipe. Its commands are judged in order, and leave the desktop's own
// use of the browser whole: downloads stay in ~/files, and the last tab does not take the browser with it.
import { z } from 'zod';
import { messageOf } from '../../base/errors.ts';
import { parseJson } from '../../base/json.ts';
import { Queue } from '../../base/poll.ts';
import type { Browser } from '../browser/browser.ts';
import type { CdpClient, CdpMessage } from '../browser/pipe.ts';
import {
  type Asker,
  isWebPage,
  needsNoPage,
  type Params,
  quotesPage,
  refusal,
  whyNotOpened,
  whyRefused,
  withoutCookies,
} from './rules.ts';

/** Chromium reads no message of more than 100 MB. Playwright's largest upload, in base64, is 67. */
export const cdpLimits = { clients: 8, messageMegabytes: 80, unreadMegabytes: 256, unansweredCommands: 10_000 };

const commandSchema = z.object({
  id: z.int(),
  method: z.string().max(200),
  sessionId: z.string().max(200).optional(),
  params: z.record(z.string(), z.unknown()).default({}),
});

export type Command = z.infer<typeof commandSchema>;
type TargetInfo = { targetId: string; type: string; url: string; browserContextId?: string };
type SentCookies = { associatedCookies?: { cookie: { name: string; value: string; httpOnly: boolean } }[] };

export type GuestHooks = {
  asker: Asker;
  hear(text: string): void;
  /** It is called once, however the session ends. */
  ended(reason: string): void;
  /** Runs before each command that the rules let through. If it gives a result, Chromium is not asked. */
  before?(command: Command): Promise<Params | undefined>;
};

export class Guest {
  readonly #browser: Browser;
  readonly #client: CdpClient;
  readonly #hooks: GuestHooks;
  readonly #queue = new Queue();
  /** By session. */
  readonly #targets = new Map<string, TargetInfo>();
  /** By target, the address of its document, where the client has heard of one. */
  readonly #committed = new Map<string, string>();
  readonly #closedTabs = new Set<string>();
  /** The sessions that have asked to hear of downloads. That of the browser has no id. */
  readonly #followDownloads = new Set<string | undefined>();
  #unanswered = 0;
  #hasEnded = false;

  constructor(browser: Browser, client: CdpClient, hooks: GuestHooks) {
    this.#browser = browser;
    this.#client = client;
    this.#hooks = hooks;
    client.onmessage = (message) => this.#hear(message);
    client.onclose = () => this.end('the browser has closed');
    browser.pipe.on('event', this.#tellOfDownload);
  }

  /** Resolves once the command has gone to Chromium, or has been answered here. */
  async send(text: string): Promise<void> {
    const command = commandSchema.safeParse(parseJson(text)).data;
    if (!command) return this.end('a message was no CDP command: send JSON with an id and a method');
    if (++this.#unanswered > cdpLimits.unansweredCommands)
      return this.end(`${cdpLimits.unansweredCommands} commands were waiting for an answer`);
    const { id, sessionId } = command;
    await this.#queue.add(async () => {
      try {
        const result = this.#hasEnded ? undefined : await this.#answer(command);
        if (result) this.#hear({ id, sessionId, result });
        else if (!this.#hasEnded) this.#client.send(command);
      } catch (error) {
        this.#hear({ id, sessionId, error: { code: -32000, message: messageOf(error) } });
      }
    });
  }

  /** `reason` completes "The connection was cut, as …". */
  end(reason: string): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    this.#browser.pipe.off('event', this.#tellOfDownload);
    this.#client.close();
    this.#hooks.ended(reason);
  }

  async #answer(command: Command): Promise<Params | undefined> {
    const { method, params, sessionId = '' } = command;
    const hasProxy = this.#browser.parts.session.setUp.proxy !== undefined;
    const why = whyRefused(this.#hooks.asker, method, params, { hasProxy });
    if (why) throw refusal(method, why);
    const result = await this.#hooks.before?.(command);
    if (result || this.#hasEnded) return result;
    const target = this.#targets.get(sessionId);
    if (target && !needsNoPage(method) && !(await this.#showsWeb(target)))
      throw refusal(method, 'this tab shows no web page. Go to an http or https address');
    if (method === 'Browser.setDownloadBehavior') return this.#keepDownloads(command);
    if (method === 'Page.navigateToHistoryEntry' && target) await this.#assertWebEntry(command);
    if (method === 'Target.closeTarget') await this.#keepOneTab(params.targetId);
    if (method === 'Page.close') await this.#keepOneTab(target?.targetId);
    return undefined;
  }

  /** A client need not listen to navigations, and the browser's own word may be that of a page which is yet to come. */
  async #showsWeb(target: TargetInfo): Promise<boolean> {
    const { targetId } = target;
    const now = await this.#browser.pipe.call<{ targetInfo: TargetInfo }>('Target.getTargetInfo', { targetId });
    return isWebPage(now.targetInfo) && isWebPage({ ...target, url: this.#committed.get(targetId) ?? '' });
  }

  /** Chromium has one setting for all clients, and drops it when the client that made it leaves. */
  async #keepDownloads({ params, sessionId }: Command): Promise<Params> {
    const { pipe, parts } = this.#browser;
    const { browserContextId, behavior, eventsEnabled } = params;
    if (eventsEnabled) this.#followDownloads.add(sessionId);
    if (await this.#isOwnContext(browserContextId)) {
      await pipe.call('Browser.setDownloadBehavior', {
        browserContextId,
        behavior: behavior === 'deny' ? 'deny' : 'allowAndName',
        downloadPath: `${parts.session.info.home}/files`,
        eventsEnabled: true,
      });
    }
    return {};
  }

  readonly #tellOfDownload = ({ method, params }: CdpMessage): void => {
    if (!method?.startsWith('Browser.download')) return;
    // In turn with what the client's own session has heard before it.
    for (const sessionId of this.#followDownloads) setImmediate(() => this.#hear({ method, params, sessionId }));
  };

  /** Whether a client has made it, so that it ends with that client. */
  async #isOwnContext(id: unknown): Promise<boolean> {
    if (typeof id !== 'string') return false;
    const made = await this.#browser.pipe.call<{ browserContextIds: string[] }>('Target.getBrowserContexts');
    return made.browserContextIds.includes(id);
  }

  async #assertWebEntry({ method, params, sessionId }: Command): Promise<void> {
    type History = { entries: { id: number; url: string }[] };
    const { entries } = await this.#browser.pipe.call<History>('Page.getNavigationHistory', {}, sessionId);
    const why = whyNotOpened(entries.find(({ id }) => id === params.entryId)?.url ?? '');
    if (why) throw refusal(method, why);
  }

  async #keepOneTab(closing: unknown): Promise<void> {
    const { pipe } = this.#browser;
    this.#closedTabs.add(String(closing));
    const { targetInfos } = await pipe.call<{ targetInfos: TargetInfo[] }>('Target.getTargets');
    for (const { type, targetId, browserContextId } of targetInfos)
      if (type === 'page' && !this.#closedTabs.has(targetId) && !(await this.#isOwnContext(browserContextId))) return;
    await pipe.call('Target.createTarget', { url: 'about:blank' });
  }

  #hear(message: CdpMessage): void {
    if (this.#hasEnded) return;
    const { id, method = '', params = {}, sessionId = '' } = message;
    if (id !== undefined) this.#unanswered--;
    const target = this.#targets.get(sessionId);
    if (method === 'Target.attachedToTarget')
      this.#targets.set(String(params.sessionId), params.targetInfo as TargetInfo);
    if (method === 'Target.detachedFromTarget') this.#targets.delete(String(params.sessionId));
    const frame = method === 'Page.frameNavigated' ? (params.frame as { id: string; url: string }) : undefined;
    if (frame && target?.targetId === frame.id) this.#committed.set(frame.id, frame.url);
    if (
      target &&
      quotesPage(method) &&
      !isWebPage({ ...target, url: this.#committed.get(target.targetId) ?? target.url })
    )
      return;
    const hasCookies = this.#hooks.asker === 'model' && /^(Network|Fetch)\./.test(method);
    // A cookie may be gone again before anybody asks the browser for it.
    const sent = hasCookies ? (params as SentCookies).associatedCookies : undefined;
    if (sent) this.#browser.parts.privacy.noteCookies(sent.map(({ cookie }) => cookie));
    this.#hooks.hear(JSON.stringify(hasCookies ? { ...message, params: withoutCookies(params) } : message));
  }
}
