// AT-SPI's numbers for roles and states. Their names differ between toolkits, so only numbers are trusted.
import type { Rect } from '../geometry.ts';

export const role = {
  canvas: 6,
  comboBox: 11,
  icon: 26,
  label: 29,
  layeredPane: 30,
  menu: 33,
  menuBar: 34,
  password: 40,
  rootPane: 46,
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
  checked: 4,
  editable: 7,
  enabled: 8,
  expanded: 10,
  focusable: 11,
  focused: 12,
  multiLine: 17,
  pressed: 20,
  selected: 23,
  sensitive: 24,
  showing: 25,
  visible: 30,
  managesDescendants: 31,
  indeterminate: 32,
} as const;

const byAriaRole: Record<string, number[]> = {
  alert: [2, 101, 102],
  article: [109],
  button: [43, 62, 129],
  canvas: [6, 18],
  cell: [56],
  checkbox: [7],
  columnheader: [10, 57],
  combobox: [11],
  dialog: [9, 16, 19, 22],
  document: [82, 92, 93, 94, 95, 96],
  form: [87],
  group: [99],
  heading: [83],
  img: [3, 26, 27],
  link: [88],
  list: [31],
  listbox: [98],
  listitem: [32],
  log: [60, 111],
  menu: [33, 41],
  menubar: [34],
  menuitem: [35],
  menuitemcheckbox: [8],
  menuitemradio: [45],
  paragraph: [73],
  progressbar: [42, 103],
  radio: [44],
  region: [110],
  row: [90],
  rowheader: [47, 58],
  scrollbar: [48],
  separator: [50],
  slider: [15, 51],
  spinbutton: [52],
  status: [54],
  switch: [130],
  tab: [37],
  table: [55],
  tablist: [38],
  text: [1, 29, 81, 116],
  textbox: [40, 61, 77, 79],
  toolbar: [63],
  tooltip: [64],
  tree: [65],
  treegrid: [66],
  treeitem: [91],
  window: [23, 28, 69],
};

const ariaRoles = new Map(
  Object.entries(byAriaRole).flatMap(([name, numbers]) => numbers.map((number) => [number, name])),
);

/** Every role that a snapshot can show. `canvas`, `text` and `window` are ours: ARIA has no names for them. */
export const roleNames = [...Object.keys(byAriaRole), 'option'].sort();

export function ariaRole(number: number): string {
  return ariaRoles.get(number) ?? 'generic';
}

/** Controls that hold a value, and so are known by a label. */
export const fieldRoles = new Set(['textbox', 'combobox', 'spinbutton', 'slider', 'listbox', 'switch']);
export const checkableRoles = new Set(['checkbox', 'radio', 'switch', 'menuitemcheckbox', 'menuitemradio']);

/** An object as its app reports it. */
export type RawNode = {
  path: string;
  role: number;
  states: number[];
  name: string;
  box: Rect;
  description?: string;
  labelledBy?: string;
  /** With U+FFFC where a child stands in it. Never a password's. */
  text?: string;
  /** How many characters a password has. */
  length?: number;
  children: RawNode[];
};

/** `windows` is missing when the app does not answer. A lost app was on a bus that has ended. */
export type RawApp = { name: string; pid: number; toolkit: string; windows?: RawNode[]; isLost?: boolean };

export function has({ states }: Pick<RawNode, 'states'>, bit: number): boolean {
  return (((states[bit >> 5] ?? 0) >>> (bit & 31)) & 1) === 1;
}

/** GTK 4 marks only its window as showing, nothing as enabled, and measures from the window's corner. */
export function isGtk4(toolkit: string): boolean {
  return toolkit.startsWith('gtk 4');
}

/** GAIL is the module that gives GTK 2 its tree. */
export function isGtk2(toolkit: string): boolean {
  return toolkit.startsWith('gail');
}

export function isSwing(toolkit: string): boolean {
  return toolkit.startsWith('j2se');
}
