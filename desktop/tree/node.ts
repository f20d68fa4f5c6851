// The tree as people, tests and models see it: ARIA roles, screen pixels, and nothing that only lays things out.
import type { Point, Rect } from '../../base/geometry.ts';
import type { PageElement } from '../../protocol/browser.ts';
import type { Choices, ControlState } from '../../protocol/matches.ts';
import { itemRoles } from '../../protocol/roles.ts';
import type { Segment } from '../../protocol/segments.ts';
import type { Phrase } from '../vision/text/phrases.ts';
import type { Slot } from './atspi.ts';
import type { Address } from './bus.ts';

export type UiNode = ControlState & {
  /** The part of `box` that is not scrolled away. Without it, the node is out of view. */
  view?: Rect;
  /** For a node that is out of view: the area to scroll. */
  scroller?: Rect;
  path: string;
  /** That of its parent in the app's own tree, which ours may leave out. */
  parentPath?: string;
  /** The paths of the boxes that ours leaves out between it and its parent, innermost first. */
  wrappers?: string[];
  /** The web page that holds it. */
  page?: Address;
  /** It was found through the browser's pipe. The page says where a click reaches it, or else what `cover`s it. */
  inPage?: { element: PageElement; points?: Point[]; cover: string; choices?: Choices };
  description?: string;
  accessibleId?: string;
  /** A tooltip or a group's title, by which a field is found as well as by its caption. */
  alias?: string;
  /** Its name with the white space that the app gave it. */
  exactName?: string;
  slot?: Slot;
  /** How many rows a native table has, in view or not. */
  rows?: number;
  /** It may hold more than the tree has: rows that are made only near the view, or too many to read. */
  partial?: 'virtual' | 'sheet';
  /** The boxes of other parts of its window that are drawn later, and overlap it. */
  under?: Rect[];
  /** It is a dialog within a window, and takes all of that window's input. */
  modal?: boolean;
  /** It is a page or a list that is still loading. */
  busy?: boolean;
  /** It is a date that is entered piece by piece. */
  segments?: Segment[];
  /** It is in a file chooser, where a Tab completes the name. */
  keepsTab?: boolean;
  /** A look before this one had it in view. */
  wasInView?: boolean;
  /** It stands for the end of a longer text. */
  isFragment?: boolean;
  /** It was seen in pixels. `handle` is where a click works it, if that is not its middle. */
  seen?: { phrases: Phrase[]; handle?: Point };
  parent?: UiNode;
  children: UiNode[];
};

export type UiWindow = UiNode & {
  id: number;
  pid: number;
  /** With the window manager's decoration. */
  frame: Rect;
  active: boolean;
  minimized: boolean;
  tree: 'present' | 'none' | 'not responding';
  /** As its app names it, such as `gtk 4.8.3`. */
  toolkit?: string;
  /** Its object on the bus, and where on the screen GTK 4 measures from. */
  origin?: { address: Address; at: Point };
  /** Its app is wrong about where it is. */
  isAdrift?: boolean;
  /** It has no tree because the accessibility bus stopped. */
  lostTree?: boolean;
  /** The title of a modal dialog that takes all of its input. */
  blockedBy?: string;
  /** Areas that the tree says nothing about, where only OCR can read. */
  unread: Rect[];
  /** Why reading those may have missed something, and where. */
  unseen?: { why: string; box: Rect }[];
};

export type Snapshot = {
  /** Topmost first. */
  windows: UiWindow[];
  /** Open menus and lists, which lie above every window. */
  popups: Rect[];
  tooltips: Rect[];
  /** The panel. */
  docks: Rect[];
};

export function* descendants(node: UiNode): Generator<UiNode> {
  for (const child of node.children) {
    yield child;
    yield* descendants(child);
  }
}

/** Innermost first, up to the window. */
export function* ancestors({ parent }: UiNode): Generator<UiNode> {
  for (let node = parent; node; node = node.parent) yield node;
}

export const isWithin = (node: UiNode, outer: UiNode): boolean =>
  node === outer || ancestors(node).some((each) => each === outer);

/** GTK puts whatever is out of view at the smallest 32-bit number, and Firefox gives it no size. */
export const isPlaced = ({ box }: { box: Rect }): boolean => box.y > -1e9 && box.height > 0;

/** Their names are not written on the screen. */
const silentRoles = new Set([
  'window',
  'dialog',
  'document',
  'group',
  'toolbar',
  'table',
  'region',
  'form',
  'menu',
  'menubar',
  'list',
  'listbox',
  'tablist',
  'tree',
  'treegrid',
]);

/** The words that a node itself shows. */
export function ownText({ role, name, exactName = name, value, editable, passwordLength }: UiNode): string {
  if (value !== undefined || editable || passwordLength !== undefined) return value ?? '';
  return silentRoles.has(role) ? '' : exactName;
}

export function textContent(node: UiNode): string {
  const own = ownText(node);
  if (own || node.editable) return own;
  return node.children
    .filter(({ view }) => view || !node.view)
    .map(textContent)
    .filter(Boolean)
    .join('\n');
}

/** What a client may know of a node. A combo box or a number field speaks for the text within it. */
export function stateOf(node: UiNode): ControlState {
  const { ref, role, name, label, passwordLength, box, inPopup, range } = node;
  const { disabled, checked, expanded, expandable, selectable, hidesFocus, multiLine, unsure } = node;
  const hasInner = role === 'combobox' || role === 'spinbutton';
  const inner = hasInner ? descendants(node).find((child) => child.editable && !child.inPopup) : undefined;
  const value = inner?.value ?? node.value ?? (role === 'cell' ? textContent(node) : undefined);
  const item =
    role === 'text' || role === 'cell' ? ancestors(node).find((each) => itemRoles.has(each.role)) : undefined;
  const states = {
    selected: node.selected || item?.selected || (item?.role === 'cell' && item.parent?.selected) || undefined,
    focused: node.focused || descendants(node).some((child) => child.focused),
    editable: node.editable || inner?.editable,
  };
  const facts = { disabled, checked, expanded, expandable, selectable, hidesFocus, multiLine, range, unsure };
  return { ref, role, name, label, value, passwordLength, box, inPopup, ...facts, ...states };
}
