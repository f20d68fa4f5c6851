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

/** A byte for each pixel: 1 where nothing says what it shows. A window with no tree at all is read whole instead. */
function chart({ windows, popups, docks }: Snapshot, frame: Frame): Uint8Array {
  const unknown = new Uint8Array(frame.width * frame.height);
  const fill = (value: number, boxes: (Rect | undefined)[]): void => {
    for (const { x, y, width, height } of boxes.flatMap((box) => (box && intersection(box, wholeOf(frame))) ?? []))
      for (let row = y; row < y + height; row++)
        unknown.fill(value, row * frame.width + x, row * frame.width + x + width);
  };
  const shown = windows.filter(({ minimized }) => !minimized).toReversed();
  const known = (window: UiNode, inPopup?: true): (Rect | undefined)[] =>
    [...descendants(window)].flatMap((node) => (node.inPopup === inPopup && accountsForItself(node) ? node.view : []));
  for (const window of shown) {
    fill(0, [window.frame]);
    if (window.tree === 'present') fill(1, [window.view]);
    fill(0, known(window));
  }
  fill(0, docks);
  fill(1, popups);
  for (const window of shown) fill(0, known(window, true));
  return unknown;
}

/** Gives a test of whether a box has enough such pixels in a row to hold some letters. */
export function unchartedIn(snapshot: Snapshot, frame: Frame): (box: Rect) => boolean {
  const unknown = chart(snapshot, frame);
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
