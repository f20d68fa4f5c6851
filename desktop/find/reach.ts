// Whether a click at a node would reach it, and where to click. A box from the tree is only a claim.
import { centreOf, contains, type Point, type Rect } from '../../base/geometry.ts';
import type { Way } from '../../protocol/matches.ts';
import { fieldRoles, surfaceRoles } from '../../protocol/roles.ts';
import type { Target } from '../../protocol/targets.ts';
import { isGtk4, isQt, isSwing } from '../quirks/toolkits.ts';
import type { Session } from '../session.ts';
import { descendants, isWithin, type Snapshot, type UiNode, type UiWindow } from '../tree/node.ts';
import { describeNode } from '../tree/render.ts';
import { placeOfWords } from './seen.ts';
import type { Hit } from './select.ts';

export type Reach = { point: Point; obstacle?: undefined; way?: undefined } | { obstacle: string; way?: Way };

const tooltip = 'a tooltip';
const partOfPage = 'another part of the page';

/** The middle first, then nearer the edges, for a control that is partly covered. */
const spots = [
  [0.5, 0.5],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
  [0.15, 0.15],
  [0.85, 0.85],
  [0.85, 0.15],
  [0.15, 0.85],
  // A link that wraps has only its ends in its box.
  [0.98, 0.25],
  [0.02, 0.75],
] as const;

function pointsIn({ x, y, width, height }: Rect, { role, hidesFocus }: UiNode): Point[] {
  const all = spots.map(([across, down]) => ({ x: Math.floor(x + width * across), y: Math.floor(y + height * down) }));
  // The middle of a narrow number field is one of its buttons.
  return role === 'spinbutton' && !hidesFocus && width > 2 * height ? [...all.slice(1), ...all.slice(0, 1)] : all;
}

export function coverAt({ windows, popups, docks }: Snapshot, { node, window }: Hit, point: Point): string | undefined {
  if (popups.some((popup) => contains(popup, point))) return node.inPopup ? undefined : 'an open menu';
  const top = windows.find(({ minimized, frame }) => !minimized && contains(frame, point));
  if (top && top !== window) return `the window ${JSON.stringify(top.name)}`;
  // A window over the whole screen lies above the panel.
  const isUnder = (dock: Rect): boolean =>
    contains(dock, point) &&
    !(window.active && window.frame.y === 0 && window.box.y === 0 && contains(window.frame, dock));
  return docks.some(isUnder) ? 'the panel' : undefined;
}

/** The dialog, in a window of its own or within this one, that takes the input which is meant for a node. */
export function blockerOf({ node, window }: Hit): string | undefined {
  const modal = descendants(window)
    .filter((each) => each.modal && each.view)
    .toArray()
    .at(-1);
  const isBehind =
    modal &&
    node !== window &&
    !node.inPopup &&
    !isWithin(node, modal) &&
    !isWithin(modal, node) &&
    (!modal.page || node.page);
  return window.blockedBy ?? (isBehind ? modal.name : undefined);
}

const isUnrelated = (a: UiNode, b: UiNode): boolean => !isWithin(a, b) && !isWithin(b, a);

/** A menu, a dialog or a tooltip that the app draws within its window, where X sees nothing. */
function overlayAt({ node, window }: Hit, point: Point): UiNode | undefined {
  const drawsPopups = isSwing(window.toolkit ?? '') || isQt(window.toolkit ?? '');
  const liesOver = (other: UiNode): boolean =>
    other.role === 'tooltip' ||
    (!node.inPopup && ((other.inPopup === true && drawsPopups) || (other.role === 'dialog' && !other.page)));
  return descendants(window).find(
    (other) => !other.seen && other.view && contains(other.view, point) && liesOver(other) && isUnrelated(other, node),
  );
}

/** What a page has on top at a point, if that is something else than the node which its boxes suggest. */
export async function coveringNode(session: Session, { node, window }: Hit, point: Point): Promise<UiNode | undefined> {
  if (!node.page || node.seen || node.inPopup) return undefined;
  const paths = await session.pathsAt(node.page, point);
  if (paths.includes(node.path) || paths[0] === node.parentPath) return undefined;
  const hit = firstOf(paths, window);
  return hit && isUnrelated(hit, node) ? hit : undefined;
}

function firstOf(paths: string[], window: UiWindow): UiNode | undefined {
  const byPath = new Map(descendants(window).map((each) => [each.path, each]));
  return paths.map((path) => byPath.get(path)).find((each) => each !== undefined);
}

/** `near`: only something around the node is there, such as its row or its label. `unknown`: the app does not say. */
type Answer = 'itself' | 'near' | 'other' | 'unknown';

/** Asks the app what it has at a point. Only browsers and GTK 4 know what lies on top. */
async function hitTest(session: Session, { node, window }: Hit, point: Point): Promise<Answer> {
  const { origin, toolkit = '' } = window;
  const native = origin && !node.inPopup && isGtk4(toolkit) ? origin : undefined;
  const root = node.page ?? native?.address;
  if (!root || node.seen) return 'unknown';
  const paths = await session.pathsAt(root, {
    x: point.x - (native?.at.x ?? 0),
    y: point.y - (native?.at.y ?? 0),
  });
  if (paths.includes(node.path)) return 'itself';
  const hit = firstOf(paths, window);
  if (!node.page && (!hit?.view || !isUnrelated(hit, node))) return 'unknown';
  if (!node.page) return hit?.view && contains(hit.view, point) && hit.role !== 'text' ? 'other' : 'near';
  if (paths.length === 0) return 'unknown';
  if (hit?.role === 'text' && hit.name === (node.label ?? node.name)) return 'itself';
  const isAround = paths[0] === node.parentPath || (hit && hit.path === paths[0] && isWithin(node, hit));
  return isAround ? 'near' : 'other';
}

/** Where the app does not say, anything else that the tree has at the point may be on top. */
function isShared({ node, window }: Hit, point: Point): boolean {
  if (!node.page) return node.under?.some((over) => contains(over, point)) ?? false;
  return descendants(window).some(
    (other) =>
      other.page &&
      other.view &&
      other.children.length === 0 &&
      contains(other.view, point) &&
      isUnrelated(other, node) &&
      other.role !== 'text' &&
      !surfaceRoles.has(other.role),
  );
}

function coverOnScreen(snapshot: Snapshot, hit: Hit, point: Point): string | undefined {
  const overlay = overlayAt(hit, point);
  const isTip = overlay?.role === 'tooltip' || snapshot.tooltips.some((box) => contains(box, point));
  return (
    coverAt(snapshot, hit, point) ??
    (isTip ? tooltip : overlay && (overlay.inPopup ? 'an open menu' : describeNode(overlay)))
  );
}

async function coverOf(
  session: Session,
  snapshot: Snapshot,
  hit: Hit,
  point: Point,
): Promise<{ cover?: string; isNear?: boolean }> {
  const cover = coverOnScreen(snapshot, hit, point);
  if (cover) return { cover };
  const answer = await hitTest(session, hit, point);
  if (answer === 'itself') return {};
  if (answer !== 'other' && !isShared(hit, point)) return { isNear: answer === 'near' };
  // A caption may lie over a native field. Its click is confirmed by the focus.
  if (answer !== 'other' && !hit.node.page && fieldRoles.has(hit.node.role)) return { isNear: true };
  return { cover: hit.node.page ? partOfPage : 'another part of its window' };
}

/** Where the pointer lights up nothing. */
export const cornerOf = ({ frame }: UiWindow): Point => ({ x: Math.max(frame.x, 0), y: Math.max(frame.y, 0) });

function wayPast(cover: string | undefined, view: Rect, window: UiWindow): Way | undefined {
  const at = centreOf(view);
  if (cover === tooltip) return { by: 'pointer', at: cornerOf(window) };
  if (cover !== partOfPage) return undefined;
  // A banner stays at an edge while the page scrolls.
  return { by: 'wheel', at, far: { x: 0, y: at.y - centreOf(window.box).y } };
}

function reachInPage(
  snapshot: Snapshot,
  hit: Hit,
  { element, points = [], cover }: NonNullable<UiNode['inPage']>,
): Reach {
  const covers = points.map((point) => coverOnScreen(snapshot, hit, point));
  const point = points.find((_, at) => !covers[at]);
  if (point) return { point };
  // A banner stays at an edge while the page scrolls.
  const way = points.length === 0 ? ({ by: 'page', element } as const) : wayPast(covers[0], hit.node.box, hit.window);
  return { obstacle: `covered by ${covers[0] ?? cover}`, way };
}

/** With an `offset` from its centre, the point is the caller's choice, and need only be in its window. */
export async function reach(
  session: Session,
  snapshot: Snapshot,
  hit: Hit,
  { offset, part, text }: Target,
): Promise<Reach> {
  const isToggling = part === 'toggle';
  const { node, window } = hit;
  if (!node.view) return { obstacle: window.minimized ? 'minimized' : 'scrolled out of view' };
  const blocker = blockerOf(hit);
  if (blocker !== undefined) return { obstacle: `behind the dialog ${JSON.stringify(blocker)}` };
  if (offset) {
    const middle = centreOf(placeOfWords(node, text));
    const point = { x: middle.x + offset[0], y: middle.y + offset[1] };
    const cover = coverAt(snapshot, hit, point);
    if (!node.inPopup && !contains(window.frame, point))
      return { obstacle: 'too near the edge of its window for that offset' };
    return cover ? { obstacle: `covered by ${cover}` } : { point };
  }
  if (node.inPage?.points) return reachInPage(snapshot, hit, node.inPage);
  let [first, near]: [string?, Point?] = [];
  // Qt draws an item's box at its left end.
  const boxes =
    isToggling && node.slot && isQt(window.toolkit ?? '')
      ? [{ x: node.box.x + 10, y: centreOf(node.view).y }]
      : undefined;
  const handle = part && node.seen?.handle;
  for (const point of boxes ?? (handle ? [handle] : pointsIn(node.seen ? placeOfWords(node, text) : node.view, node))) {
    const { cover, isNear } = await coverOf(session, snapshot, hit, point);
    if (!cover && !isNear) return { point };
    first ??= cover;
    if (isNear) near ??= point;
  }
  return near ? { point: near } : { obstacle: `covered by ${first}`, way: wayPast(first, node.view, window) };
}
