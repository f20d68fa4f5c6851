// Notes the words in view, and the row that a control is in, so that a recording can name things by their meaning.
import { tidy } from '../../base/text.ts';
import { passwordMark } from '../../protocol/passwords.ts';
import { fieldRoles, itemRoles, listRoles } from '../../protocol/roles.ts';
import { type RowFacts, shownLimits, type ShownText } from '../../protocol/shown.ts';
import { type Side, toTarget, withoutEnding, type WrittenTarget } from '../../protocol/targets.ts';
import { ancestors, descendants, ownText, type Snapshot, type UiNode, type UiWindow } from '../tree/node.ts';
import { nearestOn } from './beside.ts';
import { cellOf, columnReader, rowMembers, rowOf } from './rows.ts';
import { isUnder } from './seen.ts';
import { type Hit, selectNodes } from './select.ts';

const flag = (holds: unknown): true | undefined => (holds ? true : undefined);
const isIn = (node: UiNode, test: (each: UiNode) => unknown): true | undefined =>
  flag(test(node) || ancestors(node).some(test));
/** No record's row is as tall. */
const layoutHeight = 200;
const laysOutPage = ({ role, page, children, box }: UiNode): boolean =>
  role === 'table' && page !== undefined && children.length === 1 && box.height > layoutHeight;

/** A `list` with no items is one of terms and their values, and a table of one tall row only lays out its page. */
function isInList(node: UiNode): true | undefined {
  const isLayout = (part: UiNode): boolean =>
    [part, part.parent, part.parent?.parent].some((each) => each && laysOutPage(each));
  const lists = ({ role, slot }: UiNode) => slot ?? ((listRoles.has(role) && role !== 'list') || itemRoles.has(role));
  return isIn(node, (each) => lists(each) && !isLayout(each));
}
const wordsOf = (node: UiNode): string => (node.unsure ? '' : ownText(node).trim());
const isEmptyField = ({ role, label, value }: UiNode): boolean => role === 'textbox' && Boolean(label) && value === '';
const holdsValue = ({ role }: UiNode): boolean => /^(text|textbox|cell|link|heading|paragraph|status)$/.test(role);

/** In pixels, a heading is one of the texts in the first line of a list, or just above it. */
function columnsIn(window: UiWindow): (node: UiNode) => string | undefined {
  const inTree = columnReader(window);
  return (node) => {
    if (!node.seen) return inTree(node) || undefined;
    const list = node.parent?.role === 'listbox' ? node.parent : undefined;
    const [top] = list
      ? descendants(window).filter((each) => Math.abs(each.box.y - list.box.y) < 30 && wordsOf(each))
      : [];
    const headings = top ? rowOf(top).map(wordsOf).filter(Boolean) : [];
    return headings.find((text) => isUnder(node, { text, mode: 'whole' }, window));
  };
}

function placeAmongCells(node: UiNode): ShownText['among'] {
  const cells = node.role === 'cell' ? rowOf(node).filter(({ role }) => role === 'cell') : [];
  return cells.includes(node) ? { nth: cells.indexOf(node), count: cells.length } : undefined;
}

function shownInWindow(window: UiWindow, most: number, counts: (hit: Hit) => boolean): ShownText[] {
  // A label around its field has the field's value in its own words.
  const isRepeat = (node: UiNode): boolean =>
    descendants(node).some(
      (inner) => wordsOf(inner) === wordsOf(node) || (node.role === 'text' && fieldRoles.has(inner.role)),
    );
  const nodes = descendants(window)
    .filter((node) => node.view && (wordsOf(node) || isEmptyField(node)) && node.role !== 'tooltip' && !isRepeat(node))
    .filter((node) => counts({ node, window }))
    .take(most)
    .toArray();
  const hits = nodes.map((node) => ({ node, window }));
  const columnOf = columnsIn(window);
  return nodes.map((node) => {
    const { ref, role, label, editable, inPopup, checked, selected, seen } = node;
    const column = columnOf(node);
    const beside = (side: Side): string | undefined => {
      const [nearest] = column || label || !holdsValue(node) ? [] : nearestOn(side, [{ node, window }], hits);
      return nearest && !nearest.node.editable ? tidy(wordsOf(nearest.node)).slice(0, 200) : undefined;
    };
    return {
      text: wordsOf(node).slice(0, shownLimits.characters),
      window: window.id,
      ref,
      role,
      label: label || (editable && node.name) || undefined,
      row: rowOf(node)[0]?.ref,
      column,
      among: column ? undefined : placeAmongCells(node),
      left: beside('leftOf'),
      above: beside('above'),
      inList: isInList(node),
      inNotice: isIn(node, (each) => each.role === 'status' || each.role === 'alert'),
      inDialog: isIn(node, (each) => each.role === 'dialog' && each !== window),
      editable: flag(editable),
      inPopup: flag(inPopup),
      isOn: flag(checked || (selected && role === 'tab')),
      isSeen: flag(seen),
    };
  });
}

/** Topmost first. */
export function shownIn(
  { windows }: Snapshot,
  scrub: (text: string) => string,
  counts: (hit: Hit) => boolean,
): ShownText[] {
  const all: ShownText[] = [];
  for (const window of windows.filter(({ minimized }) => !minimized))
    all.push(...shownInWindow(window, shownLimits.texts - all.length, counts));
  const hide = (text?: string): string | undefined => text && scrub(text);
  return all.map((each) => ({ ...each, text: scrub(each.text), left: hide(each.left), above: hide(each.above) }));
}

/** What tells a control from the others in its row. A name that no other row has belongs to this record alone. */
function waysInRow(node: UiNode, window: UiWindow, column: string | undefined): WrittenTarget[] {
  const { role, name, description } = node;
  if (itemRoles.has(role) || role === 'text') return [{ column }, { role, column }];
  const isShared = descendants(window).some((other) => other !== node && other.role === role && other.name === name);
  const named = name ? [{ role, name: withoutEnding(name) }] : description ? [{ role, description }] : [];
  const unnamed = [{ role, column }, { role }];
  return isShared || role === 'button' ? [...named, ...unnamed] : [...unnamed, ...named];
}

/** `title` names the window in the targets. */
export function rowFacts(node: UiNode, window: UiWindow, title: string | undefined): RowFacts {
  const columnOf = columnsIn(window);
  const column = columnOf(node);
  const cell = cellOf(node);
  const keys = Map.groupBy(
    rowMembers(node).filter((member) => /^.+$/.test(wordsOf(member)) && !wordsOf(member).includes(passwordMark)),
    wordsOf,
  );
  const ways = waysInRow(node, window, column);
  const isOwn = (hit: UiNode): boolean =>
    hit === node || (hit === cell && (node.role === 'text' || node.role === 'cell'));
  const byKey = [...keys].slice(0, shownLimits.keysInARow).flatMap(([key, holders]) => {
    const keyColumn = holders.map(columnOf).find(Boolean);
    const found = (way: WrittenTarget): UiNode[] =>
      selectNodes([{ node: window, window }], toTarget({ ...way, row: key, keyColumn }), false)
        .map((hit) => hit.node)
        .filter(({ view }) => view);
    const way = ways.find((each) => found(each).length === 1 && found(each).every(isOwn));
    if (way) return [{ key, target: { ...way, keyColumn, window: title } }];
    // Several of its kind may lie in the one row, as cells under no heading do.
    const alike = found({ role: node.role }).sort((a, b) => a.box.x - b.box.x);
    const isOneRow = alike.includes(node) && alike.every((each) => rowOf(each)[0] === rowOf(node)[0]);
    return isOneRow ? [{ key, target: { role: node.role, keyColumn, nth: alike.indexOf(node), window: title } }] : [];
  });
  const inSheet = isIn(node, ({ partial }) => partial === 'sheet');
  const list = ancestors(node).find(({ role }) => listRoles.has(role))?.ref;
  return { row: rowOf(node)[0]?.ref, list, column, inList: isInList(node), inSheet, byKey };
}
