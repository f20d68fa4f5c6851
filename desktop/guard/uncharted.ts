// The writing on the screen that no tree accounts for: a page behind a modal dialog, a picture, what an app draws itself.
import { grow, intersection, type Rect, union, wholeOf } from '../../base/geometry.ts';
import type { Frame } from '../screen/frame.ts';
import { descendants, ownText, type Snapshot, type UiNode } from '../tree/node.ts';

/** A part of the screen that looks like text, redrawn as black on white. */
export type Patch = { box: Rect; picture: Frame };

/** A dialog may dim what lies behind it to a fifth. */
const leastContrast = 16;
const widestGap = 24;
const leastEdgesInRow = 4;
const leastSize = { width: 16, height: 4 };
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

const lightAt = ({ rgb }: Frame, pixel: number): number =>
  ((rgb[pixel * 3] ?? 0) + 2 * (rgb[pixel * 3 + 1] ?? 0) + (rgb[pixel * 3 + 2] ?? 0)) >> 2;

/** The stretches of one row that go from light to dark and back often, as letters do. */
function busyStretches(frame: Frame, unknown: Uint8Array, y: number): Rect[] {
  const stretches: { first: number; last: number; edges: number }[] = [];
  let rising: boolean | undefined;
  for (let x = 1, pixel = y * frame.width + 1; x < frame.width; x++, pixel++) {
    if (!unknown[pixel] || !unknown[pixel - 1]) continue;
    const step = lightAt(frame, pixel) - lightAt(frame, pixel - 1);
    if (Math.abs(step) < leastContrast) continue;
    const current = stretches.at(-1);
    if (!current || x - current.last > widestGap) stretches.push({ first: x, last: x, edges: 1 });
    else Object.assign(current, { last: x, edges: current.edges + Number(rising !== step > 0) });
    rising = step > 0;
  }
  return stretches
    .filter(({ edges }) => edges >= leastEdgesInRow)
    .map(({ first, last }) => ({ x: first, y, width: last - first + 1, height: 1 }));
}

function redraw(frame: Frame, unknown: Uint8Array, { x, y, width, height }: Rect): Frame {
  const lights = new Int16Array(width * height).map((_, at) => {
    const pixel = (y + Math.floor(at / width)) * frame.width + x + (at % width);
    return unknown[pixel] ? lightAt(frame, pixel) : -1;
  });
  const sorted = lights.filter((light) => light >= 0).sort();
  const paper = sorted[sorted.length >> 1] ?? 0;
  const ink = Math.max(paper - (sorted[0] ?? 0), (sorted.at(-1) ?? 0) - paper, 1);
  // A border, or the colour beyond it, runs all the way across or down. Letters do not.
  const isRule = (start: number, step: number, count: number): boolean =>
    Array.from({ length: count }, (_, at) => lights[start + at * step] ?? paper).filter(
      (light) => light < 0 || Math.abs(light - paper) >= leastContrast,
    ).length >=
    count * 0.9;
  const rows = Array.from({ length: height }, (_, row) => isRule(row * width, 1, width));
  const columns = Array.from({ length: width }, (_, column) => isRule(column, width, height));
  const rgb = Buffer.alloc(lights.length * 3, 255);
  for (const [at, light] of lights.entries())
    if (light >= 0 && !rows[Math.floor(at / width)] && !columns[at % width])
      rgb.fill(255 - Math.round((Math.abs(light - paper) * 255) / ink), at * 3, at * 3 + 3);
  return { width, height, rgb };
}

export function unchartedText(snapshot: Snapshot, frame: Frame): Patch[] {
  const unknown = chart(snapshot, frame);
  const boxes: Rect[] = [];
  let growing: Rect[] = [];
  for (let y = 0; y < frame.height; y++) {
    for (const stretch of busyStretches(frame, unknown, y)) {
      const joined = growing.filter((box) => intersection(grow(box, 2), stretch));
      growing = [...growing.filter((box) => !joined.includes(box)), joined.reduce(union, stretch)];
    }
    boxes.push(...growing.filter((box) => box.y + box.height < y));
    growing = growing.filter((box) => box.y + box.height >= y);
  }
  return [...boxes, ...growing]
    .filter(({ width, height }) => width >= leastSize.width && height >= leastSize.height)
    .flatMap((box) => intersection(grow(box, 5), wholeOf(frame)) ?? [])
    .map((box) => ({ box, picture: redraw(frame, unknown, box) }));
}
