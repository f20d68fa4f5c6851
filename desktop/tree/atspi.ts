// AT-SPI's numbers for roles and states. Their names differ between toolkits, so only numbers are trusted.
import type { Rect } from '../../base/geometry.ts';

export const role = {
  canvas: 6,
  comboBox: 11,
  dateEditor: 12,
  fileChooser: 19,
  icon: 26,
  internalFrame: 28,
  label: 29,
  layeredPane: 30,
  menu: 33,
  menuBar: 34,
  tab: 37,
  panel: 39,
  password: 40,
  popupMenu: 41,
  rootPane: 46,
  scrollBar: 48,
  scrollPane: 49,
  table: 55,
  cell: 56,
  text: 61,
  toggleButton: 62,
  viewport: 68,
  paragraph: 73,
  webDocument: 95,
  static: 116,
} as const;

export const state = {
  busy: 3,
  checked: 4,
  defunct: 6,
  editable: 7,
  enabled: 8,
  expandable: 9,
  expanded: 10,
  focusable: 11,
  focused: 12,
  modal: 16,
  multiLine: 17,
  pressed: 20,
  selectable: 22,
  selected: 23,
  sensitive: 24,
  showing: 25,
  visible: 30,
  managesDescendants: 31,
  indeterminate: 32,
  checkable: 41,
  hasPopup: 42,
  readOnly: 43,
} as const;

export type Slot = { row: number; column: number };

/** An object as its app reports it. */
export type RawNode = {
  path: string;
  /** What it is known by, where its app makes a new object for it at each look. */
  key?: string;
  role: number;
  states: number[];
  name: string;
  box: Rect;
  description?: string;
  id?: string;
  labelledBy?: string;
  range?: [number, number];
  /** Its place in a table that lists its cells without rows. */
  slot?: Slot;
  /** How many rows such a table has. */
  rows?: number;
  /** It has too many children to read them all. */
  isCut?: boolean;
  /** With U+FFFC where a child stands in it. Never a password's. */
  text?: string;
  /** How many characters a password has. */
  length?: number;
  /** With those that were not read. */
  childCount?: number;
  children: RawNode[];
};

/** `windows` is missing when the app does not answer. A lost app was on a bus that has ended. */
export type RawApp = { name: string; pid: number; toolkit: string; windows?: RawNode[]; isLost?: boolean };

export function has({ states }: Pick<RawNode, 'states'>, bit: number): boolean {
  return (((states[bit >> 5] ?? 0) >>> (bit & 31)) & 1) === 1;
}

export function setState(states: number[], bit: number): void {
  states[bit >> 5] = (states[bit >> 5] ?? 0) | (1 << (bit & 31));
}

/** Whether it, or anything in it, has a name. GTK 4.8 names a widget after its class. */
export const hasWords = ({ name, children }: RawNode): boolean =>
  (name !== '' && !/^(Gtk|Adw)[A-Z]/.test(name)) || children.some(hasWords);
