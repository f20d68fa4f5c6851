// Where toolkits are wrong about the place of a control.
import { centreOf, intersection, type Point, type Rect, union } from '../../base/geometry.ts';
import { type RawApp, type RawNode, role } from '../tree/atspi.ts';
import { isGtk4, isSwing } from './toolkits.ts';

export const noShift = { x: 0, y: 0 };
/** A popover's window also holds the arrow that points at what opened it. */
const longestTail = 16;

const inset = (outer: number, inner: number): number => Math.floor((outer - inner) / 2);

/** What fills a GTK 4 window within the border that it draws around itself. */
function bodyOf(top: RawNode): Rect {
  const [child] = top.children;
  const border = child && top.box.width - child.box.width;
  return child && top.box.x < 0 && border === top.box.height - child.box.height ? child.box : top.box;
}

/** Where on the screen a GTK 4 window has the point (0, 0) of its own. */
export function originOf(top: RawNode, content: Rect): Point {
  const { width, height } = bodyOf(top);
  return { x: content.x + inset(content.width, width), y: content.y + inset(content.height, height) };
}

/** What to add to a window's boxes to get places on the screen. */
export function shiftOf(top: RawNode, content: Rect, { toolkit }: RawApp): Point {
  // GTK 4.8 measures from that point, and 4.22 from a border's width further in.
  if (isGtk4(toolkit))
    return { x: originOf(top, content).x - bodyOf(top).x, y: originOf(top, content).y - bodyOf(top).y };
  // Swing can miss a move of its window at start-up, and then measures from where the window was.
  const pane = isSwing(toolkit) ? top.children.find((child) => child.role === role.rootPane)?.box : undefined;
  return pane?.width === content.width && pane.height === content.height
    ? { x: content.x - pane.x, y: content.y - pane.y }
    : noShift;
}

/**
 * GTK 4 measures a popover from the widget that opened it. It has a window of its own, which is known by its size,
 * and this is what to add to get there.
 */
export function popoverShiftOf({ box }: RawNode, popups: Rect[], shift: Point): Point | undefined {
  const apart = ({ x, y }: Rect): number => Math.hypot(x - box.x - shift.x, y - box.y - shift.y);
  const [popup] = popups
    .filter(({ width, height }) => {
      const gaps = [width - box.width, height - box.height];
      return gaps.includes(0) && gaps.every((gap) => gap >= 0 && gap <= longestTail);
    })
    .sort((a, b) => apart(a) - apart(b));
  return (
    popup && {
      x: popup.x + inset(popup.width, box.width) - box.x,
      y: popup.y + inset(popup.height, box.height) - box.y,
    }
  );
}

/**
 * Swing 17 measures a menu's items from the item that opened it. This is what to add to get them into the popup that
 * they fill: of those among `popups` that have their size, the nearest to `near`.
 */
export function swingMenuShiftOf({ children }: RawNode, popups: Rect[], near: Rect): Point | undefined {
  const [first, ...rest] = children.filter((child) => child.box.height > 0).map((child) => child.box);
  if (!first) return undefined;
  const items = rest.reduce(union, first);
  const border = 16;
  const apart = (popup: Rect): number => Math.hypot(popup.x - near.x, popup.y - near.y);
  const [popup] = popups
    .filter(({ width, height }) =>
      [width - items.width, height - items.height].every((gap) => gap >= 0 && gap <= border),
    )
    .sort((a, b) => apart(a) - apart(b));
  return popup && { x: centreOf(popup).x - centreOf(items).x, y: centreOf(popup).y - centreOf(items).y };
}

/** Swing 17 puts a popup within its window at the place of what opened it. The panel around it is right. */
export function swingPopupBox({ box }: RawNode, holder: RawNode): Rect {
  return holder.box.width === box.width && holder.box.height === box.height ? holder.box : box;
}

/** GTK 2's items keep their places when their menu closes, and another menu may then open over them. */
export function isRowOf(popup: Rect, item: Rect): boolean {
  const border = 4;
  return (
    Math.abs(item.x - popup.x) <= border &&
    Math.abs(item.width - popup.width) <= 2 * border &&
    intersection(popup, item) !== undefined
  );
}

/** LibreOffice measures its own widgets as if there were no menu bar, at times. The GTK widgets within them are right. */
export function officeShiftOf(raw: RawNode, parent: RawNode, inherited: number, toolkit: string): number {
  const fillsParent = parent.box.height === raw.box.height;
  if (raw.role === role.rootPane && toolkit.startsWith('gtk') && fillsParent) return parent.box.y - raw.box.y;
  return fillsParent && raw.box.y === parent.box.y + inherited ? 0 : inherited;
}

/** A Swing window that has missed its move takes a click in one of its menus for a click outside. Another move ends that. */
export function isAdrift(top: RawNode, content: Rect, app: RawApp): boolean {
  const { x, y } = shiftOf(top, content, app);
  return isSwing(app.toolkit) && (x !== 0 || y !== 0);
}
