// Holds a model's checks against the plan's words, so that an expectation is not bent to fit the app.
import { isDeepStrictEqual } from 'node:util';
import { escapeRegExp, tidy } from '../../base/text.ts';
import { sides } from '../../protocol/targets.ts';
import type { Check } from '../fields.ts';
import { isTargetKey } from '../rules.ts';
import { mapLeaves } from '../variables.ts';

const quoted = /"([^"]*)"|[“„]([^“”]*)[”“]|`([^`]*)`|(?<![\p{L}\d])['‘]([^'‘’]+)['’](?![\p{L}\d])/gu;
const figures = /(?<![\p{L}\d.,])-?\d+(?:[.,]\d+)*/gu;
const plain = (text: string): string => tidy(text).normalize('NFC').toLowerCase();
const asNumber = (figure: string): string => figure.replace(/(\.\d*?)0+$/, '$1').replace(/\.$/, '');

/** `3` is not in `30`, `3.5` or `-3`. */
function hasWords(text: string, words: string): boolean {
  const start = /^\d/.test(words)
    ? '(?<![\\p{L}\\d]|\\d[.,]|(?:^|\\s)-)'
    : /^\p{L}/u.test(words)
      ? '(?<![\\p{L}\\d])'
      : '';
  const end = /[\p{L}\d]$/u.test(words) ? '(?![\\p{L}\\d]|(?<=\\d)[.,]\\d)' : '';
  return new RegExp(start + escapeRegExp(words) + end, 'u').test(text);
}

function textsIn(check: Check): string[] {
  const texts: string[] = [];
  mapLeaves(check, (leaf, path) => {
    const key = String(path.at(-1));
    if ((typeof leaf !== 'string' && typeof leaf !== 'number') || /^(timeoutMs|nth|role)$/.test(key)) return;
    texts.push(plain(key === 'matches' ? String(leaf).replaceAll(/\\(\W)/g, '$1') : String(leaf)));
  });
  return texts;
}

/** The quoted texts and the numbers of an expected result that none of these checks has. */
export function unchecked(result: string, checks: Check[]): string[] {
  const texts = checks.flatMap(textsIn);
  const numbers = new Set(texts.flatMap((text) => text.match(figures) ?? []).map(asNumber));
  const words = [...result.matchAll(quoted)].map((match) => match.slice(1).join('')).filter((each) => each.trim());
  const rest = result.replaceAll(quoted, ' ').replaceAll(/\bstep \d+/gi, ' ');
  return [
    ...words.filter((each) => !texts.some((text) => hasWords(text, plain(each)))),
    ...(rest.match(figures) ?? []).filter((figure) => !numbers.has(asNumber(figure))),
  ];
}

const subjectOf = (check: Check): unknown =>
  Object.fromEntries(Object.entries(check).filter(([key]) => isTargetKey(key) || key === 'file'));
const isThere = ({ visible, exists, count }: Check): boolean => (visible ?? exists ?? true) && count !== 0;

/** Whether it asks the opposite of the same thing. */
export function contradicts(check: Check, other: Check): boolean {
  const differs = (['checked', 'enabled', 'selected', 'expanded', 'focused', 'count'] as const).some(
    (key) => check[key] !== undefined && other[key] !== undefined && check[key] !== other[key],
  );
  return isDeepStrictEqual(subjectOf(check), subjectOf(other)) && (differs || isThere(check) !== isThere(other));
}

/** Whether it looks anywhere for words that were typed, which the field that took them would satisfy. */
export function isEcho(check: Check, typed: string[]): boolean {
  const isPlaced = (['role', 'label', 'id', 'css', 'row', 'column', 'within', ...sides] as const).some(
    (key) => check[key],
  );
  return !isPlaced && isThere(check) && typed.some((text) => check.text && hasWords(plain(text), plain(check.text)));
}
