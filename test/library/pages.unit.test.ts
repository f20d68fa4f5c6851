import { expect, test } from 'vitest';
import { nameColumns } from '../../library/extract.ts';
import { rowsMoved } from '../../library/sweep.ts';
import { countersIn } from '../../library/tables/counter.ts';
import { judgeTurn, type Page } from '../../library/tables/turn.ts';

/** Each letter is a row. Rows with the same `made` are the same objects. */
function page(letters: string, says = '', { hasNext = true, made = letters, headings = ['Part'] } = {}): Page {
  const rows = Array.from(letters, (text, y) => ({ cells: [text], y, height: 1, id: made + y }));
  return { headings, rows, hasNext, counters: countersIn(says) };
}

/** The rows that some pages give, or the code and the message with which they are refused. */
function follow(first: Page, ...later: Page[]): string {
  const pages = [first];
  for (const next of later) {
    const verdict = judgeTurn(pages, next);
    if (verdict === 'end') break;
    if ('code' in verdict) return `${verdict.code}: ${verdict.message}`;
    pages.splice(verdict.appends ? -1 : pages.length, 1, verdict);
  }
  return pages.flatMap(({ rows }) => rows.flatMap(({ cells }) => cells)).join('');
}

test.each([
  ['equal rows on two pages', [page('abc'), page('cdd')], /^abccdd$/],
  ['rows that are added', [page('ab'), page('abcd'), page('abcd', '', { hasNext: false })], /^abcd$/],
  ['an empty last page', [page('ab'), page('', '', { hasNext: false })], /^ab$/],
  [
    'equal pages that are counted and new',
    [page('ab', '1–2 of 4'), page('ab', '3–4 of 4', { made: 'anew' })],
    /^abab$/,
  ],
  ['a counted round', [page('ab', 'Page 1'), page('cd', 'Page 2'), page('ab', 'Page 1')], /^abcd$/],
  ['a counter that runs ahead of the rows', [page('ab', '1 / 2'), page('ab', '2 / 2')], /^no_effect.*no new rows/],
  ['a disabled control, and the old rows', [page('ab'), page('ab', '', { hasNext: false })], /^no_effect.*no new rows/],
  ['a page that stays empty', [page('ab'), page('--')], /^no_effect.*stayed empty/],
  ['a round', [page('ab'), page('cd'), page('ab')], /^no_effect.*page 1 again/],
  ['pages that overlap', [page('abcde'), page('defgh')], /^no_effect.*repeats rows/],
  ['a row that changed, on the same page', [page('abcd'), page('abxd')], /^no_effect.*repeats rows/],
  ['a skipped page', [page('ab', 'Page 1 of 3'), page('ef', 'Page 3 of 3')], /^changed_since.*1 of 3 to 3 of 3/],
  ['a total that changes', [page('ab', '1 to 2 of 1,200'), page('cd', '3 to 4 of 1,201')], /^changed_since.*of 1201/],
  ['a late start', [page('cd', 'Seite 2 von 3'), page('ef', 'Seite 3 von 3')], /^unseen.*began at 2 of 3/],
  ['other columns', [page('ab'), page('cd', '', { headings: ['Price'] })], /^changed_since.*columns/],
])('%s', (_, [first, ...later], outcome) => {
  expect(follow(first, ...later)).toMatch(outcome);
});

test('equal rows leave open how far a list has moved, unless their places or numbers tell', () => {
  const view = (from?: number) =>
    Array.from({ length: 9 }, (_, at) => ({ text: 'Same', y: at * 20, index: from && from + at }));
  expect(rowsMoved({ rows: view() }, { rows: view() }).length).toBeGreaterThan(1);
  expect(rowsMoved({ rows: view(), scrolled: 100 }, { rows: view(), scrolled: 160 })).toEqual([3]);
  expect(rowsMoved({ rows: view(1) }, { rows: view(6) })).toEqual([5]);
});

test('every column gets a name of its own, and a heading keeps its own', () => {
  expect(nameColumns(['Qty', 'Qty', '', 'Qty 2', 'Column 3'], 6)).toEqual([
    'Qty',
    'Qty 3',
    'Column 3 2',
    'Qty 2',
    'Column 3',
    'Column 6',
  ]);
  expect(nameColumns([], 1)).toEqual(['text']);
});
