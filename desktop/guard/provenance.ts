// Where a typed value came from. Models invent phone numbers and addresses, and a person who approves should know.
import type { TypedText } from '../../protocol/questions.ts';

export type TrustedTexts = { task: string[]; person: string[] };

/** In scripts that are written without spaces, each character stands for itself. So does a currency sign. */
const loner = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{Sc}]`;
const letter = String.raw`(?:(?!${loner})[\p{L}\p{M}\p{N}])`;
const sign = String.raw`(?<!${letter})(?:-\.?|\.)(?=\p{N})`;
const joint = String.raw`[-.'/\\@_+&]+|(?<=\p{N})[,:](?=\p{N})`;
const unit = new RegExp(String.raw`${loner}|(?:${sign})?${letter}+(?:(?:${joint})${letter}+)*(?:(?<=\p{N})-)?`, 'gu');

/**
 * The values in a text, with one space between them, so that case and a sentence's punctuation do not count.
 * What belongs to a value stays in it: `-1,200.50`, `inv-7-2` and `ann@shop.example` are one each.
 */
function units(text: string): string {
  const plain = text
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll(/[\u2010-\u2013\u2212]/g, '-')
    .replaceAll('’', "'")
    .replaceAll(/'s\b/g, ' s')
    .replaceAll(/-(\p{Sc}) ?/gu, '$1-')
    // Digits in groups are one number, as in `1 200` or `(555) 0199`.
    .replaceAll(/(?<=\p{N})(?:\) ?| \(?)(?=\p{N})/gu, '-');
  return ` ${(plain.match(unit) ?? plain.split(/\s+/)).join(' ')} `;
}

/** Tabs and line breaks part one value from the next. Each must appear whole: `200` is not in `1,200` or `200.50`. */
export function sourceOf(text: string, said: TrustedTexts): TypedText['source'] {
  const values = text
    .split(/[\t\r\n]/)
    .filter((value) => value.trim() !== '')
    .map(units);
  const allIn = (texts: string[]): boolean => {
    const known = texts.map(units);
    return values.every((value) => known.some((source) => source.includes(value)));
  };
  if (allIn(said.task)) return 'task';
  return allIn([...said.task, ...said.person]) ? 'person' : 'unknown';
}
