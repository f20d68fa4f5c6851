// Finds the font, the size and the rendering in which a patch was drawn, and remembers those that were found.
import { isDeepStrictEqual } from 'node:util';
import type { Rect } from '../../../base/geometry.ts';
import { baselinesOf, extentOf, type Ink } from './ink.ts';
import { type Alphabet, redraw, showsIn, type Spelling, type Stamp, stampOf } from './redraw.ts';
import type { Letters } from './scripts.ts';
import { type Rendering, type Typeface } from './typefaces.ts';

/** With `isFluid`, letters stand at fractions of a pixel, as in browsers, GTK 4 and Qt 6. */
type Style = { face: Typeface; size: number; rendering: Rendering; isFluid: boolean };

/** The commonest first. */
const manners: [Rendering, isFluid: boolean][] = [
  ['slight', false],
  ['slight', true],
  ['full', false],

  ['unhinted', true],
  ['jagged', false],
];
const keptStyles = 24;
const pointSizes = Array.from({ length: 133 }, (_, index) => 6 + index / 2);
const pixelSizes = Array.from({ length: 89 }, (_, index) => 8 + index);

function alphabetOf(
  { face, size, rendering, isFluid }: Style,
  wanted: Iterable<string>,
  twins?: Letters['twins'],
): Alphabet {
  const shifts = isFluid ? [0, 0.25, 0.5, 0.75] : [0];
  const stamps = [...wanted].flatMap((letter) =>
    shifts.flatMap((shift): Stamp[] => {
      const glyph = face.draw(letter, size, rendering, shift);
      const stamp = glyph && stampOf(glyph, shift);
      const advance = isFluid ? (face.outline(letter)?.advance ?? 0) * size : glyph?.advance;
      return stamp
        ? [
            {
              ...stamp,
              letter: letter >= 'ﬁ' ? letter.normalize('NFKC') : (twins?.get(letter) ?? letter),
              advance: advance ?? 0,
            },
          ]
        : [];
    }),
  );
  return { stamps, space: (face.outline(' ')?.advance ?? 0.3) * size };
}

/** The sizes at which a face would give some text the width and the height that the ink has. */
function sizesFor(face: Typeface, text: string, seen: Rect, sizes: number[]): number[] {
  const outlines = Array.from(text).flatMap((letter) => face.outline(letter) ?? []);
  const [first, last] = [outlines[0], outlines.at(-1)];
  if (!first || !last) return [];
  const inked = outlines.filter(({ height }) => height > 0);
  const height = Math.max(...inked.map((each) => each.y + each.height)) - Math.min(...inked.map(({ y }) => y));
  const width = outlines.reduce((sum, { advance }) => sum + advance, last.x + last.width - last.advance - first.x);
  // Hinting rounds each letter's width, and so makes a line up to a tenth longer or shorter.
  const error = (size: number): number => Math.abs(size * width - seen.width);
  return sizes
    .filter(
      (size) =>
        Math.abs(size * height - seen.height) <= 2 && error(size) <= 2 + 0.4 * outlines.length + 0.02 * seen.width,
    )
    .sort((a, b) => error(a) - (Number.isInteger(a) ? 4 : 0) - error(b) + (Number.isInteger(b) ? 4 : 0));
}

/** Drawing a whole alphabet takes long, so a few letters must show in the ink first. One of them may be misread. */
function promiseIn(ink: Ink, guess: string): (style: Style) => boolean {
  const baselines = baselinesOf(ink).slice(0, 2);
  const telling = [...new Set(guess.match(/[^\s\p{P}ilI1|]/gu) ?? guess.trim())].slice(0, 5);
  return (style) => {
    let misses = 0;
    for (const letter of telling) {
      const shows = alphabetOf(style, letter).stamps.some((stamp) => showsIn(ink, stamp, baselines));
      if (!shows && ++misses >= telling.length / 3) return false;
    }
    return true;
  };
}

export class Fonts {
  readonly #faces: Typeface[];
  readonly #letters: Letters;
  readonly #sizes: number[];
  /** The latest to fit comes first. */
  #known: { style: Style; alphabet: Alphabet }[] = [];

  /** Some toolkits go by the screen's own dots an inch, which is not quite 96, as its size is in whole millimetres. */
  constructor(faces: Typeface[], letters: Letters, dpi: number) {
    this.#faces = faces;
    this.#letters = letters;
    const inPixels = pointSizes.flatMap((points) =>
      [96, dpi].map((dots) => Math.floor((points * dots * 64) / 72) / 64),
    );
    this.#sizes = [...new Set([...pixelSizes, ...inPixels])];
  }

  forget(): void {
    this.#known = [];
  }

  /** Tries the fonts that have fitted before. */
  read(ink: Ink): Spelling | undefined {
    for (const known of this.#known) {
      const spelling = redraw(ink, known.alphabet);
      if (!spelling) continue;
      this.#known = [known, ...this.#known.filter((other) => other !== known)];
      return spelling;
    }
    return undefined;
  }

  /** Searches the commonest fonts, or with `isThorough` all. `guess` is what OCR has read, and need only be about right. */
  search(ink: Ink, guess: string, isThorough: boolean): Spelling | undefined {
    const [seen, isPromising] = [extentOf(ink), promiseIn(ink, guess)];
    const candidates = this.#faces
      .filter(({ isCommon }) => isCommon || isThorough)
      .flatMap((face) =>
        (seen ? sizesFor(face, guess, seen, this.#sizes) : [])
          .slice(0, isThorough ? 12 : 7)
          .map((size) => ({ face, size })),
      );

    for (const [rendering, isFluid] of manners) {
      for (const candidate of candidates) {
        const style = { ...candidate, rendering, isFluid };
        if (
          !isPromising(style) ||
          this.#known.some((known) => known.style.face === style.face && isDeepStrictEqual(known.style, style))
        )
          continue;
        const alphabet = alphabetOf(style, this.#letters.all, this.#letters.twins);
        const spelling = redraw(ink, alphabet);
        if (!spelling) continue;
        this.#known = [{ style, alphabet }, ...this.#known].slice(0, keptStyles);
        return spelling;
      }
    }
    return undefined;
  }
}
