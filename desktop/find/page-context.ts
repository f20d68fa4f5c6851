// What the desktop's browser adds to an input's context, and what of it must stay out of a record.
import { z } from 'zod';
import { centreOf, contains, type Point, type Rect } from '../../base/geometry.ts';
import type { BrowserFacts } from '../../protocol/context.ts';
import { passwordMark } from '../../protocol/passwords.ts';
import type { Browser } from '../browser/browser.ts';
import { describe } from '../browser/in-page.ts';
import { browserState } from '../browser/state.ts';
import { documentIn } from '../browser/viewport.ts';
import type { Machine } from '../machine.ts';
import { descendants, isWithin, type UiNode, type UiWindow } from '../tree/node.ts';
import type { Hit } from './select.ts';

const keptDownloads = 20;

/** It also has the cookies noted, by which `hidePrivate` goes. */
export async function browserFacts({ browser: host }: Machine): Promise<BrowserFacts | undefined> {
  const { running } = host;
  if (!running) return undefined;
  const [{ tabs, changes, window, status, dialog }, { front }] = await Promise.all([
    browserState(host, { after: 0 }),
    running.tabs.list(),
  ]);
  return {
    window: window?.id,
    tabs,
    status,
    isAnswerToForm: (front?.arrival?.method ?? 'GET') !== 'GET' || undefined,
    hasDialog: dialog === undefined ? undefined : true,
    wasScrolled: front?.wasScrolled || undefined,
    downloads: changes.flatMap((change) => ('path' in change ? change.path : [])).slice(-keptDownloads),
  };
}

/** A password may be an everyday word. A control keeps such a word in its caption, where a gap would only give it away. */
const isCaption = ({ role }: UiNode, text: string): boolean =>
  !/^(text|paragraph|heading|cell|status|alert|document|window|dialog|row|listitem)$/.test(role) &&
  /^[\p{L}\s:*…]+$/u.test(text);

/** Takes passwords and cookies out of a window's nodes. */
export function hidePrivate({ browser: { privacy } }: Machine, window: UiWindow): void {
  for (const node of [window, ...descendants(window)]) {
    // A title or the address bar may hold an address.
    const hide = (text: string): string =>
      node.page && node.role !== 'document' ? privacy.scrub(text) : privacy.scrubUrl(text);
    for (const key of ['name', 'exactName', 'label', 'alias', 'description', 'value'] as const) {
      const text = node[key];
      if (text && (key === 'value' || !isCaption(node, text))) node[key] = hide(text);
    }
  }
}

/** Code for the page: the element on top at a point of the screen, within any shadow roots. */
function topElement({ x, y }: Point, origin: Point): string {
  const at = [x - origin.x, y - origin.y].map((pixels) => `${pixels} / devicePixelRatio`).join();
  return `(function inner(top) {
    const next = top?.shadowRoot?.elementFromPoint(${at});
    return next && next !== top ? inner(next) : top;
  })(document.elementFromPoint(${at}))`;
}

const edgesSchema = z.array(z.array(z.number()).length(4));
/** The tree rounds each edge outwards. */
const slack = 2;

/** Where parts of a page overlap, Chromium's tree only guesses which is on top. The page knows. */
export async function topInPage(browser: Browser, window: UiWindow, point: Point): Promise<UiNode | undefined> {
  const document = documentIn(window);
  const under = document ? [...descendants(document)].filter(({ view }) => view && contains(view, point)) : [];
  const last = under.at(-1);
  if (!document || !last || under.every((node) => isWithin(last, node))) return undefined;
  const { x, y } = document.box;
  const code = `(function edges(element) {
    if (!element) return [];
    const { left, top, right, bottom } = element.getBoundingClientRect();
    const outer = element.parentElement ?? element.getRootNode().host;
    return [[left, top, right, bottom].map((edge) => edge * devicePixelRatio), ...edges(outer)];
  })(${topElement(point, document.box)})`;
  const line = edgesSchema.parse(await (await browser.tabs.named()).ask((page) => page.evaluate(code)));
  const edgesOf = (box: Rect): number[] => [box.x - x, box.y - y, box.x + box.width - x, box.y + box.height - y];
  const fitting = (edges: number[]): UiNode | [] =>
    under.findLast(({ box }) => edgesOf(box).every((edge, at) => Math.abs(edge - (edges[at] ?? 0)) <= slack)) ?? [];
  return line.flatMap(fitting)[0];
}

/** A selector for a node's place in its page, which holds however that is scrolled. It does not reach into frames. */
export async function pathOf(browser: Browser, { node, window }: Hit): Promise<string | undefined> {
  const origin = documentIn(window)?.box;
  if (!origin || !node.view) return undefined;
  const top = topElement(centreOf(node.view), origin);
  const facts = await (await browser.tabs.named()).ask(async (page) => {
    const found = await page.evaluateHandle(
      `(top => top?.closest('a[href], button, input, select, textarea') ?? top)(${top})`,
    );
    const element = found.asElement();
    return element ? describe(element).finally(() => found.dispose()) : undefined;
  });
  const path = facts && browser.parts.privacy.scrub(facts.path);
  return path?.includes(passwordMark) ? undefined : path;
}
