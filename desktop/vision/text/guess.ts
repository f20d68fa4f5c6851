// Reads a patch whose font is not installed here, by OCR. That can err, so a reading that is to be data must be confirmed.
import { loadSharp } from '../../../base/sharp.ts';
import { baselinesOf, extentOf, type Ink } from './ink.ts';
import type { Spelling } from './redraw.ts';
import type { layouts, Tesseract } from './tesseract.ts';

/** `tall` is the height in pixels to which capitals are brought, and `stretch` widens them. */
type View = { layout: keyof typeof layouts; tall: number; stretch: number };

export type Guessed = Spelling & { confidence: number };

const firstView: View = { layout: 'line', tall: 22, stretch: 1 };
const otherViews: View[] = [
  firstView,
  { layout: 'line', tall: 30, stretch: 1.15 },
  { layout: 'line', tall: 26, stretch: 0.95 },
  { layout: 'raw', tall: 22, stretch: 1.2 },
];
/** Below this height in pixels, a dollar sign is a 5 and a capital a small letter. */
const leastHeight = 9;
const leastConfidence = 80;
/** The engine makes a word of each sign in the scripts that are written without spaces. */
const spaceless = /^[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}]{2}$/u;
const margin = 10;
/** The height of the lines that the models take. */
const rawHeight = 36;

async function readAs(engine: Tesseract, ink: Ink, { layout, tall, stretch }: View): Promise<Guessed> {
  const sharp = await loadSharp();
  const [baseline = ink.height] = baselinesOf(ink);
  const scale = Math.min(tall / Math.max(baseline - (extentOf(ink)?.y ?? 0), 6), 4);
  // A rim of paper lets the edges of the outermost letters be smoothed like the others.
  const [wide, high] = [ink.width + 2, ink.height + 2];
  const paper = Buffer.alloc(wide * high, 255);
  for (let at = 0; at < ink.cover.length; at++)
    paper[at + wide + 1 + 2 * Math.floor(at / ink.width)] = 255 - Math.round(255 * Math.max(ink.cover[at] ?? 0, 0));
  const height = Math.max(Math.round(high * scale), 1);
  const top = layout === 'raw' ? Math.max(Math.round(rawHeight * 0.76 - (baseline + 1) * scale), 0) : margin;
  const bottom = layout === 'raw' ? Math.max(rawHeight - top - height, 0) : margin;
  const { data: pixels, info } = await sharp(paper, { raw: { width: wide, height: high, channels: 1 } })
    .resize(Math.max(Math.round(wide * scale * stretch), 1), height, { fit: 'fill' })
    .extend({ top, bottom, left: margin, right: margin, background: 'white' })
    .toColourspace('b-w')
    .raw()
    .toBuffer({ resolveWithObject: true });
  const guesses = await engine.readLine({ pixels, width: info.width, height: info.height }, layout);
  const column = (x: number): number =>
    Math.min(Math.max(Math.round((x - margin) / scale / stretch) - 1, 0), ink.width);
  const words: Spelling['words'] = [];
  for (const { text, box } of guesses) {
    const [last, to] = [words.at(-1), column(box.x + box.width)];
    if (last && spaceless.test(last.text.slice(-1) + text.slice(0, 1)))
      Object.assign(last, { text: last.text + text, to });
    else words.push({ text: text.normalize('NFC'), from: column(box.x), to });
  }
  return {
    isProven: false,
    confidence: guesses.length > 0 ? Math.min(...guesses.map(({ confidence }) => confidence)) : 0,
    words,
  };
}

export const guess = (engine: Tesseract, ink: Ink): Promise<Guessed> => readAs(engine, ink, firstView);

/** Reads it in other sizes and proportions, which seldom all err in the same way. */
export const guessAgain = (engine: Tesseract, ink: Ink): Promise<Guessed[]> =>
  Promise.all(otherViews.map((view) => readAs(engine, ink, view)));

/** Where letters meet digits, these are told apart only by habit, and every view has the same habits. */
const lookAlike = /[OoIlS]\W?\d|\d\W?[OoIlS]|\p{L}[015]|[01]'?\p{L}/u;

/** Whether a reading on which all views agree can be trusted. */
export function agreedOn(text: string, guesses: Guessed[], ink: Ink): boolean {
  const [baseline = 0] = baselinesOf(ink);
  const confidences = guesses.map(({ confidence }) => confidence).sort((a, b) => a - b);
  const isLarge = baseline - (extentOf(ink)?.y ?? 0) >= leastHeight;
  return isLarge && (confidences[1] ?? 0) >= leastConfidence && !text.split(' ').some((word) => lookAlike.test(word));
}
