// Turns one window's raw tree into ours, and makes up for each toolkit's errors on the way.
import { inReadingOrder, intersection, type Point, type Rect } from '../../base/geometry.ts';
import { tidy } from '../../base/text.ts';
import { ariaRole, checkableRoles, fieldRoles } from '../../protocol/roles.ts';
import { isRowOf, noShift, officeShiftOf, shiftOf } from '../quirks/places.ts';
import { plainNameOf } from '../quirks/states.ts';
import { isGtk2, isGtk4, isSwing } from '../quirks/toolkits.ts';
import { has, type RawApp, type RawNode, role, state } from './atspi.ts';
import type { Address } from './bus.ts';
import type { UiNode } from './node.ts';

export type Surroundings = {
  app: RawApp;
  screen: Rect;
  /** The app's open menus and lists. */
  popups: Rect[];
  refOf(path: string): string;
  scrub: (text: string) => string;
  /** Collects the areas that only OCR can read. */
  unread: Rect[];
};

type Place = {
  parent: RawNode;
  parentRole: string;
  shift: Point;
  /** How much of `shift` makes up for LibreOffice. */
  officeShift: number;
  clip: Rect | undefined;
  scroller: Rect;
  combo?: RawNode;
  inPopup: boolean;
  disabled: boolean;
  page?: Address;
};

const clippingRoles = new Set(['generic', 'document', 'table', 'tree', 'treegrid', 'list', 'listbox']);
/** Toolkits leave these without the state of being enabled, whether they are or not. */
const containerRoles = new Set(['document', 'table', 'group', 'tab', 'tablist']);
const itemRoles = new Set(['menuitem', 'menuitemradio', 'menuitemcheckbox', 'listitem']);
const moved = (box: Rect, { x, y }: Point): Rect => ({ ...box, x: box.x + x, y: box.y + y });

function roleOf(raw: RawNode, { parent, parentRole, combo }: Place): string {
  const kind = ariaRole(raw.role);
  // LibreOffice calls the arrow of a box that one can type in a combo box too.
  if (combo && kind === 'combobox' && parent.children.some((other) => has(other, state.editable))) return 'button';
  if (combo && (kind === 'menu' || kind === 'list')) return 'listbox';
  if (itemRoles.has(kind) && (combo || parentRole === 'listbox')) return 'option';
  // One number stands both for an item that opens a menu and for the menu that it opens.
  if (raw.role === role.menu && raw.name && raw.name !== parent.name && parentRole.startsWith('menu'))
    return 'menuitem';
  return kind === 'window' ? 'generic' : kind;
}

/** A node's text, with each child's words where the child stands in it. */
function wordsOf(raw: RawNode): string {
  const embedded = raw.children.filter((child) => child.role !== role.static);
  const isWhole = embedded.length === (raw.text ?? '').split('\ufffc').length - 1;
  const childWords = (child?: RawNode): string =>
    child && !fieldRoles.has(ariaRole(child.role)) ? wordsOf(child) || child.name : '';
  return (raw.text ?? '').replaceAll('\ufffc', () => childWords(isWhole ? embedded.shift() : undefined));
}

function placeOf(raw: RawNode, kind: string, above: Place, { app, screen, popups }: Surroundings): Place {
  const place = { ...above, officeShift: officeShiftOf(raw, above.parent, above.officeShift, app.toolkit) };
  const opensPopup =
    kind === 'menu' ||
    /^Gtk\w*Popover/.test(raw.name) ||
    (kind === 'listbox' && above.combo) ||
    (itemRoles.has(kind) && above.parentRole === 'menuitem');
  if (opensPopup) Object.assign(place, { inPopup: true, clip: screen, scroller: screen, page: undefined });
  // A popup with a window of its own is where Swing says, even if its owner is not.
  if (opensPopup && isSwing(app.toolkit) && popups.some((popup) => intersection(popup, raw.box))) place.shift = noShift;
  place.disabled = !(has(raw, state.sensitive) || has(raw, state.enabled)) || (isGtk4(app.toolkit) && above.disabled);
  return place;
}

function isLeftOut(
  raw: RawNode,
  kind: string,
  box: Rect,
  { combo, parent }: Place,
  { app, popups }: Surroundings,
): boolean {
  if (kind === 'separator' || kind === 'scrollbar') return true;
  if (kind === 'menubar' && raw.box.height === 0) return true; // LibreOffice's second, undrawn one.
  if (isGtk2(app.toolkit) && parent.role === role.menu) return !popups.some((popup) => isRowOf(popup, box));
  // Qt and Firefox say that the list of a closed combo box is showing.
  return (
    kind === 'listbox' &&
    combo !== undefined &&
    !has(combo, state.expanded) &&
    !popups.some((popup) => intersection(popup, box))
  );
}

function statesOf(raw: RawNode, kind: string): Partial<UiNode> {
  const on = (bit: number): true | undefined => has(raw, bit) || undefined;
  const isToggle = raw.role === role.toggleButton;
  const checked = has(raw, state.checked) || (isToggle && has(raw, state.pressed));
  return {
    checked: checkableRoles.has(kind) || isToggle ? (has(raw, state.indeterminate) ? 'mixed' : checked) : undefined,
    selected: on(state.selected),
    expanded: on(state.expanded),
    focused: on(state.focused),
    editable: on(state.editable),
    multiLine: kind === 'text' ? undefined : on(state.multiLine),
  };
}

/** A page's order is its author's. A native app's is that in which its widgets were made. */
function childrenOf({ children }: RawNode, { page, inPopup }: Place): RawNode[] {
  return page || inPopup || children.some(({ box }) => box.y < -1e9)
    ? children
    : inReadingOrder(children, ({ box }) => box);
}

/** A native list's rows scroll under its column headers, and keep their whole boxes as they do. */
function underHeaders({ children }: RawNode, below: Place): Place {
  const { clip, page, shift, officeShift } = below;
  const headers = children.filter((child) => ariaRole(child.role) === 'columnheader' && has(child, state.showing));
  const top = Math.max(...headers.map(({ box }) => box.y + box.height)) + shift.y + officeShift;
  const body = clip && !page && top > clip.y ? intersection(clip, { ...clip, y: top }) : undefined;
  return body ? { ...below, clip: body, scroller: body } : below;
}

function refineNode(raw: RawNode, above: Place, around: Surroundings): UiNode[] {
  const { app, scrub } = around;
  let kind = roleOf(raw, above);
  const place = placeOf(raw, kind, above, around);
  const box = moved(raw.box, { x: place.shift.x, y: place.shift.y + place.officeShift });
  if (isLeftOut(raw, kind, box, above, around)) return [];
  const isShown = has(raw, state.showing) || isGtk4(app.toolkit);
  const view = isShown && place.clip ? intersection(box, place.clip) : undefined;
  const clips = clippingRoles.has(kind) && (!place.page || kind === 'document') && box.width > 0 && box.height > 0;
  const below: Place = {
    ...place,
    parent: raw,
    parentRole: kind === 'generic' ? above.parentRole : kind,
    ...(clips && { clip: view, scroller: view ?? place.scroller }),
    // Chromium gives an open list the box of its closed self.
    ...(kind === 'listbox' && above.combo && { clip: around.popups.at(-1) ?? view }),
    ...(kind === 'combobox' && { combo: raw }),
    ...(raw.role === role.webDocument && { page: place.page ?? [app.name, raw.path] }),
  };
  let name = scrub(plainNameOf(raw, app.toolkit));
  const isField = fieldRoles.has(kind);
  const hasWords = tidy(raw.text ?? '') !== '';
  const holdsValue = isField || ['cell', 'log', 'progressbar'].includes(kind) || has(raw, state.editable);
  let value = raw.text !== undefined && (holdsValue || hasWords) ? scrub(wordsOf(raw)) : undefined;
  if (kind === 'combobox' && !value && !has(raw, state.editable) && !place.page) value = name;
  if (kind === 'combobox' && name === value) name = '';
  if (!holdsValue && !['paragraph', 'status', 'document'].includes(kind))
    [name, value] = [name || tidy(value ?? ''), undefined];
  if (kind === 'status' && value === name) name = '';
  const isSheetCell = raw.path.includes('#');
  if (kind === 'cell' && !value && !isSheetCell) value = undefined;
  if (!isField) name ||= scrub(tidy(raw.labelledBy || raw.description || ''));

  const said = tidy(`${name} ${value ?? ''}`);
  const repeats = (child: UiNode): boolean =>
    child.role === 'text' && child.children.length === 0 && said.includes(child.name);
  const body = clips ? underHeaders(raw, below) : below;
  const children = childrenOf(raw, below)
    .flatMap((child) => refineNode(child, ariaRole(child.role) === 'columnheader' ? below : body, around))
    .filter((child) => !repeats(child));
  if (
    view &&
    raw.children.length === 0 &&
    !said &&
    (kind === 'canvas' || kind === 'generic') &&
    view.width >= 60 &&
    view.height >= 20
  ) {
    around.unread.push(view);
  }
  if (!said && !holdsValue && ['generic', 'paragraph', 'text', 'img', 'alert'].includes(kind)) return children;
  // A tab without a label is a notebook with its tabs hidden, and a cell without words only lays others out.
  if (
    !said &&
    ((kind === 'tab' && box.width <= 0) ||
      (kind === 'cell' &&
        !isSheetCell &&
        !place.page &&
        !has(raw, state.checked) &&
        (children.length > 0 || above.parentRole === 'cell')))
  )
    return children;
  if (kind === 'generic') kind = holdsValue ? 'textbox' : children.length > 0 && !hasWords ? 'group' : 'text';
  return [
    {
      ref: around.refOf(raw.path),
      role: kind,
      name,
      label: isField ? scrub(tidy(raw.labelledBy || name || raw.description || '')) || undefined : undefined,
      value,
      passwordLength: raw.length,
      box,
      view,
      scroller: view ? undefined : place.scroller,
      disabled: (place.disabled && !containerRoles.has(kind)) || undefined,
      ...statesOf(raw, kind),
      inPopup: place.inPopup || undefined,
      path: raw.path,
      page: place.page,
      children,
    },
  ];
}

/** `content` is where X has the window. Without it, `top` is a menu or a list in a window of its own. */
export function refine(top: RawNode, content: Rect | undefined, around: Surroundings): UiNode[] {
  const area = (content && intersection(content, around.screen)) ?? around.screen;
  const place = {
    parent: top,
    parentRole: 'window',
    shift: content ? shiftOf(top, content, around.app) : noShift,
    officeShift: 0,
    clip: area,
    scroller: area,
    inPopup: !content,
    disabled: false,
  };
  return (content ? childrenOf(top, place) : [top]).flatMap((child) => refineNode(child, place, around));
}
