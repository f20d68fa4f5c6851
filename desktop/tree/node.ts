// The tree as people, tests and models see it: ARIA roles, screen pixels, and nothing that only lays things out.
import type { Rect } from '../../base/geometry.ts';
import type { ControlState } from '../../protocol/matches.ts';
import type { Address } from './bus.ts';

export type UiNode = ControlState & {
  /** The part of `box` that is not scrolled away. Without it, the node is out of view. */
  view?: Rect;
  /** For a node that is out of view: the area to scroll. */
  scroller?: Rect;
  path: string;
  /** The web page that holds it. */
  page?: Address;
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
  /** It has no tree because the accessibility bus stopped. */
  lostTree?: boolean;
  /** The title of a modal dialog that takes all of its input. */
  blockedBy?: string;
  /** Areas that the tree says nothing about, where only OCR can read. */
  unread: Rect[];
};

export type Snapshot = {
  /** Topmost first. */
  windows: UiWindow[];
  /** Open menus and lists, which lie above every window. */
  popups: Rect[];
  /** The panel. */
  docks: Rect[];
};

export function* descendants(node: UiNode): Generator<UiNode> {
  for (const child of node.children) {
    yield child;
    yield* descendants(child);
  }
}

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
export function ownText({ role, name, value, editable, passwordLength }: UiNode): string {
  if (value !== undefined || editable || passwordLength !== undefined) return value ?? '';
  return silentRoles.has(role) ? '' : name;
}

export function textContent(node: UiNode): string {
  const own = ownText(node);
  if (own || node.editable) return own;
  return node.children
    .filter(({ view }) => view)
    .map(textContent)
    .filter(Boolean)
    .join('\n');
}

/** What a client may know of a node. */
export function stateOf(node: UiNode): ControlState {
  const { ref, role, name, label, value, passwordLength, box, inPopup } = node;
  const { disabled, checked, selected, expanded, focused, editable, multiLine } = node;
  const states = { disabled, checked, selected, expanded, focused, editable, multiLine };
  return { ref, role, name, label, value, passwordLength, box, inPopup, ...states };
}
