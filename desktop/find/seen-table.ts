// The rows of a list that shows only in pixels.
import { DeskhandError } from '../../base/errors.ts';
import { bottomOf, centreOf, type Rect, rightOf, union } from '../../base/geometry.ts';
import { quote } from '../../base/text.ts';
import type { TableRow } from '../../protocol/tables.ts';
import { whole } from '../../protocol/targets.ts';
import { ownText, type UiNode } from '../tree/node.ts';
import type { RawTable } from '../tree/tables/rows.ts';
import { linesOf } from '../vision/layout/rows.ts';
import { headingReach } from './rows.ts';
import { doubtAboutExtent, isUnder, seenIn } from './seen.ts';
import type { Hit } from './select.ts';
import type { Sight } from './sight.ts';

const unsure = (message: string): DeskhandError => new DeskhandError('unsure', message);
const boxOf = (line: UiNode[]): Rect => line.map(({ box }) => box).reduce(union);

/** The line just above a list. A single text there is its caption. */
function headingsAbove({ node: list, window }: Hit): UiNode[] {
  const { box } = list;
  const above = seenIn(window).filter(
    (node) =>
      node.parent !== list &&
      /^(button|text)$/.test(node.role) &&
      centreOf(node.box).y < box.y &&
      node.box.y > box.y - headingReach &&
      centreOf(node.box).x > box.x &&
      node.box.x < rightOf(box),
  );
  const line = linesOf(above).at(-1) ?? [];
  const fills = line[0]?.role === 'button' && line[0].box.width > 0.8 * box.width;
  return line.length > 1 || fills ? line : [];
}

function cellsOf(line: UiNode[], headings: UiNode[], { window }: Hit): string[] {
  const textOf = (node: UiNode, heading?: UiNode): string => {
    const doubt = node.unsure ?? doubtAboutExtent(node, heading ? { column: whole(ownText(heading)) } : {}, window);
    if (doubt) throw unsure(`${quote(ownText(node))} is no sure reading: ${doubt}`);
    if (node.checked === 'mixed') throw unsure('a checkbox is neither plainly ticked nor plainly empty');
    return ownText(node) || String(node.checked);
  };
  const parts = line.filter((node) => node.role !== 'img' || line.length === 1);
  if (headings.length === 0) return parts.map((node) => textOf(node));
  const cells = headings.map((heading) =>
    parts.filter((node) => headings.length === 1 || isUnder(node, whole(ownText(heading)), window)),
  );
  if (cells.some(({ length }) => length > 1) || cells.flat().length !== parts.length || cells[0]?.length === 0)
    throw unsure(`the row with ${quote(line.map(ownText).join(' '))} does not fall plainly under its headings`);
  return cells.map(([node], at) => (node ? textOf(node, headings[at]) : ''));
}

export async function readSeenTable(sight: Sight, hit: Hit): Promise<RawTable> {
  const { box: view, children } = hit.node;
  const headings = headingsAbove(hit);
  for (const node of [...headings, ...children]) await sight.confirm(node);
  const doubtful = headings.find((heading) => heading.unsure);
  if (doubtful) throw unsure(`a heading is no sure reading: ${doubtful.unsure}`);
  const lines = linesOf(children);
  const steps = lines.slice(1).map((line, at) => centreOf(boxOf(line)).y - centreOf(boxOf(lines[at] ?? line)).y);
  const pitch = steps.toSorted((a, b) => a - b)[(steps.length - 1) >> 1] ?? 0;
  if (steps.some((step) => step > 1.5 * pitch))
    throw unsure('its rows are uneven, so that some may be empty or take several lines');
  const rows = lines.map((line): TableRow => {
    const box = boxOf(line);
    const margin = Math.min(box.y - view.y, bottomOf(view) - bottomOf(box));
    const isCut = margin <= 1 || (margin < pitch / 4 && line.some((node) => node.unsure ?? node.role === 'img'));
    return { cells: isCut ? [] : cellsOf(line, headings, hit), y: box.y - view.y, height: box.height, isCut };
  });
  if (new Set(rows.flatMap(({ cells, isCut }) => (isCut ? [] : cells.length))).size > 1)
    throw unsure('its rows differ in how many cells they show, and it has no headings to tell which is which');
  const left = children.length > 0 ? boxOf(children).x : undefined;
  return { kind: 'seen', headings: headings.map(ownText), rows, size: rows.length, view, left };
}
