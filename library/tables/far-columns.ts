// Qt's tree has nothing for a widget in a cell, or for a box with no tick. So a column that reads as empty is brought
// into view, where its pixels tell.
import type { Reading, Table } from './table.ts';

async function scrollTo(table: Table, start: Reading, column: number): Promise<void> {
  const dx = (await table.read('ends')).sides?.[column];
  for (let side = dx; side; side = (await table.read('ends')).sides?.[column]) {
    table.assertMayScroll(start);
    table.assertWithinLimits(0);
    const scroll = { type: 'scroll', ...start.at, dx } as const;
    if (
      side !== dx ||
      (await table.waiter.perform([scroll], start.epoch, { resumes: false, aside: true })) === 'unchanged'
    )
      throw table.failure(
        'unseen',
        `its column ${column + 1} reads as empty, and cannot be scrolled to: widen its window`,
      );
  }
}

export async function withFarColumns(table: Table, reading: Reading): Promise<Reading> {
  const { sides = [], rows } = reading;
  let far = [...sides.keys()].filter((at) => sides[at] !== 0 && rows.every(({ cells }) => cells[at] === ''));
  for (let [column] = far; column !== undefined; [column] = far) {
    await scrollTo(table, reading, column);
    const now = await table.read('all');
    if (now.rows.length !== rows.length) throw table.failure('changed_since', 'its rows changed while it was read');
    const seen = far.filter((at) => at === column || now.sides?.[at] === 0);
    for (const [row, { cells }] of rows.entries()) for (const at of seen) cells[at] = now.rows[row]?.cells[at] ?? '';
    far = far.filter((at) => !seen.includes(at));
  }
  return reading;
}
