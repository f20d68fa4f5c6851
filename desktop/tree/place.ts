// Where an object is on the screen, what clips it, and what lies over it.
import { area, centreOf, contains, intersection, type Point, type Rect } from '../../base/geometry.ts';
import { ariaRole, listRoles } from '../../protocol/roles.ts';
import { noShift, officeShiftOf, popoverShiftOf, swingMenuShiftOf, swingPopupBox } from '../quirks/places.ts';
import { choiceRoles, type Setting } from '../quirks/roles.ts';
import { isChromium, isGtk3, isGtk4, isQt, isSwing } from '../quirks/toolkits.ts';
import { has, hasWords, type RawApp, type RawNode, role, type Slot, state } from './atspi.ts';
import type { Address } from './bus.ts';
import { isPlaced, type UiNode } from './node.ts';

export type Surroundings = {
  app: RawApp;
  screen: Rect;
  /** The app's open menus and lists. */
  popups: Rect[];
  /** Those that Swing draws within its window. */
  drawnPopups?: Rect[];
  refOf(raw: RawNode, inPage: boolean): string;
  scrub: (text: string) => string;
  /** Collects the areas that only OCR can read. */
  unread: Rect[];
};

export type Place = Setting & {
  shift: Point;
  /** How much of `shift` makes up for LibreOffice. */
  officeShift: number;
  clip: Rect | undefined;
  scroller: Rect;
  /** It is in a GTK 3 pane that has a scroll bar. What any other does not show is hidden, and not scrolled away. */
  canScroll?: boolean;
  inPopup: boolean;
  disabled: boolean;
  page?: Address;
  slot?: Slot;
  under?: Rect[];
  keepsTab?: boolean;
  isUnplaced?: boolean;
};

/** Finding what overlaps what takes time, and a long list's rows never do. */
const maxOverlapping = 40;

export const boxOf = ({ box }: RawNode, { shift, officeShift }: Place): Rect => ({
  ...box,
  x: box.x + shift.x,
  y: box.y + shift.y + officeShift,
});

export function placeOf(raw: RawNode, kind: string, above: Place, { app, screen, popups }: Surroundings): Place {
  const place = { ...above, officeShift: officeShiftOf(raw, above.parent, above.officeShift, app.toolkit) };
  const isPopover =
    isGtk4(app.toolkit) && (raw.box.width !== above.parent.box.width || raw.box.height !== above.parent.box.height);
  const ownShift = isPopover ? popoverShiftOf(raw, popups, above.shift) : undefined;
  const opensPopup =
    ownShift !== undefined ||
    kind === 'menu' ||
    /^Gtk\w*Popover(Menu)?$/.test(raw.name) ||
    (kind === 'listbox' && above.combo && !above.inPopup) ||
    (choiceRoles.has(kind) && above.parentRole === 'menuitem');
  if (opensPopup) Object.assign(place, { inPopup: true, clip: screen, scroller: screen, page: undefined, under: [] });
  // A popup with a window of its own is where Swing says, even if its owner is not.
  const isOwnWindow = opensPopup && isSwing(app.toolkit) && above.parentRole !== 'menuitem';
  if (isOwnWindow && popups.some((popup) => intersection(popup, raw.box))) place.shift = noShift;
  place.shift = ownShift ?? place.shift;
  place.slot = raw.slot ?? (listRoles.has(kind) ? undefined : above.slot);
  place.keepsTab ||= raw.role === role.fileChooser;
  place.disabled = !(has(raw, state.sensitive) || has(raw, state.enabled)) || (isGtk4(app.toolkit) && above.disabled);
  // Chromium takes a read-only field for a disabled one.
  place.disabled &&= !(has(raw, state.readOnly) && has(raw, state.focusable) && isChromium(app.toolkit));
  return place;
}

/** A native list's rows scroll under its column headers, and keep their whole boxes as they do. */
export function underHeaders({ children }: RawNode, below: Place): Place {
  const { clip, page, shift, officeShift } = below;
  const headers = children.filter((child) => ariaRole(child.role) === 'columnheader' && has(child, state.showing));
  const top = Math.max(...headers.map(({ box }) => box.y + box.height)) + shift.y + officeShift;
  const body = clip && !page && top > clip.y ? intersection(clip, { ...clip, y: top }) : undefined;
  return body ? { ...below, clip: body, scroller: body } : below;
}

/** In a page, only its content standing out of it shows that an element scrolls. */
const overflows = ({ box, children }: RawNode): boolean =>
  area(box) > 0 &&
  children.some(
    (child) => isPlaced(child) && (child.box.y < box.y - 4 || child.box.y + child.box.height > box.y + box.height + 4),
  );

export function placeBelow(
  raw: RawNode,
  kind: string,
  place: Place,
  view: Rect | undefined,
  around: Surroundings,
): Place {
  const { app, popups, drawnPopups = [] } = around;
  const below: Place = { ...place, parent: raw, parentRole: kind === 'generic' ? place.parentRole : kind };
  const mayClip = place.page
    ? kind === 'document'
    : kind === 'generic' || kind === 'document' || kind === 'menu' || listRoles.has(kind);
  // Swing misplaces a scroll pane that fills a tab.
  const isTrusted = isSwing(app.toolkit) ? raw.role === role.viewport : kind !== 'menu' || isQt(app.toolkit);
  if (mayClip && isTrusted && area(raw.box) > 0) Object.assign(below, { clip: view, scroller: view ?? place.scroller });
  if (kind === 'menu' && !isQt(app.toolkit)) below.scroller = view ?? below.scroller;
  if (place.page && view && overflows(raw)) below.scroller = view;
  if (raw.role === role.scrollPane && isGtk3(app.toolkit) && view)
    below.canScroll ||= raw.children.some((child) => child.role === role.scrollBar && has(child, state.showing));
  // Chromium gives an open list the box of its closed self.
  if (kind === 'listbox' && place.combo && !isGtk4(app.toolkit))
    below.clip = below.scroller = popups.at(-1) ?? view ?? below.scroller;
  // It also gives the places that the options would have if the list were not scrolled.
  if (kind === 'listbox' && place.combo && isChromium(app.toolkit) && raw.role === role.menu)
    below.isUnplaced = (raw.childCount ?? 0) * (raw.children[0]?.box.height ?? 0) > (below.clip?.height ?? 0);
  if (kind === 'combobox') below.combo = raw;
  if (raw.role === role.webDocument) below.page ??= [app.name, raw.path];
  if ((raw.role === role.menu || raw.role === role.popupMenu) && !place.combo && isSwing(app.toolkit)) {
    const own = boxOf({ ...raw, box: raw.role === role.menu ? raw.box : swingPopupBox(raw, place.parent) }, place);
    const others = [...popups, ...drawnPopups].filter((popup) => !contains(popup, centreOf(own)));
    below.shift = swingMenuShiftOf(raw, raw.role === role.menu ? others : [own, ...popups], own) ?? place.shift;
  }
  return below;
}

/** The boxes of what is drawn over a native child: its later siblings, or in Swing its earlier ones. */
export function boxesOver(child: RawNode, below: Place, toolkit: string): Rect[] {
  const { parent, under = [], page, inPopup } = below;
  if (page || inPopup || parent.children.length > maxOverlapping || child.slot) return under;
  const at = parent.children.indexOf(child);
  const later = isSwing(toolkit) ? parent.children.slice(0, at) : parent.children.slice(at + 1);
  const over = later.filter(
    (other) =>
      has(other, isGtk4(toolkit) ? state.visible : state.showing) &&
      intersection(other.box, child.box) &&
      hasWords(other),
  );
  return over.length > 0 ? [...under, ...over.map((other) => boxOf(other, below))] : under;
}

/** Whether the app may make only the rows near the view. A page that has a long list whole spans far more than that. */
export function isVirtual(raw: RawNode, kind: string, place: Place, rows: UiNode[], toolkit: string): boolean {
  const boxes = rows.filter(isPlaced).map(({ box }) => box);
  if (raw.rows !== undefined || boxes.length < 2 || rows.some((row) => listRoles.has(row.role))) return false;
  if (isGtk4(toolkit) && listRoles.has(kind) && (raw.childCount ?? 0) > raw.children.length + 2) return true;
  const [top, bottom] = [Math.min(...boxes.map(({ y }) => y)), Math.max(...boxes.map(({ y, height }) => y + height))];
  const own = boxOf(raw, place);
  const rowHeight = (bottom - top) / boxes.length;
  if (place.page)
    return (
      kind !== 'document' &&
      overflows(raw) &&
      bottom - top < 3 * own.height &&
      bottom - top > own.height - 2 * rowHeight
    );
  const isList = listRoles.has(kind) || kind === 'menu';
  return (
    isList &&
    (isGtk4(toolkit) || isQt(toolkit)) &&
    (top < own.y - 2 || bottom > own.y + own.height + 2 || bottom - top > own.height - rowHeight / 2) &&
    (kind !== 'menu' || bottom > own.y + own.height || top < own.y)
  );
}
