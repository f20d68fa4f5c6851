// Which controls an input may work in the desktop's browser, by the page's own account. Its tree may be behind.
import { isDeepStrictEqual } from 'node:util';
import { contains, type Point, type Rect } from '../../base/geometry.ts';
import type { PageElement } from '../../protocol/browser.ts';
import type { Browser } from '../browser/browser.ts';
import { placeElements } from '../browser/elements.ts';
import { holdsValue, nodesOf, type PageNode } from '../browser/node.ts';
import { readOutline } from '../browser/reading.ts';
import { documentIn } from '../browser/viewport.ts';
import { descendants, type Snapshot, type UiWindow } from '../tree/node.ts';
import { activates, isEnter, type Keys, nodesAt } from './reach.ts';

export type Use = { points: Point[]; keys?: Keys; field?: PageElement };

const nameOf = ({ name, text }: PageNode): string => name || text;

function byKeys(nodes: PageNode[], named: PageNode[], { keys, modifiers }: Keys): PageNode | undefined {
  const focus = nodes.findLast(({ states }) => states.includes('focused'));
  if (focus && named.includes(focus)) return focus;
  // The page does not say here whether a field has several lines, which leaves Enter in a text to the tree.
  const submits = keys.some(isEnter) && focus && !/^(button|link)/.test(focus.role);
  return submits && (focus.role !== 'textbox' || modifiers.length > 0) ? named[0] : undefined;
}

/** A page's dialog always has the same buttons, so its question stands for the name of the one that says yes. */
function nameInDialog(window: UiWindow, { points, keys }: Use, pattern: RegExp): string | undefined {
  const isKeyed = window.active && keys?.keys.some(activates);
  const dialog = descendants(window).find(({ role, page }) => role === 'dialog' && !page);
  if (!dialog) return isKeyed || points.some((point) => contains(window.frame, point)) ? 'OK' : undefined;
  const parts = descendants(dialog).toArray();
  const [no, yes] = parts.filter(({ role }) => role === 'button');
  const isUsed = yes && ((isKeyed && !no?.focused) || points.some((point) => contains(yes.box, point)));
  return isUsed ? parts.find(({ role, name }) => role === 'text' && pattern.test(name))?.name : undefined;
}

/** The first name that fits the pattern. A page that waits for its server cannot be asked. */
export async function nameInPage(
  browser: Browser,
  snapshot: Snapshot,
  { points, keys, field }: Use,
  pattern: RegExp,
): Promise<string | undefined> {
  const { front: tab, window: placed } = await browser.tabs.list();
  const window = snapshot.windows.find(({ id }) => id === placed?.id);
  if (tab?.dialog && window) return nameInDialog(window, { points, keys }, pattern);
  if (!tab || !window || tab.obstacle || tab.pending || !/^(blob:)?https?:|^about:blank/.test(tab.url))
    return undefined;
  const view = documentIn(window)?.box ?? tab.lastView?.view ?? window.box;
  const inPage = points.filter(
    (point) => contains(view, point) && nodesAt(snapshot, point).some((each) => each.window === window),
  );
  const mayActivate = window.active && keys?.keys.some(activates);
  if (inPage.length === 0 && !mayActivate && !field) return undefined;

  const nodes = nodesOf(await readOutline(browser, tab, { isWhole: true })).toArray();
  const named = nodes.filter((node) => node.isInteractive && !holdsValue(node) && pattern.test(nameOf(node)));
  const keyed = mayActivate && keys && byKeys(nodes, named, keys);
  if (keyed) return nameOf(keyed);
  const given = field ? (await placeElements(tab, field)).elements.map(({ box }) => box) : [];
  for (const node of named.filter(({ isInView }) => field || (isInView && inPage.length > 0))) {
    const ref = tab.refs.of(node);
    if (ref === undefined) continue;
    const { elements, scale } = await placeElements(tab, { ref });
    const isHit = (part: Rect): boolean =>
      inPage.some(({ x, y }) => contains(part, { x: (x - view.x) / scale, y: (y - view.y) / scale }));
    const isUsed = elements.some(
      (each) => given.some((box) => isDeepStrictEqual(box, each.box)) || (each.points?.length && isHit(each.box)),
    );
    if (isUsed) return nameOf(node);
  }
  return undefined;
}
