// Comparing what was read of a table at two times.
import { isPlaceholder, type TableRow, type TableView } from '../../protocol/tables.ts';

type Rows = Pick<TableView, 'rows'>;

/** A row's box may stand a little out of its place. */
export const slack = 4;

export const keyOf = ({ index, cells }: TableRow): string => JSON.stringify([index, cells]);

export const textOf = ({ rows }: Rows): string => rows.map(keyOf).join();

export const startsWith = (rows: TableRow[], start: TableRow[]): boolean =>
  start.every((row, at) => rows[at] !== undefined && keyOf(rows[at]) === keyOf(row));

export const withoutPlaceholders = (rows: TableRow[]): TableRow[] =>
  rows.filter(({ cells }) => !cells.some(isPlaceholder));

/** An app may show dashes or blanks in place of the rows that it is fetching. */
export const hasData = ({ rows }: Rows): boolean =>
  withoutPlaceholders(rows).some(
    ({ cells, isBanner }) => !isBanner && cells.some((text) => /[\p{L}\p{N}]/u.test(text ?? '')),
  );

/** Whether it has data that it did not have. A banner or a footer may change, or stay, while the rows are on their way. */
export function hasNewData({ rows }: Rows, before: Rows): boolean {
  const known = new Set(before.rows.map(keyOf));
  return hasData({ rows: rows.filter((row) => !known.has(keyOf(row))) });
}

/** How many pixels of its rows lie below its view. */
export function hiddenBelow({ rows, view, unscrolled = -Infinity }: TableView): number {
  const last = rows.at(-1);
  return last ? Math.max(last.y + last.height - view.height, unscrolled) : 0;
}
