// Gets every row of one page of a table, in whichever way can prove that there are no more.
import { NotYet } from '../waiter.ts';
import { withFarColumns } from './far-columns.ts';
import { hasData, textOf } from './rows.ts';
import { readSheet } from './sheet.ts';
import { readSwept } from './swept.ts';
import { type Reading, type Table, unlessLoading } from './table.ts';
import { readWhole } from './whole.ts';

const stillMs = 500;
const changing = new NotYet('its rows keep changing: pause the app, or filter the rows', 'changed_since');

async function readOnce(table: Table): Promise<Reading | NotYet> {
  const start = await table.read('ends', (now) => (hasData(now) ? undefined : unlessLoading(now)));
  if (start.kind === 'sheet') return readSheet(table, start);
  if (start.kind === 'seen' || start.kind === 'drawn') return readSwept(table);
  // A page that is no longer than one which was proven whole needs no scrolling.
  if (table.provenRows > 0 && start.rows.length > 0) {
    const [first, second] = [await table.read('all', unlessLoading), await table.read('all', unlessLoading)];
    if (second.rows.length <= table.provenRows && textOf(first) === textOf(second)) return second;
  }
  const whole = await readWhole(table, start);
  if (whole) return whole;
  if (start.kind === 'counted') return changing;
  // Scrolling is the cause only if the rows keep still without it.
  const shown = await table.read('all');
  return (await table.watch('all', stillMs, (now) => textOf(now) !== textOf(shown))) ? changing : readSwept(table);
}

export async function gather(table: Table): Promise<Reading> {
  const page = await withFarColumns(table, await table.waiter.until(table.task, table.options, () => readOnce(table)));
  table.notePage(page);
  return page;
}
