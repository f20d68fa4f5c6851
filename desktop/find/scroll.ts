// The way to something that is out of view.
import { centreOf, contains, intersection, type Point, type Rect, rightOf } from '../../base/geometry.ts';
import { tidy } from '../../base/text.ts';
import type { Pane, Way } from '../../protocol/matches.ts';
import { itemRoles } from '../../protocol/roles.ts';
import { descendants, isPlaced, textContent, type UiNode, type UiWindow } from '../tree/node.ts';
import { linesOf } from '../vision/layout/rows.ts';
import { cellOf } from './rows.ts';
import type { Hit } from './select.ts';

/** The wheel over one of these would change its value, or scroll only it. */
const takesWheel = ({ role, multiLine }: UiNode): boolean =>
  /^(slider|combobox|spinbutton|tablist)$/.test(role) || (role === 'textbox' && multiLine === true);

/** A point in an area that no such control passes as it scrolls. */
function wheelPoint(area: Rect, window: UiWindow, inPopup?: boolean): Point {
  const inLine = [...descendants(window)].filter(
    (node) =>
      takesWheel(node) &&
      node.inPopup === inPopup &&
      (node.view ? intersection(node.view, area) && !contains(node.box, area) : node.scroller === area),
  );
  const columns = [area.width - 3, 2, ...[0.1, 0.9, 0.3, 0.7, 0.5].map((share) => Math.floor(area.width * share))].map(
    (x) => area.x + x,
  );
  const x = columns.find((each) => !inLine.some(({ box }) => each >= box.x && each < box.x + box.width));
  return { x: inPopup ? centreOf(area).x : (x ?? area.x + area.width - 3), y: centreOf(area).y };
}

/** Where GTK gives a cell no place, the rows and columns in view tell where it would be. */
function guessedPlace(node: UiNode): Point | undefined {
  const cell = cellOf(node) ?? node;
  const siblings = cell.parent?.children ?? [];
  const slotOf = (each: UiNode) =>
    each.slot ?? (each.inPopup || itemRoles.has(each.role) ? { row: siblings.indexOf(each), column: 0 } : undefined);
  const shown = siblings.filter((each) => each.view && (slotOf(each)?.row ?? -1) >= 0);
  const [slot, first] = [slotOf(cell), shown[0]];
  const from = first && slotOf(first);
  if (!slot || !first || !from) return undefined;
  const inColumn = shown.find((each) => slotOf(each)?.column === slot.column);
  const x =
    inColumn?.box.x ??
    (slot.column < from.column ? -1000 : Math.max(...shown.map(({ box }) => box.x + box.width)) + 100);
  return { x, y: first.box.y + (slot.row - from.row + 0.5) * first.box.height };
}

/** Moves a window whose own edge lies beyond the screen or under the panel. */
export function shiftToward({ node, window }: Hit, free: Rect): Way | undefined {
  const at = centreOf(node.box);
  if (node.inPopup || !isPlaced(node) || !contains(window.box, at) || contains(free, at)) return undefined;
  const back = (axis: 'x' | 'y', side: 'width' | 'height'): number => {
    if (at[axis] < free[axis]) return Math.min(free[axis] - window.frame[axis], free[side] / 2 + free[axis] - at[axis]);
    const beyond = window.frame[axis] + window.frame[side] - free[axis] - free[side];
    return at[axis] < free[axis] + free[side] ? 0 : -Math.min(beyond, at[axis] - free[axis] - free[side] / 2);
  };
  return {
    by: 'window',
    id: window.id,
    far: { x: Math.round(back('x', 'width')), y: Math.round(back('y', 'height')) },
  };
}

export function scrollToward({ node, window }: Hit): Way | undefined {
  const { scroller, box, inPopup } = node;
  if (!scroller) return undefined;
  const at = wheelPoint(scroller, window, inPopup);
  const place = isPlaced(node) ? { x: box.x + Math.min(box.width >> 1, 20), y: centreOf(box).y } : guessedPlace(node);
  if (!place) return { by: 'wheel', at, far: { x: 0, y: scroller.height * 0.7 }, isGuess: true, blind: true };
  const middle = centreOf(scroller);
  const isLevel = place.y >= scroller.y && place.y < scroller.y + scroller.height;
  const isAside = place.x < scroller.x || place.x >= scroller.x + scroller.width;
  return {
    by: 'wheel',
    at,
    isGuess: !isPlaced(node),
    far: isLevel && isAside ? { x: place.x - middle.x, y: 0 } : { x: 0, y: place.y - middle.y },
  };
}

/** A list that was seen in pixels may have more rows if those in view fill it. */
export function mayScroll({ seen, role, box, children }: UiNode): boolean {
  const tops = [...new Set(children.map((child) => child.box.y))].sort((a, b) => a - b);
  const [first = 0, last = 0] = [tops[0], tops.at(-1)];
  const rows = tops.filter((top, index) => top - (tops[index - 1] ?? -Infinity) > 6).length;
  return (
    seen !== undefined &&
    role === 'listbox' &&
    rows > 2 &&
    box.y + box.height - last < (2.5 * (last - first)) / (rows - 1)
  );
}

/** The texts in the columns that reach its last rows. Lists that share one ground do not scroll together. */
function longColumns({ children }: UiNode): UiNode[] {
  const texts = children.filter(({ role, name }) => role === 'text' && /[\p{L}\p{N}]{2}|\d/u.test(name));
  const last = linesOf(texts).slice(-3).flat();
  return texts.filter(({ box }) => last.some((other) => box.x < rightOf(other.box) && other.box.x < rightOf(box)));
}

/** Any field may be one whose value the wheel changes, so it is turned only over a column of plain text. */
function seenWheelPoint(list: UiNode, window: UiWindow): Point | undefined {
  const { box, inPopup } = list;
  const fields = [...descendants(window)].filter(
    (node) =>
      node.seen &&
      node !== list &&
      node.inPopup === inPopup &&
      /^(textbox|combobox|slider|button)$/.test(node.role) &&
      contains(box, { x: Math.max(node.box.x, box.x), y: centreOf(node.box).y }) &&
      rightOf(node.box) > box.x,
  );
  const columns = longColumns(list).flatMap((text) => [text.box.x + 2, rightOf(text.box) - 2]);
  const x = columns.find((each) => !fields.some((field) => each >= field.box.x - 4 && each < rightOf(field.box) + 24));
  return x === undefined ? undefined : { x, y: centreOf(box).y };
}

/** A row that an edge cuts through reads as something else. */
function seenRows(list: UiNode): [number, UiNode[]][] {
  const lines = linesOf(longColumns(list));
  const isSure = (line?: UiNode[]): boolean =>
    line?.every(({ seen }) => seen?.phrases.every((phrase) => phrase.isSure)) ?? false;
  const tallness = (line: UiNode[]): number => Math.max(...line.map(({ box }) => box.height));
  const least = Math.min(...lines.slice(1, -1).map(tallness));
  const isCut = (line: UiNode[], index: number): boolean =>
    (index === 0 || index === lines.length - 1) &&
    (tallness(line) < least || (!isSure(line) && isSure(lines[1]) && isSure(lines.at(-2))));
  return lines
    .filter((line, index) => !isCut(line, index))
    .map((line) => [Math.min(...line.map(({ box }) => box.y)), line]);
}

/** Where in a list's view the wheel does nothing but scroll it. */
export const wheelPointIn = (view: Rect, { node, window }: Hit): Point | undefined =>
  node.seen ? seenWheelPoint(node, window) : wheelPoint(view, window, node.inPopup);

export function paneOf({ node, window }: Hit): Pane | undefined {
  const { view } = node;
  const at = view && wheelPointIn(view, { node, window });
  if (!view || !at) return undefined;
  const shown = node.children.filter(
    ({ role, slot, view: own }) => own && role !== 'columnheader' && (slot?.row ?? 0) >= 0,
  );
  // A header may stay in its place as the rows pass.
  const items = shown.filter(({ role }) => itemRoles.has(role));
  // Of a row that only shows its edge, some parts may be missing.
  const mostlyShown = (items.length > 0 ? items : shown).filter(
    ({ box, view: own = box }) => own.height >= Math.min(box.height, view.height) / 2,
  );
  const lines = node.seen ? seenRows(node) : [...Map.groupBy(mostlyShown, ({ box }) => box.y)];
  const rows = lines.map(([y, parts]) => ({
    y,
    text: tidy(parts.map(textContent).join(' ')),
  }));
  return {
    ref: node.ref,
    view,
    at,
    rows: rows.sort((a, b) => a.y - b.y),
    endsInPart: shown.some(({ box }) => box.height < view.height && centreOf(box).y > view.y + view.height),
  };
}
