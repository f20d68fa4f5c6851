// Which row and which column of a table something is in, however its toolkit builds tables.

import { tidy } from '../../base/text.ts';
import { fieldRoles, itemRoles, listRoles } from '../../protocol/roles.ts';
import type { Target } from '../../protocol/targets.ts';
import { isQt } from '../quirks/toolkits.ts';
import {
  ancestors,
  descendants,
  isPlaced,
  isWithin,
  ownText,
  textContent,
  type UiNode,
  type UiWindow,
} from '../tree/node.ts';

import { cardOf, isLevel } from './cards.ts';
import { levelWith } from './seen.ts';

/** How far above a table's first row its headings can be. */
export const headingReach = 45;

const lineOf = (node: UiNode): UiNode[] => [node, ...ancestors(node)];
const withDescendants = (node: UiNode): UiNode[] => [node, ...descendants(node)];

/** The part of a row that a node is in: a child of the row, or of a table that has no rows. */
export const cellOf = (node: UiNode): UiNode | undefined =>
  lineOf(node).find(({ slot, parent }) => parent?.role === 'row' || (slot && !parent?.slot));

/** The cells of a node's row. Where the app has no rows, its card, or else whatever is level with it. */
export function rowOf(node: UiNode): UiNode[] {
  if (node.seen) return levelWith(node);
  const cell = cellOf(node);
  const siblings = (cell ?? node).parent?.children ?? [];
  if (cell) return cell.parent?.role === 'row' ? siblings : siblings.filter(({ slot }) => slot?.row === cell.slot?.row);
  const item = lineOf(node).find(({ role }) => itemRoles.has(role) && role !== 'cell');
  if (item) return [item];
  return (
    cardOf(node) ??
    siblings.filter((other) => other === node || (isPlaced(node) && isPlaced(other) && isLevel(other.box, node.box)))
  );
}

/** All that is in a node's row, the row itself included. */
export function rowMembers(node: UiNode): UiNode[] {
  const row = cellOf(node)?.parent;
  return row?.role === 'row' ? withDescendants(row) : rowOf(node).flatMap(withDescendants);
}

/** Rows may lie in a list within their table. */
function tableOf(cell: UiNode): UiNode | undefined {
  const lists = lineOf(cell).filter(({ role }) => listRoles.has(role));
  return lists.find(({ role }) => role !== 'list') ?? lists[0];
}

/** Swing draws headings above the table, GTK 4 and Qt Quick as plain texts in it, and a sheet has them in its top row. */
function headingsOf(table: UiNode, window: UiWindow): UiNode[] {
  const inner = [...descendants(table)];
  const named = inner.filter((node) => node.role === 'columnheader' && tableOf(node) === table);
  if (named.length > 0) return named;
  if (table.partial === 'sheet') return inner.filter(({ slot }) => slot?.row === 0);
  const isBody = (node: UiNode): boolean =>
    lineOf(node).some(({ role, slot, parent }) => slot ?? (itemRoles.has(role) && parent?.role === 'row'));
  const top = table.view?.y ?? table.box.y;
  return [...descendants(window)].filter(
    (node) =>
      node.view &&
      node.children.length === 0 &&
      ownText(node) &&
      !isBody(node) &&
      !node.editable &&
      !cellOf(node)?.parent?.children.some(isBody) &&
      (isWithin(node, table)
        ? node.box.y < top + headingReach
        : node.box.y < top && node.box.y > top - headingReach && node.role === 'text'),
  );
}

/** Gives a function that tells the heading of the column that a node is in. */
export function columnReader(window: UiWindow): (node: UiNode) => string | undefined {
  const known = new Map<UiNode, UiNode[]>();
  return (node) => {
    const cell = cellOf(node);
    const table = cell && tableOf(cell);
    if (!cell || !table) return undefined;
    const headings = known.get(table) ?? headingsOf(table, window);
    known.set(table, headings);
    if (headings.includes(cell)) return undefined;
    const shared = ({ box }: UiNode): number =>
      Math.min(box.x + box.width, cell.box.x + cell.box.width) - Math.max(box.x, cell.box.x);
    const heading = headings.some(({ slot }) => slot)
      ? headings.find(({ slot }) => slot?.column === cell.slot?.column)
      : headings.filter((each) => shared(each) > 0).sort((a, b) => shared(b) - shared(a))[0];
    return heading && tidy(textContent(heading));
  };
}

/**
 * The rows that a branch holds. Most trees list all their rows side by side, and only the indent tells. Where that is
 * not known either, the next open branch may be a neighbour, and so is the last that counts.
 */
export function rowsUnder(branch: UiNode): UiNode[] {
  const isAlike = ({ role, slot }: UiNode): boolean => role === branch.role && slot?.column === branch.slot?.column;
  const nested = descendants(branch).filter(isAlike).toArray();
  const list = ancestors(branch).find(({ role }) => listRoles.has(role));
  if (nested.length > 0 || !list) return nested;
  const all = descendants(list).filter(isAlike).toArray();
  const later = all.slice(all.indexOf(branch) + 1);
  const isIndented = later[0] && isPlaced(branch) && isPlaced(later[0]) && later[0].box.x > branch.box.x;
  const end = later.findIndex((row, index) =>
    isIndented && isPlaced(row) ? row.box.x <= branch.box.x : later[index - 1]?.expanded,
  );
  return end === -1 ? later : later.slice(0, end);
}

function onlyOne(nodes: UiNode[]): UiNode | undefined {
  const outermost = nodes.filter((node) => !ancestors(node).some((outer) => nodes.includes(outer)));
  return outermost.length === 1 ? outermost[0] : undefined;
}

/** A caption stands for its field, and the text of a row for its box. */
function seenPartOf(node: UiNode, part: 'toggle' | 'field', isWanted: (node: UiNode) => boolean): UiNode {
  const { parent, name } = node;
  if (part === 'toggle') return (parent?.role === 'listbox' && onlyOne(rowOf(node).filter(isWanted))) || node;
  if (parent?.multiLine) return parent;
  const labelled = parent?.children.filter((other) => isWanted(other) && other.label === name) ?? [];
  const far = ({ box }: UiNode): number => Math.abs(box.y - node.box.y) * 4 + Math.abs(box.x - node.box.x);
  return labelled.sort((a, b) => far(a) - far(b))[0] ?? node;
}

/** The box to tick or the field to fill, where a target names the cell or the item that holds it. */
export function partOf(node: UiNode, { part, row, column, offset }: Target, { toolkit = '' }: UiWindow): UiNode {
  const isWanted = (each: UiNode): boolean =>
    part === 'field' ? fieldRoles.has(each.role) : each.checked !== undefined;
  if (part && node.seen && !offset && !isWanted(node)) return seenPartOf(node, part, isWanted);
  if (!part || isWanted(node) || !lineOf(node).some(({ role }) => itemRoles.has(role))) return node;
  const inRow = part === 'toggle' && !column ? rowMembers(node).filter(isWanted) : [];
  // Qt 6.4 says nothing of an item's box while it is empty.
  const mayBeEmpty = part === 'toggle' && isQt(toolkit) && node.slot !== undefined && !(row && inRow.length > 0);
  const own = onlyOne([...descendants(node)].filter(isWanted));
  return own ?? (mayBeEmpty ? Object.assign(node, { checked: false }) : (onlyOne(inRow) ?? node));
}
