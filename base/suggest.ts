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
