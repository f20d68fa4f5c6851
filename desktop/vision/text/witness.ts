// A second witness for OCR, in a font that is not installed: each letter must look more like itself than like any other.
import { baselinesOf, extentOf, type Ink } from './ink.ts';
import type { Typeface } from './typefaces.ts';

/** A letter's ink in a coarse grid that is laid on its baseline. `width` is in heights of a capital. */
type Sketch = { cells: Float32Array; width: number };
type Sample = Sketch & { letter: string };
/** Some columns of a patch. */
type Span = { from: number; to: number };

const [columns, rows] = [8, 17];
/** The grid's reach above and below the baseline, and its least width, in heights of a capital. */
const [ascent, descent, leastWidth] = [1.36, 0.34, 0.5];
const sampleSizes = [14, 20];
const widthWeight = 0.25;
/** A letter that is more unlike all its samples than this is something else. */
const farthest = 0.25;

function sketch(ink: Ink, { from, to }: Span, baseline: number, tall: number): Sketch {
  const cells = new Float32Array(columns * rows);
  const wide = Math.max(to - from, tall * leastWidth);
  for (let at = 0; at < ink.cover.length; at++) {
    const [x, value] = [at % ink.width, ink.cover[at] ?? 0];
    if (value <= 0 || x < from || x >= to) continue;
    const across = ((x + 0.5 - (from + to - wide) / 2) / wide) * (columns - 1);
    const down =
      ((Math.floor(at / ink.width) + 0.5 - baseline + ascent * tall) / ((ascent + descent) * tall)) * (rows - 1);
    // Each pixel is shared among the cells around it, so that a shift by a little changes little.
    for (let row = Math.max(Math.ceil(down - 1.5), 0); row < Math.min(down + 1.5, rows); row++)
      for (let column = Math.max(Math.ceil(across - 1.5), 0); column < Math.min(across + 1.5, columns); column++)
        cells[row * columns + column] =
          (cells[row * columns + column] ?? 0) +
          value * (1.5 - Math.abs(row - down)) * (1.5 - Math.abs(column - across));
  }
  const length = Math.hypot(...cells) || 1;
  return { cells: cells.map((cell) => cell / length), width: (to - from) / tall };
}

function unlikeness(a: Sketch, b: Sketch): number {
  let shared = 0;
  for (let at = 0; at < a.cells.length; at++) shared += (a.cells[at] ?? 0) * (b.cells[at] ?? 0);
  return 1 - shared + widthWeight * (a.width - b.width) ** 2;
}

const leastOf = (seen: Sketch, samples: Sample[] = []): number =>
  samples.reduce((least, sample) => Math.min(least, unlikeness(seen, sample)), Infinity);

/** The stretches of ink between empty columns, cut further wherever two letters may touch. */
function piecesOf({ cover, width }: Ink): Span[] {
  const [sums, peaks] = [new Float32Array(width), new Float32Array(width)];
  for (const [at, value] of cover.entries()) {
    sums[at % width] = (sums[at % width] ?? 0) + Math.max(value, 0);
    peaks[at % width] = Math.max(peaks[at % width] ?? 0, value);
  }
  const pieces: Span[] = [];
  for (let x = 0; x < width; x++) {
    const [before = 0, own = 0, after = 0] = [sums[x - 1], sums[x], sums[x + 1]];
    const last = pieces.at(-1);
    if ((peaks[x] ?? 0) < 0.3) continue;
    if (last?.to === x && !(own < 3 && own <= before && own < after)) last.to++;
    else pieces.push({ from: x, to: x + 1 });
  }
  return pieces;
}

export class Witness {
  readonly #samples = new Map<string, Sample[]>();

  constructor(faces: Typeface[], letters: string[]) {
    for (const [face, size] of faces.flatMap((each) => sampleSizes.map((own) => [each, own] as const))) {
      const tall = -(face.draw('H', size, 'slight')?.y ?? 0);
      for (const letter of tall > 0 ? letters : []) {
        const glyph = face.draw(letter, size, 'slight');
        const ink = glyph && { ...glyph, contrast: 255 };
        const pieces = ink ? piecesOf(ink) : [];
        if (!ink || pieces.length === 0) continue;
        const sample = {
          ...sketch(ink, { from: pieces[0]?.from ?? 0, to: pieces.at(-1)?.to ?? 0 }, -ink.y, tall),
          letter,
        };
        this.#samples.set(letter, [...(this.#samples.get(letter) ?? []), sample]);
      }
    }
  }

  /** Shares out the pieces among the letters, so that they fit best. */
  #align(letters: string[], pieces: Span[], look: (span: Span) => Sketch): { spans: Span[]; cost: number } | undefined {
    let ways = new Map([[0, { spans: [] as Span[], cost: 0 }]]);
    for (const letter of letters) {
      const next: typeof ways = new Map();
      for (const [start, way] of ways) {
        for (let end = start + 1; end <= Math.min(start + 5, pieces.length); end++) {
          const span = { from: pieces[start]?.from ?? 0, to: pieces[end - 1]?.to ?? 0 };
          const misfit = leastOf(look(span), this.#samples.get(letter));
          if (misfit <= farthest && way.cost + misfit < (next.get(end)?.cost ?? Infinity))
            next.set(end, { spans: [...way.spans, span], cost: way.cost + misfit });
        }
      }
      ways = next;
    }
    return ways.get(pieces.length);
  }

  /** Whether the ink shows this text, spaces and all, and no text that differs from it in one letter. */
  confirms(ink: Ink, text: string): boolean {
    const [[baseline], extent, pieces] = [baselinesOf(ink), extentOf(ink), piecesOf(ink)];
    if (baseline === undefined || !extent) return false;
    const letters = Array.from(text.replaceAll(' ', ''));
    const tops = pieces
      .map(({ from, to }) => baseline - (extentOf(ink, from, to)?.y ?? baseline))
      .sort((a, b) => b - a);
    // The tallest may be a capital, or an accent or a bracket above those.
    const [best] = [...new Set(tops)]
      .filter((tall) => tall >= 6)
      .slice(0, 3)
      .flatMap((tall) => {
        const sketches = new Map<number, Sketch>();
        const look = (span: Span): Sketch => {
          const key = span.from * ink.width + span.to;
          return sketches.get(key) ?? (sketches.set(key, sketch(ink, span, baseline, tall)).get(key) as Sketch);
        };
        const way = this.#align(letters, pieces, look);
        return way ? [{ ...way, look, tall }] : [];
      })
      .sort((a, b) => a.cost - b.cost);
    if (!best) return false;
    // Nobody writes a letter in the midst of a number, nor a digit in the midst of a word.
    const words = text.split(' ').flatMap((word) => Array.from(word, () => word));
    const mayStandFor = (other: string, index: number): boolean =>
      /^\P{L}*\d\P{L}*\d\P{L}*$/u.test(words[index] ?? '')
        ? !/\p{L}/u.test(other)
        : /^\p{L}{3,}$/u.test(words[index] ?? '')
          ? /\p{L}/u.test(other)
          : true;
    const isClear = (span: Span, index: number): boolean => {
      const [seen, letter] = [best.look(span), letters[index] ?? ''];
      const bar = leastOf(seen, this.#samples.get(letter));
      const rival = this.#samples
        .entries()
        .find(
          ([other, samples]) =>
            other !== letter && !isPlainer(letter, other) && mayStandFor(other, index) && leastOf(seen, samples) < bar,
        );

      return !rival;
    };
    return hasSpacesOf(text, best.spans, best.tall) && best.spans.every(isClear);
  }
}

/** The spaces are alike, and clearly wider than every gap within a word. */
function hasSpacesOf(text: string, spans: Span[], tall: number): boolean {
  const isAfterSpace = Array.from(text.matchAll(/( ?)\S/gu), ([, space]) => space === ' ').slice(1);
  const gaps = spans.slice(1).map(({ from }, index) => from - (spans[index]?.to ?? 0));
  const [spaces, others] = [true, false].map((wanted) => gaps.filter((_, index) => isAfterSpace[index] === wanted)) as [
    number[],
    number[],
  ];
  const usual = others.toSorted((a, b) => a - b)[others.length >> 1] ?? 0;
  return (
    Math.max(...spaces) - Math.min(...spaces) <= tall * 0.25 + 1 &&
    Math.min(...spaces) > Math.max(...others, usual + tall * 0.2) &&
    (spaces.length > 0 || Math.max(...others) <= usual + tall * 0.36)
  );
}

/** Signs that mean the same. */
const isPlainer = (letter: string, other: string): boolean =>
  ['-–—−', "'‘’", '"“”'].some((same) => same[0] === letter && same.includes(other));
