// Where toolkits are wrong about the place of a control.
import { intersection, type Point, type Rect } from '../../base/geometry.ts';
import { type RawApp, type RawNode, role } from '../tree/atspi.ts';
import { isGtk4, isSwing } from './toolkits.ts';

export const noShift = { x: 0, y: 0 };

/** What to add to a window's boxes to get places on the screen. */
export function shiftOf(top: RawNode, content: Rect, { toolkit }: RawApp): Point {
  // GTK 4 measures from within the shadow that it draws around a window.
  const inset = (outer: number, inner: number): number => Math.floor((outer - inner) / 2);
  if (isGtk4(toolkit))
    return { x: content.x + inset(content.width, top.box.width), y: content.y + inset(content.height, top.box.height) };
  // Swing can miss a move of its window at start-up, and then measures from where the window was.
  const pane = isSwing(toolkit) ? top.children.find((child) => child.role === role.rootPane)?.box : undefined;
  return pane?.width === content.width && pane.height === content.height
    ? { x: content.x - pane.x, y: content.y - pane.y }
    : noShift;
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
