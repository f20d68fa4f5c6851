import { quote } from './text.ts';

/** Edits needed to turn one word into another, or with `anywhere` into any part of it. Swapping two neighbours counts as one. */
export function editsBetween(a: string, b: string, { anywhere = false } = {}): number {
  let twoUp: number[] = [];
  let above = Array.from({ length: b.length + 1 }, (_, index) => (anywhere ? 0 : index));
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? (twoUp[j - 2] ?? Infinity) : Infinity;
      const replaced = (above[j - 1] ?? 0) + (a[i - 1] === b[j - 1] ? 0 : 1);
      row[j] = Math.min(replaced, Math.min(above[j] ?? 0, row[j - 1] ?? 0, swapped) + 1);
    }
    [twoUp, above] = [above, row];
  }
  return anywhere ? above.reduce((least, edits) => Math.min(least, edits)) : (above[b.length] ?? 0);
}

/** The candidates most like `word`, best first, ignoring letter case. Of equals, the earlier one wins. */
export function nearest(word: string, candidates: Iterable<string>, count = 1): string[] {
  const wanted = word.toLowerCase().slice(0, 100);
  return [...new Set(candidates)]
    .map((candidate) => ({ candidate, edits: editsBetween(wanted, candidate.toLowerCase().slice(0, 100)) }))
    .sort((a, b) => a.edits - b.edits)
    .slice(0, count)
    .map(({ candidate }) => candidate);
}

/** Whether one word may be a slip for the other. */
export const isAlike = (a: string, b: string): boolean =>
  editsBetween(a.toLowerCase().slice(0, 100), b.toLowerCase().slice(0, 100)) <=
  Math.max(1, Math.min(a.length, b.length) / 4);

export function didYouMean(word: string, candidates: Iterable<string>): string {
  const [best] = nearest(word, candidates);
  return best === undefined ? '' : ` Did you mean ${quote(best)}?`;
}

/** Apps differ in which of these they say. */
const synonyms = [
  ['quit', 'exit'],
  ['preferences', 'settings', 'options'],
  ['delete', 'remove'],
  ['find', 'search'],
  ['new', 'add', 'create', 'insert'],
  ['folder', 'directory'],
];

const wordsIn = (text: string): string[] =>
  text
    .slice(0, 200)
    .normalize('NFKD')
    .replaceAll(/\p{M}|\(s\)/gu, '')
    .replaceAll(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')
    .toLowerCase()
    .match(/\p{sc=Han}|(?:(?!\p{sc=Han})\p{L})+|\p{N}+/gu) ?? [];

/** In a short word, one other letter makes another word. */
function bySpelling(a: string, b: string): number {
  const [edits, shorter] = [editsBetween(a, b), Math.min(a.length, b.length)];
  const allowed = shorter >= 8 ? 2 : Math.max(a.length, b.length) >= 4 ? 1 : 0;
  return edits <= allowed ? 1 - edits / Math.max(a.length, b.length, 1) : 0;
}

function wordLikeness(a: string, b: string): number {
  if (a === b) return 1;
  if (/\p{N}/u.test(a + b)) return 0;
  const [short, long] = a.length < b.length ? [a, b] : [b, a];
  // An ending may replace a last letter, as in "currencies".
  const isStart = short.length >= 3 && long.startsWith(short.length >= 6 ? short.slice(0, -1) : short);
  const isPart = short.length >= 4 && long.includes(short);
  const share = short.length / long.length;
  const isSynonym = synonyms.some((group) => group.includes(a) && group.includes(b));
  return Math.max(
    bySpelling(a, b),
    isStart ? 0.6 + 0.35 * share : isPart ? 0.45 + 0.4 * share : 0,
    isSynonym ? 0.75 : 0,
  );
}

/** How much of some words is among others. Short words, such as "as" and "to", count for less. */
function coverage(words: string[], others: string[]): number {
  const weightOf = (word: string): number => Math.min(word.length, 4);
  const found = words.map((word) => weightOf(word) * Math.max(...others.map((other) => wordLikeness(word, other))));
  return found.reduce((sum, each) => sum + each) / words.reduce((sum, word) => sum + weightOf(word), 0);
}

/** From 0 to 1, by words and parts of words. People leave words out more often than they add some, so that costs less. */
export function likeness(wanted: string, name: string): number {
  if (wanted === name) return 1;
  const [ours, theirs] = [wordsIn(wanted), wordsIn(name)];
  if (ours.length === 0 || theirs.length === 0) return 0;
  const [recall, precision] = [coverage(ours, theirs), coverage(theirs, ours)];
  const isWithin = recall === 1 || (precision === 1 && recall >= 0.5);
  const byWords = recall === 0 ? 0 : (5 * recall * precision) / (4 * precision + recall);
  return 0.97 * Math.max(byWords, isWithin ? nearEnough + 0.05 : 0, bySpelling(ours.join(''), theirs.join('')));
}

/** The least `likeness` that is worth a suggestion. */
export const nearEnough = 0.55;

/** A name with another number is another thing, such as the next record, and no slip. */
export function hasOtherNumber(wanted: string, name: string): boolean {
  const theirs = wordsIn(name);
  return wordsIn(wanted).some((word) => /\p{N}/u.test(word) && !theirs.includes(word));
}

/** The names that may have been meant, best first. */
export function likeliest(wanted: string, names: Iterable<string>): string[] {
  return [...new Set(names)]
    .map((name) => ({ name, score: likeness(wanted, name) }))
    .filter(({ name, score }) => score >= nearEnough && !hasOtherNumber(wanted, name))
    .sort((a, b) => b.score - a.score)
    .map(({ name }) => name);
}
