// Where a typed value came from. Models invent phone numbers and addresses, and a person who approves should know.
import type { Typed } from '../approvals.ts';

export type Said = { task: string[]; person: string[] };

/** Letters and digits alone, with one space between words, so that case and punctuation do not count. */
function words(text: string): string {
  return ` ${text
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll(/[^\p{L}\p{M}\p{N}]+/gu, ' ')
    .trim()} `;
}

/** Scripts that are written without spaces have no word edges to match. */
const unspaced = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;

/** Tabs and line breaks part one value from the next. Each must appear as whole words: `10` is not in `100`. */
export function sourceOf(text: string, said: Said): Typed['source'] {
  const values = text
    .split(/[\t\r\n]/)
    .map(words)
    .filter((value) => value.trim() !== '');
  const allIn = (texts: string[]): boolean => {
    const known = texts.map(words);
    return values.every((value) =>
      known.some((source) => source.includes(unspaced.test(value) ? value.trim() : value)),
    );
  };
  if (allIn(said.task)) return 'task';
  return allIn([...said.task, ...said.person]) ? 'person' : 'unknown';
}
