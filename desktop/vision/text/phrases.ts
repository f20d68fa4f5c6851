// What reading gives: words, and the phrases that they make.
import { type Rect, union } from '../../../base/geometry.ts';
import type { Blot, Ground } from '../layout/grounds.ts';
import type { Patch } from '../layout/lines.ts';
import type { Ink } from './ink.ts';
import type { Spelling } from './redraw.ts';
import type { Guess } from './tesseract.ts';

export type Word = { text: string; box: Rect };

/** Words with no more than a space between them, such as one button's. An icon or a lone caret has none. */
export type Phrase = Word & { words: Word[]; isSure: boolean; hasCaret?: boolean; patch?: Patch; ink?: Ink };

/** `rough` areas, such as photographs, have not been read. Nor have those that are `unread`, as time ran out. */
export type Page = { grounds: Ground[]; arrows: Blot[]; phrases: Phrase[]; rough: Rect[]; unread: Rect[] };

/** What a second, slower reading makes of a phrase. `others` are the readings that it could not rule out. */
export type Verdict = { text: string; isSure: boolean; others: string[] };

function phraseOf(words: Word[]): Phrase {
  return {
    words,
    isSure: false,
    text: words.map(({ text }) => text).join(' '),
    box: words.map(({ box }) => box).reduce(union),
  };
}

/** Two spaces end a phrase, as they do between the columns of a table. */
export function phrasesOf(
  patch: Patch,
  ink: Ink,
  { words, isProven, hasCaret }: Spelling & { hasCaret?: boolean },
): Phrase[] {
  const runs: Word[][] = [[]];
  for (const [index, { text, from, to, isApart }] of words.entries()) {
    if (index > 0 && isApart && isProven) runs.push([]);
    runs.at(-1)?.push({ text, box: { ...patch.box, x: patch.box.x + from, width: Math.max(to - from, 1) } });
  }
  const whole = { text: words.map(({ text }) => text).join(' '), box: patch.box, words: runs.flat() };
  return (runs.length > 1 ? runs.map((run) => phraseOf(run)) : [whole]).map((phrase) => ({
    ...phrase,
    isSure: isProven,
    hasCaret,
    patch,
    ink,
  }));
}

/** Of what the engine has read in a whole picture. */
export function groupWords(guesses: Guess[], { x, y }: Rect): Phrase[] {
  const runs: Guess[][] = [];
  for (const word of guesses.filter(({ text, confidence }) => confidence > 30 && /[\p{L}\p{N}]/u.test(text))) {
    const last = runs.at(-1)?.at(-1);
    const isNext = last?.line === word.line && word.box.x - last.box.x - last.box.width <= 1.2 * last.box.height;
    if (isNext) runs.at(-1)?.push(word);
    else runs.push([word]);
  }
  return runs.map((run) =>
    phraseOf(run.map(({ text, box }) => ({ text, box: { ...box, x: box.x + x, y: box.y + y } }))),
  );
}
