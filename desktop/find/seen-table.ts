// The rows of a list that shows only in pixels. Its outline is often a guess, so what lies around it counts too.
import { DeskhandError } from '../../base/errors.ts';
import { bottomOf, centreOf, contains, grow, type Rect, rightOf, union } from '../../base/geometry.ts';
import { quote } from '../../base/text.ts';
import type { TableRow } from '../../protocol/tables.ts';
import { whole } from '../../protocol/targets.ts';
import type { Machine } from '../machine.ts';
import { ownText, type UiNode, type UiWindow } from '../tree/node.ts';
import type { RawTable } from '../tree/tables/rows.ts';
import { linesOf } from '../vision/layout/rows.ts';
import type { Phrase } from '../vision/text/phrases.ts';
import { headingReach } from './rows.ts';
import { doubtAboutExtent, isUnder, seenIn } from './seen.ts';
import type { Hit } from './select.ts';

const unsure = (message: string): DeskhandError => new DeskhandError('unsure', message);
const boxOf = (line: UiNode[]): Rect => line.map(({ box }) => box).reduce(union);
const middleOf = (line: UiNode[]): number => centreOf(boxOf(line.slice(0, 1))).y;
const wordsOf = (line: UiNode[]): string => quote(line.map(ownText).join(' '));

/** A border below a number can be taken for a slider, and then stands for all the text along it. */
function textsIn(slider: UiNode, phrases: Phrase[], scrub: (text: string) => string): UiNode[] {
  return phrases
    .filter(({ box, text }) => text !== '' && contains(slider.box, centreOf(box)))
    .map((phrase) => ({
      ...slider,
      role: 'text',
      name: scrub(phrase.text),
      value: undefined,
      box: phrase.box,
      seen: { phrases: [phrase] },
    }));
}

/** The line just above a list, if that fills its width or has a text over each of several columns. */
function headingsAbove(list: UiNode, leaves: UiNode[]): UiNode[] {
  const { box } = list;
  const above = leaves.filter(
    ({ role, box: own }) =>
      /^(button|tab|text|textbox)$/.test(role) &&
      centreOf(own).y < box.y &&
      own.y > box.y - headingReach &&
      rightOf(own) > box.x + 4 &&
      own.x < rightOf(box) - 4,
  );
  const line = linesOf(above).at(-1) ?? [];
  const isBar =
    (line.length > 1 || line[0]?.role === 'button') &&
    line.every(({ role }) => role !== 'text') &&
    boxOf(line).width > 0.8 * box.width &&
    box.y - bottomOf(boxOf(line)) < 6;
  return isBar || (line.length > 1 && linesOf(list.children).some(({ length }) => length === line.length)) ? line : [];
}

function cellsOf(line: UiNode[], headings: UiNode[], window: UiWindow): string[] {
  const textOf = (node: UiNode, heading?: UiNode): string => {
    // A column of GTK's is just as wide as its longest text, and one that is too long ends in dots.
    const doubt =
      node.unsure ??
      doubtAboutExtent(
        node,
        heading?.role === 'button' && headings.every(({ role }) => role === 'button')
          ? { column: whole(ownText(heading)) }
          : {},
        window,
      );
    if (doubt) throw unsure(`${wordsOf([node])} could not be read reliably: ${doubt}`);
    if (node.checked === 'mixed' || node.role === 'img')
      throw unsure(`the row with ${wordsOf(line)} has a mark that cannot be read`);
    return node.checked === undefined || ownText(node) ? ownText(node) : String(node.checked);
  };
  if (headings.length === 0) return line.map((node) => textOf(node));
  const cells = headings.map((heading) =>
    line.filter((node) => headings.length === 1 || isUnder(node, whole(ownText(heading)), window)),
  );
  if (cells.some(({ length }) => length > 1) || cells.flat().length !== line.length || cells[0]?.length === 0)
    throw unsure(`the row with ${wordsOf(line)} does not fall plainly under its headings`);
  return cells.map(([node], at) => (node ? textOf(node, headings[at]) : ''));
}

/** What lies in step with the rows, but outside the list, may be a row or a column of it. */
function assertNoneLeftOut(lines: UiNode[][], pitch: number, outside: UiNode[]): void {
  const [first, last] = [lines[0], lines.at(-1)];
  if (!first || !last || lines.length < 3) return;
  const isAt = ({ box }: UiNode, y: number): boolean => Math.abs(centreOf(box).y - y) <= 2;
  const row = outside.find(
    (node) =>
      Math.abs(node.box.x - boxOf(first).x) <= 2 &&
      (isAt(node, middleOf(first) - pitch) || isAt(node, middleOf(last) + pitch)),
  );
  const beside = lines.flatMap(
    (line) => outside.find((node) => node.parent?.role !== 'listbox' && isAt(node, middleOf(line))) ?? [],
  );
  const stray = row ?? (beside.length > 0.8 * lines.length ? beside[0] : undefined);
  if (stray) throw unsure(`nothing shows whether ${wordsOf([stray])} is a part of it`);
}

export async function readSeenTable(machine: Machine, { node: list, window }: Hit): Promise<RawTable> {
  const sight = await machine.sight();
  const region = window.unread.find((area) => contains(area, centreOf(list.box))) ?? list.box;
  const { arrows, phrases } = await sight.reader.read(await machine.camera.frame(), region);
  for (const holder of [window, ...seenIn(window)])
    holder.children = holder.children.flatMap((node) =>
      node.role === 'slider' && node.seen ? textsIn(node, phrases, (text) => machine.secrets.scrub(text)) : node,
    );
  const leaves = seenIn(window).filter(({ children, inPopup }) => children.length === 0 && inPopup === list.inPopup);
  const headings = headingsAbove(list, leaves);
  const view = { ...[list, ...headings].map(({ box }) => box).reduce(union), y: list.box.y, height: list.box.height };
  const inside = leaves.filter((node) => contains(ownText(node) ? view : list.box, centreOf(node.box)));
  for (const node of [...headings, ...inside]) await sight.confirm(node);
  const doubtful = headings.find((heading) => heading.unsure);
  if (doubtful) throw unsure(`a heading could not be read reliably: ${doubtful.unsure}`);
  const lines = linesOf(inside);
  const steps = lines.slice(1).map((line, at) => middleOf(line) - middleOf(lines[at] ?? line));
  const pitch = steps.toSorted((a, b) => a - b)[(steps.length - 1) >> 1] ?? 0;
  if (steps.some((step) => step > 1.5 * pitch))
    throw unsure('its rows are uneven, so that some may be empty or take several lines');
  assertNoneLeftOut(
    lines,
    pitch,
    leaves.filter(
      (node) => node.role === 'text' && node.name !== list.label && !inside.includes(node) && !headings.includes(node),
    ),
  );
  const lowest = Math.min(...lines.slice(1, -1).map((line) => boxOf(line).height));
  const rows = lines.map((line, at): TableRow => {
    const box = boxOf(line);
    const isDoubtful = line.some((node) => node.unsure ?? (node.role === 'img' || node.checked === 'mixed'));
    const isAtEdge = box.y <= view.y + 1 || bottomOf(box) >= bottomOf(view) - 1;
    const isCut = (at === 0 || at === lines.length - 1) && (isDoubtful || (isAtEdge && box.height < lowest));
    if (arrows.some((arrow) => contains({ ...grow(box, 4), x: box.x - 30, width: 30 }, centreOf(arrow.box))))
      throw unsure(`${wordsOf(line)} is a branch of a tree, and pixels do not tell whether it hides rows`);
    return { cells: isCut ? [] : cellsOf(line, headings, window), y: box.y - view.y, height: box.height, isCut };
  });
  if (new Set(rows.flatMap(({ cells, isCut }) => (isCut ? [] : cells.length))).size > 1)
    throw unsure('its rows differ in how many cells they show, and it has no headings to tell which is which');
  const left = inside.length > 0 ? boxOf(inside).x : undefined;
  return { kind: 'seen', headings: headings.map(ownText), rows, size: rows.length, view, left };
}
