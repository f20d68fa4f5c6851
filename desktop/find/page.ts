// Targets that the desktop's browser resolves. Each element becomes the node that has its box, so every driver works on it.
import type { ErrorInfo } from '../../base/errors.ts';
import { contains, intersection, type Point, type Rect } from '../../base/geometry.ts';
import { quoteUpTo, shorten, tidy } from '../../base/text.ts';
import type { PageElement } from '../../protocol/browser.ts';
import { checkableRoles, fieldRoles } from '../../protocol/roles.ts';
import { placeElements, tabOf } from '../browser/elements.ts';
import type { Placed } from '../browser/in-page.ts';
import { documentIn } from '../browser/viewport.ts';
import type { Machine } from '../machine.ts';
import { placesLagMs } from '../quirks/timers.ts';
import { descendants, stateOf, type UiNode } from '../tree/node.ts';
import { describeNode } from '../tree/render.ts';
import type { Hit } from './select.ts';

/** A tree that is `behind` does not yet show what the page does, so a node may be taken for its neighbour. */
export type PageSearch = { hits: Hit[]; tree?: 'behind' | 'agrees'; obstacle?: ErrorInfo };

const withheld = {
  code: 'unseen',
  message: 'the browser does not yet say where the page is. If it keeps on loading, press Escape to stop that',
};

/** The tree rounds each edge outwards, after zooming. */
const slack = 2;

const isNear = (a: Rect, b: Rect): boolean =>
  [a.x - b.x, a.y - b.y, a.x + a.width - b.x - b.width, a.y + a.height - b.y - b.height].every(
    (gap) => Math.abs(gap) <= slack,
  );

const isControl = ({ role }: UiNode): boolean =>
  fieldRoles.has(role) || checkableRoles.has(role) || /^(button|link|tab|menuitem|option)$/.test(role);

/** The outermost nodes that lie in a box. */
const nodesIn = (box: Rect, { children }: UiNode): UiNode[] =>
  children.flatMap((child) => (contains(box, child.box) ? [child] : nodesIn(box, child)));

function agrees(node: UiNode | undefined, placed: Placed, scrub: (text: string) => string): boolean {
  const { view, isControl: needsNode, hasFocus, isChecked, isDisabled, value } = placed;
  if (!node) return !view || !needsNode;
  const { focused = false, checked = false, disabled, value: told } = stateOf(node);
  return (
    (hasFocus ?? focused) === focused &&
    (checked === 'mixed' || (isChecked ?? checked) === checked) &&
    (!isDisabled || disabled === true) &&
    (value === undefined || told === undefined || tidy(scrub(value)) === tidy(told))
  );
}

export async function findInPage(
  { browser: host, secrets }: Machine,
  element: PageElement,
  scopes: Hit[],
): Promise<PageSearch> {
  const browser = host.current;
  const tab = await tabOf(browser, element);
  const [{ elements, scale, sinceScrollMs }, { window: placed }] = await Promise.all([
    placeElements(tab, element),
    browser.tabs.list(),
  ]);
  const own = scopes.filter(({ window }) => window.id === placed?.id);
  const window = own[0]?.window;
  const document = window && documentIn(window);
  if (!window || !document?.view)
    return window?.minimized === false ? { hits: [], tree: 'behind', obstacle: withheld } : { hits: [] };
  const { box: origin, view: viewport, page } = document;
  const pointOf = ({ x, y }: Point): Point => ({
    x: Math.floor(origin.x + x * scale),
    y: Math.floor(origin.y + y * scale),
  });
  const rectOf = (rect: Rect): Rect => ({
    ...pointOf(rect),
    width: Math.ceil(rect.width * scale),
    height: Math.ceil(rect.height * scale),
  });
  const nodes = [...descendants(document)];
  const taken = new Set<UiNode>();
  const scrub = (text: string): string => secrets.scrub(text);
  let isBehind = sinceScrollMs < placesLagMs;
  const hits = elements.flatMap((each, nth): Hit[] => {
    const box = rectOf(each.box);
    const isInScope = ({ node }: Hit): boolean =>
      node === window || contains(node.box, { x: box.x + (box.width >> 1), y: box.y + (box.height >> 1) });
    if (!each.isDrawn || !own.some(isInScope)) return [];
    const alike = nodes.filter(
      (node) => !taken.has(node) && isNear(node.box, box) && (isControl(node) || !each.isControl),
    );
    // A field that completes what is typed may lie on a twin that shows the hint. The one that a click reaches is drawn last.
    const twin = each.points?.length ? alike.findLast(({ parent }) => parent === alike[0]?.parent) : undefined;
    const known = twin ?? alike[0];
    isBehind ||= !agrees(known, each, scrub);
    const node = known ?? {
      // It names no node of the tree, so whoever looks again goes by the target.
      ref: 'page',
      path: '',
      role: 'generic',
      name: scrub(tidy(each.text)),
      box,
      page,
      checked: each.isChecked,
      disabled: each.isDisabled,
      parent: document,
      children: nodesIn(box, document),
    };
    taken.add(node);
    node.view = each.view && intersection(rectOf(each.view), viewport);
    const [, tag = '', words = ''] = /^(\S*) (.*)/s.exec(each.cover ?? '') ?? [];
    node.inPage = {
      element:
        element.ref === undefined
          ? { ...element, nth }
          : {
              ...element,
              title: shorten(describeNode({ ...node, name: host.privacy.scrub(node.name || each.text) }), 140),
            },
      points: each.points?.map(pointOf).filter((point) => contains(viewport, point)),
      choices: each.choices && { ...each.choices, labels: each.choices.labels.map(scrub) },
      cover: `${tag} ${quoteUpTo(80, tidy(host.privacy.scrub(words)))}`,
    };
    return [{ node, window }];
  });
  return {
    hits,
    tree: isBehind ? 'behind' : hits.length > 0 && elements.every((each) => each.isControl) ? 'agrees' : undefined,
  };
}
