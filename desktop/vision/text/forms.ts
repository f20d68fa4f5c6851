// What apps draw among the letters, or in their place: a caret, an underline, the dots of a password.
import { baselinesOf, extentOf, faint, hidden, type Ink } from './ink.ts';

function hide(ink: Ink, isHidden: (x: number, y: number) => boolean): Ink {
  const cover = ink.cover.map((value, at) => (isHidden(at % ink.width, Math.floor(at / ink.width)) ? hidden : value));
  const most = cover.reduce((a, b) => Math.max(a, b), faint);
  return { ...ink, contrast: ink.contrast * most, cover: cover.map((value) => (value > 0 ? value / most : value)) };
}

/** A caret is an even bar that reaches above the letters and below them. `isApart`: it can hide none of them. */
function withoutCaret(ink: Ink): { ink: Ink; isApart: boolean } | undefined {
  const { cover, width, height } = ink;
  const isBar = (x: number): boolean => {
    const column = Array.from({ length: height - 2 }, (_, y) => cover[(y + 1) * width + x] ?? 0);
    const isCapped = (y: number): boolean =>
      cover.subarray(y * width + Math.max(x - 1, 0), y * width + Math.min(x + 2, width)).some((value) => value > 0.1);
    return Math.min(...column) > 0.3 && isCapped(0) && isCapped(height - 1);
  };
  const bar = height >= 9 ? Array.from({ length: width }, (_, x) => x).filter(isBar) : [];
  const [first, last = 0] = [bar[0], bar.at(-1)];
  if (first === undefined || last - first > 2) return undefined;
  // That of Motif has a serif at each end.
  const serif = (y: number): number => (y === 0 || y === height - 1 ? 2 : 0);
  const rest = hide(ink, (x, y) => x >= first - serif(y) && x <= last + serif(y));
  const letters = extentOf(rest);
  if (!letters) return { ink: rest, isApart: true };
  const [baseline = height] = baselinesOf(rest);
  // The stroke of a dollar sign is shorter.
  if (baseline > height - 2 || letters.height === height || height < 1.4 * (baseline - letters.y)) return undefined;
  return { ink: rest, isApart: first >= letters.x + letters.width || last < letters.x };
}

/** An underline has letters above it, which an underscore has not. `touch` is the share of it that they may touch. */
function withoutUnderline(ink: Ink, touch: number): Ink | undefined {
  const { cover, width, height } = ink;
  const [baseline = height] = baselinesOf(ink);
  const lines = new Set<number>();
  for (let y = Math.ceil(height * 0.7); y < height; y++) {
    for (let x = 0, from = 0; x <= width; x++) {
      const at = y * width + x;
      if (x < width && (cover[at] ?? 0) > (y >= baseline ? faint : 0.7)) continue;
      const above = x - from >= 3 ? extentOf({ ...ink, cover: cover.subarray(0, y * width) }, from, x) : undefined;
      const touching = cover.subarray(at - width - (x - from), at - width).filter((value) => value > faint).length;
      // The foot of an E or an L is level with the other letters. A long underline is itself taken for the baseline.
      const isBelow =
        y >= baseline
          ? y >= height - 2 && touching <= (x - from) * touch
          : x - from > 2 * height && touching <= (x - from) / 6;
      const isLine = above && above.height >= 4 && above.width >= (x - from) / 2 && isBelow;
      for (let each = from; isLine && each < x; each++)
        for (let row = y; row < y + 2; row++) lines.add(row * width + each);
      from = x + 1;
    }
  }
  return lines.size > 0 ? hide(ink, (x, y) => lines.has(y * width + x)) : undefined;
}

/** How many dots or stars hide a password, if the ink is one small sign over and over. */
export function bulletsIn(ink: Ink): number | undefined {
  const { cover, width } = ink;
  const { x: left = 0, width: long = 0, height = 0 } = extentOf(ink) ?? {};
  const repeatsAfter = (step: number): boolean =>
    cover.every(
      (value, at) =>
        at % width < left || (at % width) + step >= left + long || Math.abs(value - (cover[at + step] ?? 0)) < 0.3,
    );
  for (let step = Math.max(Math.ceil(height * 0.8), 4); step <= height * 2.5 && step * 2 < long; step++)
    if (repeatsAfter(step)) return Math.ceil(long / step);
  return undefined;
}

type Form = { ink: Ink; hasCaret?: boolean; hides?: boolean };

/** The ink as it is, and then without what may be a caret or an underline. */
export function formsOf(ink: Ink, touch = 0.75): Form[] {
  const caret = withoutCaret(ink);
  const behind = caret && { ink: caret.ink, hasCaret: true, hides: !caret.isApart };
  const bare = withoutUnderline(ink, touch);
  return [{ ink }, ...(behind ? [behind] : []), ...(bare ? [{ ink: bare }] : [])];
}

/** A proof fails on a form that has lost the tail of a g, but OCR would go on to read a q. */
export const cleaned = (ink: Ink): Form => formsOf(ink, 0.2).at(-1) ?? { ink };
