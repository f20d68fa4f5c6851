// Reads a patch by drawing it again, letter by letter, in one font. If every pixel comes out the same, the text is proven.
import { baselinesOf, hidden, type Ink } from './ink.ts';
import type { Glyph } from './typefaces.ts';

/**
 * Text as it was read. Each word has the columns that it takes in its patch, and `isApart` after more than one space. `twin` is another text that has the same
 * pixels, as some fonts draw I and l alike.
 */
export type Spelling = {
  words: { text: string; from: number; to: number; isApart?: boolean }[];
  isProven: boolean;
  twin?: string;
};

export const textOf = ({ words }: Spelling): string => words.map(({ text }) => text).join(' ');

/** `lead` is the first column that has more than a trace of ink, `mass` all of its ink, `peak` its fullest pixel, and `pen` how far into a pixel the pen stood. */
export type Stamp = Glyph & { lead: number; mass: number; peak: number; pen: number };

/** The letters of one font in one size, the heaviest first. */
export type Alphabet = { stamps: Stamp[]; space: number };

/** How far a pixel may be from what the font draws, as toolkits blend and round in their own ways. */
const tolerance = 0.16;
/** The root mean square of that, up to which it is this very font and not one like it. */
const provenError = 0.03;
const trace = 0.25;
const maxTurns = 400;

export function stampOf(glyph: Glyph, pen: number): Stamp | undefined {
  const { cover, width } = glyph;
  let [lead, mass, peak] = [width, 0, 0];
  for (let at = 0; at < cover.length; at++) {
    const value = cover[at] ?? 0;
    if (value > trace) lead = Math.min(lead, at % width);
    if (value > (cover[peak] ?? 0)) peak = at;
    mass += value;
  }
  return lead < width ? { ...glyph, lead, mass, peak, pen } : undefined;
}

/** `x` is the column of the stamp's left edge. */
type Placed = { stamp: Stamp; x: number; error: number; rival?: Placed };

class Tracing {
  readonly #ink: Ink;
  readonly #baseline: number;
  readonly #gain: number;
  readonly #stamps: Stamp[];
  /** What the letters so far have drawn. */
  readonly #drawn: Float32Array;
  #turns = 0;

  constructor(ink: Ink, stamps: Stamp[], baseline: number, gain: number) {
    this.#ink = ink;
    this.#stamps = stamps;
    this.#baseline = baseline;
    this.#gain = gain;
    this.#drawn = new Float32Array(ink.cover.length);
  }

  /** The first column, from this one on, that has ink which is not yet drawn. */
  #nextInk(from: number, least: number): number {
    const { cover, width } = this.#ink;
    for (let x = Math.max(from, 0); x < width; x++)
      for (let at = x; at < cover.length; at += width)
        if ((cover[at] ?? 0) * this.#gain - (this.#drawn[at] ?? 0) > least) return x;
    return width;
  }

  #seenAt(x: number, y: number): number {
    const { cover, width, height } = this.#ink;
    return x < 0 || y < 0 || x >= width || y >= height ? 0 : (cover[y * width + x] ?? 0);
  }

  /** How far the ink is from a stamp, or nothing if the stamp would draw where there is none. */
  #misfit({ cover, width, y: top, peak }: Stamp, left: number): number | undefined {
    const [stride, row] = [this.#ink.width, this.#baseline + top];
    const atPeak = this.#seenAt(left + (peak % width), row + Math.floor(peak / width));
    if (atPeak !== hidden && atPeak * this.#gain < (cover[peak] ?? 0) - tolerance) return undefined;
    let [error, overdrawn] = [0, 0];
    for (let at = 0; at < cover.length; at++) {
      const own = cover[at] ?? 0;
      if (own === 0) continue;
      const [x, y] = [left + (at % width), row + Math.floor(at / width)];
      const seen = this.#seenAt(x, y);
      if (seen === hidden) continue;
      const before = seen === 0 ? 0 : (this.#drawn[y * stride + x] ?? 0);
      const excess = before + own - before * own - seen * this.#gain;
      // The stem of a t could also be that of an n, were letters allowed to share their strokes.
      if (excess > tolerance || (Math.min(before, own) > 0.5 && ++overdrawn > 2)) return undefined;
      error += excess * excess;
    }
    return error;
  }

  #stamp({ stamp: { cover, width, y: top }, x: left }: Placed, sign: 1 | -1): void {
    const { width: stride, height } = this.#ink;
    for (let at = 0; at < cover.length; at++) {
      const [x, y] = [left + (at % width), this.#baseline + top + Math.floor(at / width)];
      if (x >= 0 && x < stride && y >= 0 && y < height)
        this.#drawn[y * stride + x] = (this.#drawn[y * stride + x] ?? 0) + sign * (cover[at] ?? 0);
    }
  }

  /** The gain at which the ink is nearest to what has been drawn, and how far from it its pixels then are. */
  fit(): { gain: number; error: number } {
    let [both, seen, drawn, count] = [0, 0, 0, 0];
    for (const [at, value] of this.#ink.cover.entries()) {
      const own = Math.min(this.#drawn[at] ?? 0, 1);
      if (value === hidden || value + own < 0.02) continue;
      [both, seen, drawn, count] = [both + value * own, seen + value * value, drawn + own * own, count + 1];
    }
    return { gain: both / seen, error: Math.sqrt(Math.max(drawn - (both * both) / seen, 0) / count) };
  }

  /** The heaviest letter that fits is tried first, as a `c` fits within every `o`. */
  follow(from = 0, previous?: Placed): Placed[] | undefined {
    const start = this.#nextInk(from, tolerance);
    if (start === this.#ink.width) return [];
    const fitting: Placed[] = [];
    const earliest = previous ? penOf(previous) + previous.stamp.advance * 0.72 - 0.8 : -Infinity;
    for (const stamp of this.#stamps) {
      // A trace of a letter may show before its lead, and a caret may hide that.
      for (let x = start - stamp.lead - 2; x <= start - stamp.lead + 1; x++) {
        const error = x <= start && x - stamp.x >= earliest ? this.#misfit(stamp, x) : undefined;
        if (error !== undefined) fitting.push({ stamp, x, error });
      }
    }
    // Of signs that look the same, such as the dashes of some fonts, the one on the keyboard is meant.
    const score = ({ stamp, error }: Placed): number => stamp.mass - 8 * error - (stamp.letter > '~' ? 0.01 : 0);
    fitting.sort((a, b) => score(b) - score(a));
    for (const placed of fitting.slice(0, 4)) {
      if (++this.#turns > maxTurns) return undefined;
      this.#stamp(placed, 1);
      const rest = this.#nextInk(start, tolerance) >= start ? this.follow(start, placed) : undefined;
      const isTwin = (other: Placed): boolean =>
        other.stamp.letter !== placed.stamp.letter &&
        /[\p{L}\p{N}]/u.test(other.stamp.letter) &&
        Math.abs(score(other) - score(placed)) < 0.1;
      if (rest) return [{ ...placed, rival: fitting.find(isTwin) }, ...rest];
      this.#stamp(placed, -1);
    }
    return undefined;
  }
}

const penOf = ({ stamp, x }: Placed): number => x - stamp.x + stamp.pen;

/** Of an I and an l that look the same, the one that is likelier among its neighbours. */
function likelier({ stamp, rival }: Placed, before: string, after = ''): string {
  if (!rival || !/^(Il|lI)$/.test(stamp.letter + rival.stamp.letter)) return stamp.letter;
  return /\p{Ll}$/u.test(before) || (before !== '' && /\p{Ll}/u.test(after)) ? 'l' : 'I';
}

function spell(letters: Placed[], space: number): Spelling {
  const words: Spelling['words'] = [];
  let [end, twin] = [-Infinity, ''];
  for (const [index, placed] of letters.entries()) {
    const { stamp, x, rival } = placed;
    if (penOf(placed) - end >= space / 2) {
      words.push({ text: '', from: x, to: x, isApart: penOf(placed) - end >= space * 1.6 });
      twin += ' ';
    }
    const word = words.at(-1) ?? { text: '' };
    const next = letters[index + 1];
    const letter = likelier(placed, word.text, next?.rival ? 'l' : next?.stamp.letter);
    Object.assign(word, { text: word.text + letter, to: x + stamp.width });
    twin += letter === stamp.letter ? (rival ?? placed).stamp.letter : stamp.letter;
    end = penOf(placed) + stamp.advance;
  }
  const hasTwin = letters.some(({ rival }) => rival);
  return { words, isProven: !hasTwin, twin: hasTwin ? twin.trim() : undefined };
}

/** The fullest pixel of thin letters is only partly covered, and how much is not known. */
const gains = [1, 0.92, 0.84, 0.76, 0.68, 0.6];

export function redraw(ink: Ink, { stamps, space }: Alphabet): Spelling | undefined {
  for (const baseline of baselinesOf(ink).slice(0, 3)) {
    const inReach = stamps.filter(({ y, height }) => baseline + y >= -1 && baseline + y + height <= ink.height + 1);
    for (const gain of gains.filter((each) => ink.contrast / each <= 265)) {
      const first = new Tracing(ink, inReach, baseline, gain);
      if (!first.follow()?.length) continue;
      // Letters that differ by little are told apart only at the right gain.
      const second = new Tracing(ink, inReach, baseline, first.fit().gain);
      const letters = second.follow();

      if (letters?.length && second.fit().error <= provenError) return spell(letters, space);
    }
  }
  return undefined;
}

/** Whether a letter stands anywhere in the ink. Its edges may overlap its neighbours, and are left out. */
export function showsIn(ink: Ink, { cover, width, y: top, height, peak }: Stamp, baselines: number[]): boolean {
  const [atPeak, least] = [Math.floor(peak / width) * ink.width + (peak % width), (cover[peak] ?? 0) - tolerance];
  const edge = width > 4 ? 1 : 0;
  const fits = (origin: number): boolean => {
    let [low, high] = [0.55, 1.05];
    for (let y = 0; y < height; y++) {
      for (let x = edge; x < width - edge; x++) {
        const own = cover[y * width + x] ?? 0;
        const seen = ink.cover[origin + y * ink.width + x] ?? 0;
        if (seen === hidden) continue;
        // Each pixel narrows the gains that could explain it.
        low = Math.max(low, (own - tolerance) / (seen + 1e-6));
        high = Math.min(high, (own + tolerance) / (seen + 1e-6));
        if (low > high) return false;
      }
    }
    return true;
  };
  for (const start of baselines.map((baseline) => (baseline + top) * ink.width))
    for (let at = start - edge; at + width - edge <= start + ink.width; at++)
      if (Math.abs(ink.cover[at + atPeak] ?? 0) >= least && fits(at)) return true;
  return false;
}
