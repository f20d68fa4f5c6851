// Every row of a table, as text under its headings.
import { quote, tidy } from '../base/text.ts';
import type { Target } from '../protocol/targets.ts';
import { gather } from './tables/gather.ts';
import { Pager } from './tables/pages.ts';
import { type Reading, Table } from './tables/table.ts';
import type { TimeoutOption, Waiter } from './waiter.ts';

export type Extracted = {
  /** The headings in the order of the screen, each unique and none empty. */
  columns: string[];
  rows: Record<string, string>[];
};

export function nameColumns(headings: string[], width: number): string[] {
  const given = Array.from({ length: width }, (_, at) => tidy(headings[at] ?? ''));
  if (width === 1 && given[0] === '') return ['text'];
  const taken = new Set<string>();
  return given.map((heading, at) => {
    const base = heading || `Column ${at + 1}`;
    let name = base;
    // A name that is made up must not take that of a later column.
    for (let count = 2; taken.has(name) || (name !== heading && given.includes(name)); count++)
      name = `${base} ${count}`;
    taken.add(name);
    return name;
  });
}

function assertWhole(table: Table, { rows, total = 0 }: Reading, isPaged: boolean): void {
  const closed = rows.find(({ isClosed }) => isClosed);
  if (closed)
    throw table.failure(
      'unseen',
      `its branch ${quote(closed.cells.find(Boolean) ?? '')} is closed, and hides rows: open it first`,
    );
  if (rows.length < total)
    throw table.failure(
      'unseen',
      `it says that it has ${total} rows, and showed ${rows.length}${isPaged ? '' : '. If it has pages, name the button that turns them in next'}`,
    );
}

export async function extract(
  waiter: Waiter,
  target: Target,
  next: Target | undefined,
  options: TimeoutOption,
): Promise<Extracted> {
  const table = new Table(waiter, target, options);
  const reading = await (next ? new Pager(table, next).gather() : gather(table));
  assertWhole(table, reading, next !== undefined);
  const [only] = reading.rows.length === 1 && reading.rows[0]?.isBanner ? reading.rows : [];
  if (only) waiter.note(`The table has no rows, and says ${quote(only.cells[0] ?? '')}.`);
  const rows = only ? [] : reading.rows;
  if (rows.some(({ cells }) => cells.includes(null)))
    waiter.note('The table has passwords, which are never read. Their cells are empty.');
  const width = rows.reduce((most, { cells }) => Math.max(most, cells.length), reading.headings.length);
  const columns = nameColumns(reading.headings, width || Number(/^(list|tree$)/.test(reading.match.role)));
  return {
    columns,
    rows: rows.map(({ cells }) => Object.fromEntries(columns.map((name, at) => [name, cells[at] ?? '']))),
  };
}
