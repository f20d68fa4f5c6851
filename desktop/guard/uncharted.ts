// The writing on the screen that no tree accounts for: a page behind a modal dialog, a picture, what an app draws itself.
import { intersection, type Rect, wholeOf } from '../../base/geometry.ts';
import type { Frame } from '../screen/frame.ts';
import { descendants, ownText, type Snapshot, type UiNode } from '../tree/node.ts';

const leastWidth = 16;
const tallestLine = 32;
/** In pixels. A node that is larger than its name needs may show something else. */
const areaPerCharacter = 1500;

function accountsForItself(node: UiNode): boolean {
  const { role, value, editable, passwordLength, children, box } = node;
  if (role === 'document' || role === 'img' || role === 'canvas') return false;
  if (value !== undefined || editable || passwordLength !== undefined) return true;
  const { length } = ownText(node);
  return length > 0 && children.length === 0 && box.width * box.height <= Math.max(length, 8) * areaPerCharacter;
}

/** Layers from the bottom up, each of places that the tree does or does not account for. */
export type Chart = { isUnknown: boolean; boxes: (Rect | undefined)[] }[];

/** A window with no tree at all is read whole instead. */
export function chartOf({ windows, popups, docks }: Snapshot): Chart {
  const shown = windows.filter(({ minimized }) => !minimized).toReversed();
  const known = (window: UiNode, inPopup?: true): (Rect | undefined)[] =>
    [...descendants(window)].flatMap((node) => (node.inPopup === inPopup && accountsForItself(node) ? node.view : []));
  return [
    ...shown.flatMap((window) => [
      { isUnknown: false, boxes: [window.frame] },
      { isUnknown: true, boxes: window.tree === 'present' ? [window.view] : [] },
      { isUnknown: false, boxes: known(window) },
    ]),
    { isUnknown: false, boxes: docks },
    { isUnknown: true, boxes: popups },
    ...shown.map((window) => ({ isUnknown: false, boxes: known(window, true) })),
  ];
}

/** Gives a test of whether a box has enough pixels in a row, of which nothing says what they show, to hold some letters. */
export function unchartedIn(chart: Chart, frame: Frame): (box: Rect) => boolean {
  const unknown = new Uint8Array(frame.width * frame.height);
  for (const { isUnknown, boxes } of chart)
    for (const { x, y, width, height } of boxes.flatMap((box) => (box && intersection(box, wholeOf(frame))) ?? []))
      for (let row = y; row < y + height; row++)
        unknown.fill(Number(isUnknown), row * frame.width + x, row * frame.width + x + width);
  return ({ x, y, width, height }) => {
    const middle = (y + (height >> 1)) * frame.width + x;
    const rows =
      height > tallestLine
        ? Array.from({ length: height >> 3 }, (_, row) => (y + row * 8) * frame.width + x)
        : [middle];
    return rows.some(
      (start) => unknown.subarray(start, start + width).reduce((sum, each) => sum + each, 0) >= leastWidth,
    );
  };
}
