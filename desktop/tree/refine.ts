// Turns one window's raw tree into ours, and makes up for each toolkit's errors on the way.
import { contains, inReadingOrder, intersection, type Rect } from '../../base/geometry.ts';
import { tidy } from '../../base/text.ts';
import { ariaRole, fieldRoles } from '../../protocol/roles.ts';
import { isRowOf, noShift, shiftOf, swingPopupBox } from '../quirks/places.ts';
import { roleOf, statesOf } from '../quirks/roles.ts';
import { choiceInRow, plainNameOf } from '../quirks/states.ts';
import { isGtk2, isGtk3, isGtk4, isSwing } from '../quirks/toolkits.ts';
import { has, type RawNode, role, state } from './atspi.ts';
import { asDate } from './dates.ts';
import { descendants, ownText, type UiNode } from './node.ts';
import {
  boxesOver,
  boxOf,
  isVirtual,
  type Place,
  placeBelow,
  placeOf,
  type Surroundings,
  underHeaders,
} from './place.ts';

/** Toolkits leave these without the state of being enabled, whether they are or not. */
const containerRoles = new Set(['document', 'table', 'group', 'tab', 'tablist']);
/** Without a name of their own, these go by the one text that they hold. */
const namedByContent = /^(tab|listitem|option|treeitem|menuitem.*|button|checkbox|radio|columnheader)$/;

/** A node's text, with each child's words where the child stands in it. */
function wordsOf(raw: RawNode): string {
  const embedded = raw.children.filter((child) => child.role !== role.static);
  const isWhole = embedded.length === (raw.text ?? '').split('\ufffc').length - 1;
  const childWords = (child?: RawNode): string =>
    child && !fieldRoles.has(ariaRole(child.role)) ? wordsOf(child) || child.name : '';
  return (raw.text ?? '').replaceAll('\ufffc', () => childWords(isWhole ? embedded.shift() : undefined));
}

function isLeftOut(raw: RawNode, kind: string, box: Rect, place: Place, { app, popups }: Surroundings): boolean {
  const { combo, parent, canScroll, inPopup } = place;
  if (kind === 'separator' || kind === 'scrollbar') return true;
  if (kind === 'menubar' && raw.box.height === 0) return true; // LibreOffice's second, undrawn one.
  if (isGtk2(app.toolkit) && parent.role === role.menu) return !popups.some((popup) => isRowOf(popup, box));
  if (isGtk3(app.toolkit) && !has(raw, state.showing) && !canScroll && !inPopup && !raw.slot) return true;
  if (kind === 'listbox' && combo && contains(combo.box, raw.box) && choiceInRow(combo, app.toolkit) !== undefined)
    return true;
  // Qt and Firefox say that the list of a closed combo box is showing.
  return (
    kind === 'listbox' &&
    combo !== undefined &&
    !has(combo, state.expanded) &&
    !popups.some((popup) => intersection(popup, box))
  );
}

/** A page's order is its author's, and a table's is by rows. Any other is that in which the widgets were made. */
function childrenOf({ children }: RawNode, { page, inPopup }: Place): RawNode[] {
  return page ||
    inPopup ||
    children.some(({ box, slot }) => box.y < -1e9 || box.height < 0 || (slot && box.height === 0))
    ? children
    : inReadingOrder(children, ({ box }) => box);
}

type Words = Pick<UiNode, 'name' | 'exactName' | 'label' | 'value'> & { holdsValue: boolean };

function wordsFor(raw: RawNode, kind: string, { page }: Place, { app, scrub }: Surroundings): Words {
  let name = scrub(plainNameOf(raw, app.toolkit));
  let exact = name === tidy(raw.name) && !(page && raw.role === role.static) ? raw.name : name;
  const isField = fieldRoles.has(kind);
  const holdsValue = isField || ['cell', 'log', 'progressbar'].includes(kind) || has(raw, state.editable);
  let value = raw.text !== undefined && (holdsValue || tidy(raw.text) !== '') ? scrub(wordsOf(raw)) : undefined;
  const isEmptyField = raw.children.some((child) => has(child, state.editable) && child.text === '');
  if (kind === 'combobox' && !value && !has(raw, state.editable) && !page && !isEmptyField)
    value = scrub(choiceInRow(raw, app.toolkit) ?? name);
  if (kind === 'combobox' && (name === value || (!page && raw.children.some(({ text }) => text === name)))) name = '';
  if (!holdsValue && !['paragraph', 'status', 'document'].includes(kind)) {
    if (!name || tidy(value ?? '') === name) exact = value ?? '';
    [name, value] = [name || tidy(value ?? ''), undefined];
  }
  if (kind === 'status' && value === name) name = '';
  if (kind === 'cell' && !value && !raw.path.includes('#')) value = undefined;
  const tied = plainNameOf(raw, app.toolkit, raw.labelledBy ?? '');
  if (!isField) name ||= scrub(tidy(tied || raw.description || ''));
  // In a page, the name of a label that wraps its field has that field's value in it.
  const caption = page ? name || tied : tied || name;
  const isOwnValue = kind === 'slider' && raw.description !== undefined && Number(raw.description) === Number(value);
  const label = isField ? scrub(tidy(caption || (!isOwnValue && raw.description) || '')) || undefined : undefined;
  return { name, exactName: name && tidy(exact) === name ? exact : undefined, label, value, holdsValue };
}

/** Whether it only lays others out, so that they can take its place. */
function isScaffold(raw: RawNode, kind: string, box: Rect, above: Place, children: UiNode[]): boolean {
  if (kind === 'tab') return box.width <= 0; // A notebook with its tabs hidden.
  if (kind === 'tablist') return !children.some((child) => child.role === 'tab');
  if (kind !== 'cell') return ['generic', 'paragraph', 'text', 'img', 'alert'].includes(kind) && !has(raw, state.modal);
  const isOwn =
    raw.path.includes('#') ||
    above.page ||
    above.parentRole === 'row' ||
    has(raw, state.checkable) ||
    has(raw, state.checked);
  return !isOwn && (children.length > 0 || above.parentRole === 'cell');
}

/** The one text that something holds. In a GTK 4 tree, that is within the widget which expands the row. */
function captionAmong(held: UiNode[], kind: string, { inPopup, page }: Place): UiNode | undefined {
  const isExpander = ({ role: its, name }: UiNode): boolean =>
    kind === 'listitem' && !page && held.length === 1 && name !== '' && (its === 'group' || its === 'button');
  const texts = held.filter(
    (child) => (child.role === 'text' || isExpander(child)) && Boolean(child.inPopup) === inPopup,
  );
  return texts.length === 1 ? texts[0] : undefined;
}

function refineNode(raw: RawNode, above: Place, around: Surroundings): UiNode[] {
  const { app, scrub } = around;
  let kind = roleOf(raw, above, app.toolkit);
  const place = placeOf(raw, kind, above, around);
  // Swing's column headers have no height.
  const isHeader = isSwing(app.toolkit) && kind === 'text' && raw.box.height === 0 && raw.box.width > 0;
  const box = {
    ...boxOf(raw, place),
    ...(isHeader && { height: above.parent.box.height }),
    ...(place.isUnplaced && { height: 0 }),
  };
  if (isLeftOut(raw, kind, box, above, around)) return [];
  const isShown = has(raw, state.showing) || isGtk4(app.toolkit);
  const view = isShown && place.clip ? intersection(box, place.clip) : undefined;
  const below = placeBelow(raw, kind, place, view, around);
  const { holdsValue, ...words } = wordsFor(raw, kind, place, around);
  const body = underHeaders(raw, below);
  const held = childrenOf(raw, below).flatMap((child) => {
    const within = ariaRole(child.role) === 'columnheader' ? below : body;
    return refineNode(child, { ...within, under: boxesOver(child, below, app.toolkit) }, around);
  });
  const isNamedByText = namedByContent.test(kind) || (kind === 'cell' && above.parentRole === 'row' && !place.page);
  const only = !words.name && !words.value && isNamedByText ? captionAmong(held, kind, place) : undefined;
  if (only)
    Object.assign(
      words,
      { name: only.name, exactName: only.exactName },
      only.expandable && { expandable: true, expanded: only.expanded },
      only.focused && { focused: true },
    );

  const said = tidy(`${words.name} ${words.value ?? ''}`);
  // A group's name is not written on the screen, but its caption is.
  const isSilent = (kind === 'generic' || kind === 'group' || kind === 'row') && !tidy(raw.text ?? '');
  // Nor is that of a page's cell, which may have more of its content than its text has.
  const written = kind === 'cell' && place.page && words.value ? tidy(words.value) : said;
  const repeats = (child: UiNode): boolean =>
    child.role === 'text' &&
    child.children.length === 0 &&
    written.includes(child.name) &&
    (kind !== 'tab' || intersection(child.box, box) !== undefined);
  const children = held
    .flatMap((child) => (child === only ? child.children : child))
    .filter((child) => isSilent || !repeats(child));
  const isBlank = raw.children.length === 0 && raw.text === undefined && (kind === 'canvas' || kind === 'generic');
  const isPainted = isBlank || (raw.children.length === 0 && !said && (kind === 'canvas' || kind === 'generic'));
  if (view && isPainted && view.width >= 60 && view.height >= (said ? 60 : 20)) around.unread.push(view);
  const isSheet = raw.children[0]?.path.includes('#');
  const partial = isSheet
    ? 'sheet'
    : view && (raw.isCut || isVirtual(raw, kind, place, children, app.toolkit))
      ? 'virtual'
      : undefined;
  if (!said && !partial && (!holdsValue || kind === 'cell') && isScaffold(raw, kind, box, above, children)) {
    for (const child of children.length > 1 ? children : []) (child.wrappers ??= []).push(raw.path);
    return children;
  }
  if (kind === 'generic')
    kind = holdsValue ? 'textbox' : children.length > 0 && !tidy(raw.text ?? '') ? 'group' : 'text';
  const node: UiNode = {
    ref: around.refOf(raw, place.page !== undefined),
    role: kind,
    ...statesOf(raw, kind, above.parent, app.toolkit),
    ...words,
    passwordLength: raw.length,
    description: raw.description && scrub(raw.description),
    accessibleId: raw.id,
    range: raw.range,
    box,
    view,
    scroller: view ? undefined : place.scroller,
    disabled: (place.disabled && !containerRoles.has(kind)) || undefined,
    inPopup: place.inPopup || undefined,
    path: raw.path,
    parentPath: above.parent.path,
    page: place.page,
    slot: place.slot,
    rows: raw.rows,
    partial,
    under: place.under?.filter((over) => intersection(over, box)),
    keepsTab: place.keepsTab,
    children,
  };
  if (raw.role === role.dateEditor)
    Object.assign(node, asDate([...descendants(node)].filter((piece) => piece.role === 'spinbutton')));
  // GTK 4.8 shows the choice only as the text of the button within.
  if (kind === 'combobox' && !node.value && isGtk4(app.toolkit))
    node.value =
      descendants(node)
        .filter((inner) => !inner.inPopup)
        .map(ownText)
        .find(Boolean) ?? node.value;
  return [node];
}

const drawnPopupsIn = (holder: RawNode): Rect[] =>
  holder.children.flatMap((raw) =>
    raw.role === role.popupMenu ? [swingPopupBox(raw, holder)] : raw.role === role.comboBox ? [] : drawnPopupsIn(raw),
  );

const startOf = (top: RawNode, area: Rect): Place => ({
  parent: top,
  parentRole: 'window',
  shift: noShift,
  officeShift: 0,
  clip: area,
  scroller: area,
  inPopup: false,
  disabled: false,
});

/** `content` is where X has the window. Without it, `top` is a menu or a list in a window of its own. */
export function refine(top: RawNode, content: Rect | undefined, around: Surroundings): UiNode[] {
  const start = startOf(top, (content && intersection(content, around.screen)) ?? around.screen);
  if (!content) return refineNode(top, { ...start, inPopup: true }, around);
  const place = { ...start, shift: shiftOf(top, content, around.app), keepsTab: top.role === role.fileChooser };
  const drawnPopups = isSwing(around.app.toolkit) ? drawnPopupsIn(top).map((box) => boxOf({ ...top, box }, place)) : [];
  return childrenOf(top, place).flatMap((child) =>
    refineNode(child, { ...place, under: boxesOver(child, place, around.app.toolkit) }, { ...around, drawnPopups }),
  );
}

/** One control that was read by itself. Its place is not known. */
export function refineAlone(raw: RawNode, inPage: boolean, around: Surroundings): UiNode | undefined {
  const page = inPage ? ([around.app.name, ''] as [string, string]) : undefined;
  const place = { ...startOf({ ...raw, name: '', children: [] }, around.screen), page, canScroll: true };
  return refineNode(raw, place, around).find(({ path }) => path === raw.path);
}
