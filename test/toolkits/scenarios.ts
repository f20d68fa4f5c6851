// What is tried in every toolkit. A scenario says what the app must then have stored, or how the flow must fail.
import type { Extracted } from '../../index.ts';
import type { WrittenTarget } from '../../protocol/targets.ts';
import { listOf, tableOf } from './tables.ts';

export type Scenario = {
  name: string;
  /** The kind of control, as the manual's table names it. */
  kind: string;
  /** A control that some toolkits lack. */
  needs?: string;
  tab?: string;
  steps: string;
  stored?: Record<string, string>;
  fails?: string;
  /** What is extracted after the steps, in an app that has just started, and what that holds. */
  table?: { target: WrittenTarget; holds?: Extracted };
};

const save = '- click: { role: button, name: Save }';
const stores = (kind: string, name: string, steps: string, stored: Scenario['stored'], more = {}): Scenario => ({
  kind,
  name,
  steps: `${steps}\n${save}`,
  stored: { ...stored, saved: '' },
  ...more,
});
const does = (kind: string, name: string, steps: string, stored: Scenario['stored'], more = {}): Scenario => ({
  kind,
  name,
  steps,
  stored,
  ...more,
});
const fails = (kind: string, name: string, steps: string, code: string, more = {}): Scenario => ({
  kind,
  name,
  steps,
  fails: code,
  ...more,
});

export const extracts = (name: string, target: WrittenTarget, holds: Extracted | undefined, more = {}): Scenario => ({
  kind: 'Extract',
  name,
  steps: '',
  table: { target, holds },
  ...more,
});

export const stock = (columns: string[]) =>
  tableOf(
    columns,
    Array.from({ length: 200 }, (_, at) => [`Part ${String(at + 1).padStart(3, '0')}`, `${1001 + at}`, 'false']),
  );

const [parts, lists] = [{ tab: 'Parts' }, { tab: 'Lists' }];

export const scenarios: Scenario[] = [
  stores('Text', 'keys after a fill reach the field', '- fill: { label: Name, value: Zoë van }\n- type: " Dam"', {
    name: 'Zoë van Dam',
  }),
  stores('Text', 'a reformatted amount passes', '- fill: { label: Amount, value: "120.5" }', { amount: '120.50' }),
  fails(
    'Text',
    'a changed amount fails',
    `- fill: { label: Amount, value: "1,500.00", timeoutMs: 2000 }\n${save}`,
    'no_effect',
  ),
  stores('Text', 'reads allows a change', '- fill: { label: Amount, value: "7.777", reads: "7.78" }', {
    amount: '7.78',
  }),
  fails('Text', 'read-only text fails', `- fill: { label: Ref, value: R-1 }\n${save}`, 'wrong_kind'),
  fails(
    'Text',
    'a later field changes an earlier one',
    `- fill: { label: Amount, value: "500" }\n- select: { label: Depot, option: Depot 3 }\n- fill: { label: Payee, value: Refund }\n${save}`,
    'changed_since',
  ),
  stores('Completion', 'inline', '- fill: { label: City, value: York }', { city: 'York' }),
  stores(
    'Completion',
    'a new value among suggestions',
    '- fill: { label: Payee, value: North }\n- fill: { label: Quantity, value: "3" }',
    { payee: 'North', quantity: '3' },
  ),
  stores('Completion', 'a known value', '- fill: { label: Payee, value: Northwind }', { payee: 'Northwind' }),
  stores(
    'Completion',
    'a suggestion is picked',
    '- fill: { label: Payee, value: Northw }\n- click: Northwind Tools',
    { payee: 'Northwind Tools' },
    { needs: 'suggestions' },
  ),
  stores('Number', 'with a unit', '- fill: { label: Weight, value: "25" }', { weight: '25' }, { needs: 'unit' }),
  fails(
    'Number',
    'beyond its range',
    `- fill: { label: Quantity, value: "250", timeoutMs: 2000 }\n${save}`,
    'no_effect',
  ),
  stores(
    'Number',
    'with a mask',
    '- fill: { label: Phone, value: "5551234567" }',
    { phone: '(555) 123-4567' },
    { needs: 'mask' },
  ),
  stores(
    'Date',
    'whose day could be a month',
    '- fill: { label: Due, value: 2027-03-04 }',
    { due: '2027-03-04' },
    { needs: 'date' },
  ),
  stores('Slider', 'is set to a number', '- fill: { label: Volume, value: "83" }', { volume: '83' }),
  stores('Drop-down', 'option 50 of 60', '- select: { label: Depot, option: Depot 50 }', { depot: 'Depot 50' }),
  stores('Drop-down', 'and back to the top', '- select: { label: Depot, option: Depot 2 }', { depot: 'Depot 2' }),
  stores('Checkbox', 'from a variable', '- check: { label: Urgent, checked: "${urgent}" }', { urgent: '1' }),
  stores(
    'Checkbox',
    'in a list',
    '- check: { text: Green }\n- expect: { text: Red, checked: false }',
    { tags: 'Green' },
    lists,
  ),
  does('Menu', 'with a submenu', '- menu: [File, Export, CSV]', { menu: 'CSV' }),
  does('Menu', 'a popover', '- click: { role: button, name: More }\n- click: Archive', { more: 'Archive' }),
  does(
    'Menu',
    'a context menu',
    '- click: { text: Part 003, button: right }\n- click: { role: menuitem, name: Flag }',
    { context: 'Flag Part 003' },
    parts,
  ),
  does('Targets', 'by description', '- click: { role: button, description: Delete all }', { button: 'Clear' }),
  does('Targets', 'by its neighbour', '- click: { role: button, rightOf: Save }', { button: 'Clear' }),
  does(
    'Tabs',
    'tell which is in front',
    '- expect: { role: tab, name: Lists, selected: true }\n- expect: { role: tab, name: Form, selected: false }',
    {},
    lists,
  ),
  stores(
    'Table',
    'a cell is edited',
    '- fill: { row: Part 004, column: Qty, value: "9" }',
    { 'qty Part 004': '9' },
    { ...parts, needs: 'cells' },
  ),
  stores(
    'Table',
    'a box in a cell',
    '- check: { row: Part 005, column: Paid }',
    { 'paid Part 005': '1' },
    { ...parts, needs: 'cells' },
  ),
  fails(
    'Absence',
    'a row that is scrolled away',
    '- expect: { text: Part 190, count: 0, timeoutMs: 500 }',
    'expect_failed',
    parts,
  ),
  stores(
    'Table',
    'a far row',
    '- click: { row: Part 150 }\n- expect: { row: Part 150, column: Qty, matches: "^1150$" }',
    { part: 'Part 150' },
    parts,
  ),
  stores('Table', 'is sorted', '- click: { text: Part }\n- click: { row: Part 199 }', { part: 'Part 199' }, parts),
  stores('List', 'a far item', '- select: { label: Orders, option: Order 250 }', { order: 'Order 250' }, lists),
  fails(
    'Absence',
    'an item that is scrolled away',
    '- expect: { text: Order 120, visible: false, timeoutMs: 500 }',
    'expect_failed',
    lists,
  ),
  does('Absence', 'an item that is nowhere', '- expect: { text: Order 301, count: 0 }', {}, lists),
  fails(
    'Absence',
    'a mistyped window',
    '- expect: { text: Saved, window: Stock dsek, visible: false, timeoutMs: 0 }',
    'unseen',
  ),
  stores(
    'Tree',
    'a path',
    '- select: { label: Folders, option: Fruit > Citrus > Lime }',
    { folder: 'Lime' },
    { ...lists, needs: 'tree' },
  ),
  stores(
    'Scrolling',
    'to the end of a long form',
    '- fill: { label: Line 40, value: last }',
    { remark: 'last' },
    { tab: 'Long' },
  ),
  stores(
    'Reading',
    'a late answer, with its spaces',
    `- fill: { label: Customer, value: C-7 }
- click: { role: button, name: Search }
- activate: Stock desk
- read: { rightOf: Owner, as: owner }
- click: { role: tab, name: Form }
- fill: { label: Name, value: "\${owner}" }`,
    { name: 'Owner of  C-7' },
    { tab: 'Lookup' },
  ),
  extracts('every row of a table', { role: 'table' }, stock(['Part', 'Qty', 'Paid']), parts),
  extracts(
    'every item of a list',
    { label: 'Orders' },
    listOf(Array.from({ length: 300 }, (_, at) => `Order ${at + 1}`)),
    lists,
  ),
  extracts('a closed branch fails', { label: 'Folders' }, undefined, { ...lists, needs: 'tree', fails: 'unseen' }),
];
