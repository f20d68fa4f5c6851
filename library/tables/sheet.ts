// A spreadsheet's used area. Only the cursor can find where that ends, so it goes there and comes back.
import type { Action } from '../../protocol/actions.ts';
import { type BlankFormula, isBlank } from '../../protocol/tables.ts';
import { takeSelection } from '../copy.ts';
import { NotYet } from '../waiter.ts';
import { key, send } from '../watch.ts';
import { textOf } from './rows.ts';
import type { Reading, Table } from './table.ts';

const toNameBox = key('ctrl+shift+F5');
/** Such as `#DIV/0!` or `Err:502`, in any language, at the start of a line of copied cells. */
const errorAtStart = /^(#\S+|\p{L}+:\d{3})(?=\t|$)/mu;

/** Keys other than those that move it go only to the Name Box, once that is seen to have the focus. */
class Cursor {
  readonly #table: Table;
  readonly #start: Reading;

  constructor(table: Table, start: Reading) {
    this.#table = table;
    this.#start = start;
  }

  /** Gives the value of what then has the focus. */
  async #press(actions: Action[], role: 'table' | 'textbox'): Promise<string> {
    const [{ waiter, options, task }, { match, epoch }] = [this.#table, this.#start];
    if (actions.length > 0)
      await send({ waiter, match, epoch, options, target: {} }, actions, { aside: true, quick: false });
    const fault =
      role === 'table'
        ? 'the sheet does not have the focus: finish any entry, and click a cell'
        : 'its Name Box does not take the focus: show the formula bar';
    return waiter.until(task, options, async () => {
      const focus = await waiter.query('focus', {});
      if (focus?.role !== role || focus.window !== match.windowId) return new NotYet(fault, 'focus_lost');
      return role === 'table' ? '' : ((await waiter.query('peek', { refs: [focus.ref] })).controls[0]?.value ?? '');
    });
  }

  /** What is selected after some keys, such as `C30` or `A1:B2`. */
  async after(...keys: Action[]): Promise<string> {
    await this.#press([], 'table');
    const selection = await this.#press([...keys, toNameBox], 'textbox');
    await this.#press([key('Escape')], 'table');
    return selection;
  }

  async select(range: string): Promise<void> {
    await this.#press([toNameBox], 'textbox');
    await this.#press([key('ctrl+a'), { type: 'type', text: range }, key('Enter')], 'table');
  }
}

/** The tree has no text for an error. What is selected can be had as text, so halving finds the errors in a column. */
async function fillErrors(table: Table, cursor: Cursor, reading: Reading, cells: BlankFormula[]): Promise<void> {
  const [first, last] = [cells[0], cells.at(-1)];
  if (!first || !last) return;
  await table.waiter.query('clearSelection', { selection: 'primary' });
  await cursor.select(`${first.name}:${last.nextName}`);
  const text = await takeSelection(table.waiter, 'primary', table.timeoutMs);
  if (text === undefined)
    throw table.failure('unseen', `nothing tells whether ${first.name} is empty or shows an error`);
  const [error] = errorAtStart.exec(text) ?? [];
  if (error === undefined) return;
  if (first === last) return void reading.rows[first.row]?.cells.splice(first.column, 1, error);
  for (const half of [cells.slice(0, cells.length >> 1), cells.slice(cells.length >> 1)])
    await fillErrors(table, cursor, reading, half);
}

/** Without the empty rows and columns around it, and with its top row as the headings. */
function usedArea(reading: Reading): Reading {
  const used = reading.rows.filter((row) => !isBlank(row));
  const [top, bottom] = [used[0], used.at(-1)];
  if (!top || !bottom) return { ...reading, rows: [] };
  const isUsed = top.cells.map((_, column) => used.some(({ cells }) => cells[column] !== ''));
  const within = (cells: (string | null)[]) => cells.slice(isUsed.indexOf(true), isUsed.lastIndexOf(true) + 1);
  const rows = reading.rows.slice(reading.rows.indexOf(top) + 1, reading.rows.indexOf(bottom) + 1);
  return {
    ...reading,
    headings: within(top.cells).map((text) => text ?? ''),
    rows: rows.map((row) => ({ ...row, cells: within(row.cells) })),
  };
}

export async function readSheet(table: Table, start: Reading): Promise<Reading | NotYet> {
  table.assertMayScroll(start);
  const cursor = new Cursor(table, start);
  const selection = await cursor.after();
  const to = await cursor.after(key('ctrl+End'));
  await cursor.select(selection);
  if (!/^[A-Z]{1,3}\d{1,7}$/.test(to))
    throw table.failure(
      'unseen',
      `its Name Box calls its last cell ${JSON.stringify(to)}, which is not an address such as C30`,
    );
  const [first, reading] = [await table.read({ to }), await table.read({ to })];
  if (textOf(first) !== textOf(reading)) return new NotYet('its cells keep changing', 'changed_since');
  const byColumn = Map.groupBy(reading.blankFormulas ?? [], ({ column }) => column);
  for (const cells of byColumn.values())
    await fillErrors(
      table,
      cursor,
      reading,
      cells.toSorted((a, b) => a.row - b.row),
    );
  if (byColumn.size > 0) await cursor.select(selection);
  return usedArea(reading);
}
