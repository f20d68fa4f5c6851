// What a client of the browser may ask of it. A user's client gets all but what would break or leave the browser, and a
// model's gets only what Playwright needs to work a page.
import { z } from 'zod';
import { DeskhandError } from '../../base/errors.ts';
import { quoteUpTo } from '../../base/text.ts';

export type Asker = 'user' | 'model';
export type Params = Record<string, unknown>;

/** Gives why not, or nothing. */
type Rule = (params: Params, desktop: { hasProxy: boolean }) => string | undefined;

const allow: Rule = () => undefined;
const refuse =
  (why: string): Rule =>
  () =>
    why;

export function whyNotOpened(url: unknown): string | undefined {
  const { protocol = '', pathname } = URL.parse(String(url)) ?? {};
  if (/^https?:$/.test(protocol) || url === '' || (protocol === 'about:' && pathname === 'blank')) return undefined;
  return `only http and https are opened, and not ${quoteUpTo(100, String(url))}`;
}

const webOnly: Rule = ({ url }) => (url === undefined ? undefined : whyNotOpened(url));
const withFiles = z.object({ files: z.array(z.unknown()).min(1) });
const noPaths = "the browser opens no file by its path. Give the file's name and bytes";
const noDraggedFiles: Rule = ({ data }) => (withFiles.safeParse(data).success ? noPaths : undefined);
const sameProxy: Rule = ({ proxyServer }, { hasProxy }) =>
  hasProxy && proxyServer !== undefined
    ? "a context's own proxy would go round this desktop's network guards"
    : undefined;

/** The first row whose pattern fits a method decides. With one rule, that is for both. */
const rows: [methods: string, user: Rule, model?: Rule][] = [
  ['Browser.(close|crash.*)', refuse("the browser is the desktop's, and stays open")],
  ['Page.navigate|Target.createTarget|Fetch.continueRequest', webOnly],
  ['Network.(loadNetworkResource|continueInterceptedRequest)', webOnly, refuse('it is not offered')],
  ['DOM.setFileInputFiles', refuse(noPaths)],
  ['Input.dispatchDragEvent', noDraggedFiles],
  ['Page.setDownloadBehavior', refuse('downloads land in ~/files')],
  [
    'Target.(sendMessageToTarget|exposeDevToolsProtocol|openDevTools|setRemoteLocations)|Browser.executeBrowserCommand|(Tethering|Extensions|PWA).*',
    refuse('it would open a way into the browser that has no rules'),
  ],
  ['Target.createBrowserContext', sameProxy, refuse('there is one context. Use context.newPage()')],
  ['(Storage|Network).*Cookies?', allow, refuse('cookies are kept from the model')],
  ['Deskhand.(frontTab|readFile)', refuse('it is not offered'), allow],
  ['(Runtime|Input|Emulation|Fetch|Log|CSS|Accessibility).*', allow],
  ['DOM.(enable|disable|describeNode|resolveNode|requestNode|scrollIntoViewIfNeeded|get(?!FileInfo).*)', allow],
  ['Page.(enable|reload|stopLoading|navigateToHistoryEntry|bringToFront|close|handleJavaScriptDialog)', allow],
  ['Page.(getFrameTree|getLayoutMetrics|getNavigationHistory|captureScreenshot|createIsolatedWorld)', allow],
  ['Page.((add|remove)ScriptToEvaluateOnNewDocument|setLifecycleEventsEnabled|setInterceptFileChooserDialog)', allow],
  ['Network.(enable|getResponseBody|getRequestPostData|setCacheDisabled|setExtraHTTPHeaders|emulateNetwork.*)', allow],
  ['Target.(setAutoAttach|attachToTarget|attachToBrowserTarget|detachFromTarget|getTargetInfo|closeTarget)', allow],
  ['Browser.(getVersion|getWindowForTarget|[gs]etWindowBounds|setDownloadBehavior|cancelDownload)', allow],
  ['.*', allow, refuse('it is not offered')],
];

const table = rows.map(([methods, user, model = user]) => ({ fits: new RegExp(`^(${methods})$`, 's'), user, model }));

export const refusal = (method: string, why: string): DeskhandError =>
  new DeskhandError('forbidden', `deskhand refuses ${method}: ${why}.`);

export const whyRefused = (asker: Asker, method: string, ...given: Parameters<Rule>): string | undefined =>
  table.find(({ fits }) => fits.test(method))?.[asker](...given);

/** A person can open a file or the browser's settings in a tab. A client may then only set that tab up, and leave it. */
export const isWebPage = ({ type, url }: { type: string; url: string }): boolean =>
  /^(blob:)?https?:|^about:(blank|srcdoc)|^chrome-error:|^$/.test(url) ||
  (type !== 'page' && /^(data|blob):/.test(url));

export const needsNoPage = (method: string): boolean =>
  /\.(enable|disable)$|^(Target|Browser|Emulation|Fetch)\.|^Network\.(set|emulate)|^Runtime\.(runIfWaitingForDebugger|addBinding|releaseObject)$|^Page\.(set(?!DocumentContent)|addScript|removeScript|navigate|get(FrameTree|NavigationHistory)|createIsolatedWorld|bringToFront|close|handleJavaScriptDialog)/.test(
    method,
  );

/** The events in which a page itself speaks. */
export const quotesPage = (method: string): boolean =>
  /^(Log|Console)\.|^Runtime\.(consoleAPICalled|bindingCalled|exceptionThrown)$/.test(method);

const privateField = /cookie|authorization$|headersText$/i;
const headerEntry = z.object({ name: z.string().regex(privateField), value: z.string() });

/** An event of the network, without the headers and lists that hold cookies and logins. */
export function withoutCookies(value: unknown): unknown {
  if (Array.isArray(value)) return value.filter((item) => !headerEntry.safeParse(item).success).map(withoutCookies);
  if (typeof value !== 'object' || value === null) return value;
  const kept = Object.entries(value).filter(([name]) => !privateField.test(name));
  return Object.fromEntries(kept.map(([name, item]) => [name, withoutCookies(item)]));
}
