// What a click on the control that turns a table's pages has brought.
import type { ErrorInfo } from '../../base/errors.ts';
import type { TableRow, TableView } from '../../protocol/tables.ts';
import { type Counter, movedOn } from './counter.ts';
import { hasData, hasNewData, keyOf, startsWith, textOf } from './rows.ts';

/** `counter` is the one of `counters` that has been seen to go on with the pages. `appends`: it holds all before it. */
export type Page = Pick<TableView, 'headings' | 'rows'> & {
  counters: Counter[];
  hasNext: boolean;
  counter?: Counter;
  appends?: boolean;
};

const unproven = (message: string): ErrorInfo => ({ code: 'no_effect', message });
const show = ({ from, to, of }: Counter): string =>
  `${from}${to > from ? `-${to}` : ''}${of === undefined ? '' : ` of ${of}`}`;

/** Rows that are rare within a page, and yet on the next too, are likely the same rows. */
function sharesRows(before: TableRow[], now: TableRow[]): boolean {
  const [old = [], fresh = []] = [before, now].map((rows) =>
    [...Map.groupBy(rows, keyOf)].flatMap(([key, equal]) => (equal.length === 1 ? key : [])),
  );
  const known = new Set(old);
  const shared = fresh.filter((key) => known.has(key));
  const overlaps = shared.every((key, at) => key === fresh[at] && key === old.at(at - shared.length));
  return shared.length >= 2 && (overlaps || shared.length >= now.length / 2);
}

function faultOfCounter(was: Counter, is: Counter, isFirst: boolean): ErrorInfo | undefined {
  if (isFirst && was.from > 1)
    return { code: 'unseen', message: `it began at ${show(was)}: go to its first page first` };
  if (is.from === was.to + 1 && is.of === was.of) return undefined;
  return { code: 'changed_since', message: `it went from ${show(was)} to ${show(is)}, so rows may be lost or doubled` };
}

/** The page with what is now known of it, `end` if it adds nothing and none can follow, or why it cannot be trusted. */
export function judgeTurn(pages: Page[], now: Page): Page | 'end' | ErrorInfo {
  const [first = now, before = now] = [pages[0], pages.at(-1)];
  const [was, counter] = movedOn(before.counter ? [before.counter] : before.counters, now.counters) ?? [];
  const isOwed = before.counter?.of !== undefined && before.counter.to < before.counter.of;
  if (!hasData(now))
    return now.hasNext || isOwed ? unproven('the next page has stayed empty: raise the timeout') : 'end';
  if (JSON.stringify(now.headings) !== JSON.stringify(before.headings))
    return {
      code: 'changed_since',
      message: `its columns changed from ${JSON.stringify(before.headings)} to ${JSON.stringify(now.headings)}`,
    };
  const banners = ({ rows }: Page): string => textOf({ rows: rows.filter(({ isBanner }) => isBanner) });
  if (!hasNewData(now, before) && banners(now) !== banners(before) && !before.appends)
    return unproven('only a message in the table has changed: raise the timeout');
  const isKept = startsWith(now.rows, before.rows);
  if (isKept && now.rows.length > before.rows.length) return { ...now, counter, appends: true };
  if (before.appends && isKept && !now.hasNext && !isOwed) return 'end';
  if (before.appends && !isKept)
    return { code: 'changed_since', message: 'it has added rows so far, and now has replaced some' };
  const again = pages.findIndex((page) => textOf(page) === textOf(now));
  if (again === 0 && before.counter && !isOwed && JSON.stringify(now.counters) === JSON.stringify(first.counters))
    return 'end';
  // A counter may move on before the rows do, so the same rows must also be new objects.
  const ids = new Set(before.rows.map(({ id }) => id));
  if (isKept && (!counter || now.rows.some(({ id }) => ids.has(id))))
    return unproven(
      'a click brought no new rows. This may be the last page, or the next page may be slow or identical, and nothing on the screen tells which',
    );
  if (was && counter) return faultOfCounter(was, counter, pages.length === 1) ?? { ...now, counter };
  if (before.counter) return unproven(`its rows changed, but it is still at ${show(before.counter)}`);
  if (again !== -1)
    return unproven(
      `it shows the rows of page ${again + 1} again, and nothing tells whether it has wrapped around to an earlier page`,
    );
  return sharesRows(before.rows, now.rows)
    ? unproven('the next page repeats rows of this one, so they may be doubled')
    : now;
}
