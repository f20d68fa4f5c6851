// Where toolkits give a control another role or state than people would.
import { ariaRole, checkableRoles, itemRoles, listRoles } from '../../protocol/roles.ts';
import { has, hasWords, type RawNode, role, state } from '../tree/atspi.ts';
import type { UiNode } from '../tree/node.ts';
import { isFirefox, isGtk3, isGtk4, isQt, isSwing } from './toolkits.ts';

/** `parentRole` is that of the nearest parent that has one, and `combo` the combo box that it is in. */
export type Setting = { parent: RawNode; parentRole: string; combo?: RawNode };

export const choiceRoles = new Set(['menuitem', 'menuitemradio', 'menuitemcheckbox', 'listitem']);

/** Swing 17 gives each row the role of the label that draws it. */
const swingRows = new Map([
  ['table', 'cell'],
  ['tree', 'treeitem'],
  ['list', 'listitem'],
  ['listbox', 'option'],
]);

const isMenuItem = ({ role: number }: RawNode): boolean => ariaRole(number).startsWith('menuitem');

export function roleOf(raw: RawNode, { parent, parentRole, combo }: Setting, toolkit: string): string {
  const kind = ariaRole(raw.role);
  const isSwingRow = isSwing(toolkit) && kind === 'text';
  if (isSwingRow && (swingRows.has(ariaRole(parent.role)) || parentRole === 'treeitem'))
    return swingRows.get(parentRole) ?? 'treeitem';
  // LibreOffice calls the arrow of a box that one can type in a combo box too.
  if (combo && kind === 'combobox' && parent.children.some((other) => has(other, state.editable))) return 'button';
  // LibreOffice 7.4 builds a drop-down list from a toggle button, and draws the choice on it.
  const isBlank = !raw.name && raw.box.width > 2.5 * raw.box.height && !raw.children.some(hasWords);
  if (raw.role === role.toggleButton && isGtk3(toolkit) && !combo && isBlank) return 'combobox';
  if (combo && (kind === 'menu' || kind === 'list' || kind === 'listbox'))
    return parentRole === 'listbox' ? 'generic' : 'listbox';
  if (choiceRoles.has(kind) && (combo || parentRole === 'listbox')) return 'option';
  // Qt Quick 6.4 calls each item of a menu bar a menu bar, and every popup a dialog.
  if (kind === 'menubar' && parentRole === 'menubar' && raw.name) return 'menuitem';
  if (kind === 'dialog' && isQt(toolkit) && raw.children.some(isMenuItem)) return 'menu';
  // Qt calls a panel that is docked, and has a button to float it, a dialog if its class is that of one.
  if (kind === 'dialog' && isQt(toolkit) && parent.children.some(({ name }) => name === 'Float')) return 'group';
  // Firefox draws a page's alert() as a panel in a frame of its own.
  const isPrompt = isFirefox(toolkit) && raw.role === role.panel && parent.role === role.internalFrame;
  if (isPrompt && raw.children.some((child) => ariaRole(child.role) === 'button')) return 'dialog';
  // One number stands both for an item that opens a menu and for the menu that it opens.
  if (raw.role === role.menu && raw.name && raw.name !== parent.name && parentRole.startsWith('menu'))
    return /^Gtk\w*Popover/.test(raw.name) ? 'menu' : 'menuitem';
  return kind === 'window' ? 'generic' : kind;
}

export function statesOf(raw: RawNode, kind: string, parent: RawNode, toolkit: string): Partial<UiNode> {
  const on = (bit: number): true | undefined => has(raw, bit) || undefined;
  const isToggle = raw.role === role.toggleButton && kind === 'button';
  const checked = has(raw, state.checked) || (isToggle && has(raw, state.pressed));
  const hasBox = checkableRoles.has(kind) || isToggle || (itemRoles.has(kind) && (checked || on(state.checkable)));
  // Qt names its row of tabs after the one in front, and Qt Quick checks that one.
  const isFrontTab = kind === 'tab' && isQt(toolkit) && (checked || (raw.name !== '' && raw.name === parent.name));
  return {
    checked: hasBox ? (has(raw, state.indeterminate) ? 'mixed' : checked) : undefined,
    selected: on(state.selected) ?? (isFrontTab || undefined),
    selectable: on(state.selectable),
    expanded: on(state.expanded),
    expandable: on(state.expandable) ?? on(state.expanded),
    // Qt says that the tab in front has the focus, wherever that is.
    focused: isFrontTab && !checked && !has(parent, state.focused) ? undefined : on(state.focused),
    // Qt Quick 6.4 leaves the text within a number field out of the tree, and that has the focus.
    // So does GTK 4.8 in libadwaita's row with a field, where only the row's title is left.
    hidesFocus:
      (kind === 'spinbutton' && isQt(toolkit)) || (kind === 'textbox' && isGtk4(toolkit) && raw.children.some(hasWords))
        ? on(state.editable)
        : undefined,
    // Qt calls every text field editable, and no number field.
    editable: on(state.readOnly)
      ? undefined
      : (on(state.editable) ?? (kind === 'spinbutton' && isQt(toolkit) ? true : undefined)),
    multiLine: kind === 'text' || raw.role === role.dateEditor ? undefined : on(state.multiLine),
    modal: kind === 'dialog' || kind === 'alert' ? on(state.modal) : undefined,
    busy: kind === 'document' || listRoles.has(kind) ? on(state.busy) : undefined,
  };
}
