// The roles that a target can name, each with the numbers that AT-SPI has for it.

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
  textbox: [12, 40, 61, 77, 79],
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

/** What holds rows or items. */
export const listRoles = new Set(['table', 'tree', 'treegrid', 'list', 'listbox']);

export const itemRoles = new Set(['cell', 'row', 'listitem', 'option', 'treeitem']);

export const checkableRoles = new Set(['checkbox', 'radio', 'switch', 'menuitemcheckbox', 'menuitemradio']);

/** Clicking one of these means clicking a place in it. */
export const surfaceRoles = new Set([
  'canvas',
  'document',
  'group',
  'table',
  'toolbar',
  'menubar',
  'menu',
  'tablist',
  'list',
  'listbox',
  'tree',
  'treegrid',
  'region',
  'form',
  'log',
  'slider',
  'paragraph',
  'status',
]);
