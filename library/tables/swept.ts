// Reads a table that makes its rows as it scrolls, or shows only pixels, one view after the other.
import { codeOf } from '../../base/errors.ts';
import { bottomOf } from '../../base/geometry.ts';
import { sleep } from '../../base/poll.ts';
import type { Pane } from '../../protocol/matches.ts';
import { isBlank, type TableRow } from '../../protocol/tables.ts';
import { sweep } from '../sweep.ts';
import { hiddenBelow, slack } from './rows.ts';
import { lateMs, type Reading, type Table, unlessLoading } from './table.ts';

const uncut = (rows: TableRow[]): TableRow[] => rows.filter(({ isCut }) => !isCut);

function paneOf(reading: Reading): Pane {
  const { rows, view, at, kind, scrolled, match } = reading;
  const last = rows.at(-1);
  return {
    ref: '',
    view,
    at,
    rows: uncut(rows).map(({ cells, y, index }) => ({ text: JSON.stringify(cells), y, index })),
    endsInPart: last !== undefined && (last.isCut === true || hiddenBelow(reading) > Math.max(slack, last.height / 2)),
    scrolled,
    inPage: kind === 'page' ? { below: bottomOf(match.box) - bottomOf(view) } : undefined,
  };
}

/** A row may be drawn before its data has come. */
async function readShown(table: Table): Promise<Reading> {
  const isFilled = ({ rows, isLoading }: Reading): boolean =>
    !isLoading && rows.length > 0 && !uncut(rows).some(isBlank);
  return (await table.watch('shown', lateMs, isFilled)) ?? table.read('shown', unlessLoading);
}

/** Pixels do not tell of columns that are scrolled away. Tk scrolls sideways only with Shift. */
async function assertNoneAside(table: Table, { at, left, headings, epoch }: Reading): Promise<void> {
  const turn = (dy: number) =>
    table.waiter.perform([{ type: 'scroll', ...at, dy, hold: ['shift'] }], epoch, { resumes: false, aside: true });
  for (const dy of [1, -1]) {
    if ((await turn(dy)) === 'unchanged') continue;
    const now = await table
      .read('shown')
      .catch((error: unknown) => (codeOf(error) === 'unsure' ? undefined : Promise.reject(error)));
    if (now && now.left === left && String(now.headings) === String(headings)) continue;
    await turn(-dy);
    throw table.failure('unseen', 'it scrolls sideways, and pixels show only the columns in view: widen its window');
  }
}

export async function readSwept(table: Table): Promise<Reading> {
  const rows: TableRow[] = [];
  const start = await readShown(table);
  table.assertMayScroll(start);
  if (start.kind === 'seen') await assertNoneAside(table, start);
  const result = await sweep(table.waiter, paneOf(start), {
    epoch: start.epoch,
    counts: true,
    limitMs: table.leftMs,
    lookAgain: async () => {
      const reading = await readShown(table);
      return { reading, panes: [paneOf(reading)], calm: reading.calm, count: 1 };
    },
    visit: ({ reading }, _pane, firstRow) => {
      if (rows.length === 0 && reading.rows[0]?.isCut)
        throw table.failure('unsure', 'its first row could not be read reliably');
      if (String(reading.headings) !== String(start.headings))
        throw table.failure('changed_since', 'its headings changed as it scrolled');
      for (const [at, row] of uncut(reading.rows).entries()) rows[firstRow + at] = row;
      if (rows.length > 0 && reading.rows.length === 0)
        throw table.failure('unseen', `after ${rows.length} rows, it showed none`);
      table.assertMayScroll(reading);
      table.assertWithinLimits(rows.length);
      return false;
    },
    awaitMore: () => sleep(table.patienceMs(start), table.waiter.signal),
  });
  if (result === 'whole') return { ...start, rows, isSwept: true };
  const why =
    result === 'alike'
      ? 'many rows are equal, and nothing tells how far it has scrolled: sort it, or show a column that differs'
      : 'the rows after a scroll did not continue the rows before it. The table may be changing, or may ignore the wheel';
  throw table.failure('unseen', `after ${rows.length} rows, ${why}`);
}
