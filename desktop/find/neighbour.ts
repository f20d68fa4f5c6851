// Going from control to control with the arrow keys, without moving the app's own focus.
import { centreOf, contains, type Point } from '../../base/geometry.ts';
import { fieldRoles } from '../../protocol/roles.ts';
import { descendants, type Snapshot, type UiNode, type UiWindow } from '../tree/node.ts';
import { nodeAt } from './identify.ts';

/** `next` and `previous` go through all controls, window by window, or round an open menu. */
export type Direction = 'next' | 'previous' | 'up' | 'down';

type Stop = { node: UiNode; window: UiWindow; middle: Point };

const isThing = (node: UiNode): boolean =>
  !/^(generic|separator|scrollbar)$/.test(node.role) &&
  (fieldRoles.has(node.role) || node.name !== '' || node.children.length === 0);

/** Where the next control is. With no `from`, that is the one in an open menu, or with the focus, or else the first. */
export function neighbourOf(
  { windows, popups }: Snapshot,
  from?: Point,
  toward: Direction = 'next',
): Point | undefined {
  const shown = windows.filter(({ minimized }) => !minimized);
  const stops = shown.flatMap((window) =>
    [...descendants(window)].flatMap((node): Stop[] =>
      node.view && isThing(node) ? [{ node, window, middle: centreOf(node.view) }] : [],
    ),
  );
  const topAt = (point: Point): UiNode | undefined => {
    const inPopup = popups.some((popup) => contains(popup, point));
    const under = inPopup ? shown : shown.filter(({ frame }) => contains(frame, point)).slice(0, 1);
    return under.map((window) => nodeAt(window, point, inPopup)).find(Boolean);
  };
  const first = (candidates: Stop[]): Point | undefined =>
    candidates.find(({ node, middle }) => topAt(middle) === node)?.middle;
  if (!from) {
    const focused = stops.filter(({ node, window }) => node.focused && window.active);
    return first([...stops.filter(({ node }) => node.inPopup), ...focused, ...stops]);
  }
  const current = topAt(from);
  if (toward === 'up' || toward === 'down') {
    const ahead = ({ middle }: Stop): number => (middle.y - from.y) * (toward === 'down' ? 1 : -1);
    const aside = ({ node: { box } }: Stop): number => Math.max(box.x - from.x, from.x - box.x - box.width, 0);
    const distance = (stop: Stop): number => ahead(stop) + 4 * aside(stop);
    const beyond = stops.filter((stop) => stop.node !== current && ahead(stop) > 4);
    return first(beyond.sort((a, b) => distance(a) - distance(b)));
  }
  const own = current?.inPopup ? stops.filter(({ node }) => node.inPopup) : stops;
  const ordered = toward === 'next' ? own : own.toReversed();
  const at = ordered.findIndex(({ node }) => node === current);
  return first([...ordered.slice(at + 1), ...ordered]);
}
