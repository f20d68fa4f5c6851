// A spreadsheet's used area. Only the cursor can find where that ends, so it goes there and comes back.
import type { Action } from '../../protocol/actions.ts';
import { isBlank } from '../../protocol/tables.ts';
import { NotYet } from '../waiter.ts';
import { key, send } from '../watch.ts';
import type { Reading, Table } from './table.ts';

const toNameBox = key('ctrl+shift+F5');

/** The last cell that is used, such as `C300`. Keys other than those that move the cursor go only to the Name Box. */
async function lastCell(table: Table, { match, epoch, obstacle }: Reading): Promise<string> {
  const { waiter, options, task } = table;
  const press = (...actions: Action[]) =>
    send({ waiter, match, epoch, options, target: {} }, actions, { aside: true, quick: false });
  const focusOn = (role: string, fault: string): Promise<string> =>
    waiter.until(task, options, async () => {
      const focus = await waiter.query('focus', {});
      const [control] =
        focus?.role === role && focus.window === match.windowId
          ? (await waiter.query('peek', { refs: [focus.ref] })).controls
          : [];
      return control ? (control.value ?? '') : new NotYet(fault, 'focus_lost');
    });
  const inSheet = (): Promise<string> =>
    focusOn('table', 'the sheet does not have the focus: finish any entry, and click a cell');
  const inNameBox = (): Promise<string> =>
    focusOn('textbox', 'its Name Box does not take the focus: show the formula bar');
  if (obstacle) throw table.failure('unseen', `${obstacle} is in the way`);
  await inSheet();
  await press(toNameBox);
  const selection = await inNameBox();
  await press(key('Escape'));
  await inSheet();
  await press(key('ctrl+End'), toNameBox);
  const last = await inNameBox();
  await press(key('ctrl+a'), { type: 'type', text: selection }, key('Enter'));
  await inSheet();
  if (/^[A-Z]{1,3}\d{1,7}$/.test(last)) return last;
  throw table.failure(
    'unseen',
    `its Name Box calls its last cell ${JSON.stringify(last)}, which is no address such as C30`,
  );
}

export async function readSheet(table: Table, start: Reading): Promise<Reading | NotYet> {
  const part = { to: await lastCell(table, start) };
  const [first, reading] = [await table.read(part), await table.read(part)];
  if (JSON.stringify(first.rows) !== JSON.stringify(reading.rows))
    return new NotYet('its cells keep changing', 'changed_since');
  const used = reading.rows.filter((row) => !isBlank(row));
  const [top, bottom = top] = [used[0], used.at(-1)];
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
