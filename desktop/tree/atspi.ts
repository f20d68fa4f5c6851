// AT-SPI's numbers for roles and states. Their names differ between toolkits, so only numbers are trusted.
import type { Rect } from '../../base/geometry.ts';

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
