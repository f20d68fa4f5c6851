// Reads a table that has all its rows in the tree at once. The proof is that they are the same at both its ends.
import { bottomOf } from '../../base/geometry.ts';
import { farthestNotch, Traveller } from '../travel.ts';
import { hasData, hiddenBelow, slack, startsWith, textOf, withoutPlaceholders } from './rows.ts';
import { type Reading, type Table, unlessLoading } from './table.ts';

/** Equal rows that have replaced others lie elsewhere in what scrolls. */
function startsInPlace(...both: [Reading, Reading]): boolean {
  const [a, b] = both.map(({ rows, scrolled }) => (scrolled === undefined ? undefined : scrolled + (rows[0]?.y ?? 0)));
  return a === undefined || b === undefined || Math.abs(a - b) <= slack;
}

/** Whether it begins with the rows that it had. */
function goesOn(now: Reading, before: Reading, count = Infinity): boolean {
  const known = withoutPlaceholders(before.rows.slice(0, count));
  return known.length === 0 || (startsInPlace(now, before) && startsWith(now.rows, known));
}

const hiddenAbove = ({ rows: [first], view, match, kind }: Reading): number =>
  first ? Math.max(-first.y, kind === 'page' ? view.y - match.box.y : 0) : 0;

const hasSameEnds = (a: Reading, b: Reading): boolean =>
  a.size === b.size && textOf(a) === textOf(b) && startsInPlace(a, b);

/** A native table that has room to spare has fetched all that it will. */
const fitsView = (reading: Reading): boolean =>
  reading.kind === 'counted' && hiddenAbove(reading) <= 0 && hiddenBelow(reading) <= 0;

/** Scrolls until its first or its last row shows, and a little further. It stops early if its ends change. */
async function reach(table: Table, from: Reading, direction: 1 | -1): Promise<Reading> {
  // To go too far does no harm in a native list, but would take a page's table out of view.
  const traveller = new Traveller(table.waiter, from.kind === 'page' ? farthestNotch : 40);
  for (let now = from; !fitsView(now); ) {
    table.assertMayScroll(now);
    const far = direction === 1 ? hiddenBelow(now) : hiddenAbove(now);
    // A page may fetch more only once what follows its table has been scrolled through too.
    const further = direction === 1 && now.kind === 'page' ? 0.6 * now.view.height : 1;
    const way = { by: 'wheel', at: now.at, far: { x: 0, y: direction * (far > slack ? far : further) } } as const;
    if (!(await traveller.follow(way, now.epoch))) {
      // What was taken for its pane may be an element that it only stands out of.
      if (
        now.kind === 'page' &&
        now.match.box.y < now.view.y &&
        bottomOf(now.view) + far <= table.waiter.computer.size.height
      )
        return now;
      throw table.failure('unseen', 'the wheel does not bring its end into view, so more rows may follow');
    }
    now = await table.read('ends');
    if (far <= slack || !hasSameEnds(now, from)) return now;
  }
  return from;
}

/** Goes on for as long as rows are added. Gives nothing if some are replaced. */
async function reachLast(table: Table, start: Reading): Promise<Reading | undefined> {
  for (let from = start; ; ) {
    const to = await reach(table, from, 1);
    if (hasSameEnds(to, from)) return to;
    if (to.size <= from.size || !goesOn(to, from, 1)) return undefined;
    table.noteLateRows(0);
    from = to;
  }
}

/** Whether it changes, or loads, within the time that rows get to follow its end. */
async function bringsMore(table: Table, all: Reading, ends: Reading, since: number): Promise<boolean> {
  const leftMs = fitsView(all) && all.rows.length > 0 ? 0 : since + table.patienceMs(all) - performance.now();
  let later = all.isLoading
    ? all
    : await table.watch('ends', leftMs, (now) => now.isLoading === true || !hasSameEnds(now, ends));
  if (later?.isLoading)
    later = await table.read('all', (now) => (now.size === ends.size ? unlessLoading(now) : undefined));
  if (later && later.size > ends.size && hasData(all)) table.noteLateRows(performance.now() - since);
  return later !== undefined;
}

/** Gives nothing if its rows are replaced, whether by scrolling or by themselves. */
export async function readWhole(table: Table, start: Reading): Promise<Reading | undefined> {
  let from = start.kind === 'counted' ? start : await reach(table, start, -1);
  if (!goesOn(from, start, 1)) return undefined;
  let known = start.kind === 'counted' ? undefined : await table.read('all');
  for (; ; from = await table.read('ends')) {
    const [ends, arrivedAt] = [await reachLast(table, from), performance.now()];
    if (!ends) return undefined;
    known ??= await table.read('all');
    const now = await table.read('all');
    if (!goesOn(now, known)) return undefined;
    if (now.rows.length === known.rows.length && !(await bringsMore(table, now, ends, arrivedAt))) return now;
    table.assertWithinLimits(now.rows.length);
    known = now;
  }
}
