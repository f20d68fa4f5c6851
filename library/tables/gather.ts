// Gets every row of one page of a table, and the proof that there are no more.
import { codeOf } from '../../base/errors.ts';
import { sleep } from '../../base/poll.ts';
import type { Pane } from '../../protocol/matches.ts';
import { isBlank, isPlaceholder, mostRows, type TableRow } from '../../protocol/tables.ts';
import { sweep } from '../sweep.ts';
import { Traveller } from '../travel.ts';
import { NotYet } from '../waiter.ts';
import { readSheet } from './sheet.ts';
import { lateMs, type Reading, type Table, unlessLoading } from './table.ts';

const limitMs = 30 * 60_000;
/** A row's box may stand a little out of its view. */
const slack = 4;

export const keyOf = ({ index, cells }: TableRow): string => JSON.stringify([index, cells]);

export const startsWith = (rows: TableRow[], start: TableRow[]): boolean =>
  start.every((row, at) => rows[at] !== undefined && keyOf(rows[at]) === keyOf(row));

const withoutPlaceholders = (rows: TableRow[]): TableRow[] => rows.filter(({ cells }) => !cells.some(isPlaceholder));

/** Equal rows that have taken the place of others lie elsewhere in what scrolls. */
function goesOn(now: Reading, before: Reading): boolean {
  const topOf = ({ rows, scrolled }: Reading): number => (scrolled === undefined ? 0 : scrolled + (rows[0]?.y ?? 0));
  const isInPlace = before.rows.length === 0 || Math.abs(topOf(now) - topOf(before)) <= slack;
  return isInPlace && startsWith(now.rows, withoutPlaceholders(before.rows));
}

/** How many pixels of its rows lie beyond an edge of its view. */
function beyond({ rows, view, match, kind }: Reading, direction: 1 | -1): number {
  const [first, last = first] = [rows[0], rows.at(-1)];
  if (!first || !last) return 0;
  return direction === 1
    ? last.y + last.height - view.height
    : Math.max(-first.y, kind === 'page' ? view.y - match.box.y : 0);
}

const endsOf = ({ size, rows }: Reading): string => JSON.stringify([size, rows.map(keyOf)]);

function paneOf(reading: Reading): Pane {
  const { rows, view, at, kind, scrolled } = reading;
  return {
    ref: '',
    view,
    at,
    rows: rows.filter(({ isCut }) => !isCut).map((row) => ({ text: keyOf(row), y: row.y })),
    endsInPart:
      rows.at(-1)?.isCut === true || beyond({ ...reading }, 1) > Math.max(slack, (rows.at(-1)?.height ?? 0) / 2),
    // The places of rows that differ in height are often corrected later, and numbers need none.
    scrolled: rows[0]?.index === undefined ? scrolled : undefined,
    inPage: kind === 'page',
  };
}

export class Gatherer {
  readonly #table: Table;
  #deadline = 0;
  /** How long it waits at the end for more. That is shorter once a page has had none, and longer once one has. */
  #patienceMs = lateMs;
  #isLazy = false;
  /** It has been seen to make this many rows at once, and no more. */
  #provenRows = 0;

  constructor(table: Table) {
    this.#table = table;
  }

  gather(): Promise<Reading> {
    const table = this.#table;
    this.#deadline = performance.now() + limitMs;
    return table.waiter.until(table.task, table.options, async () => {
      const start = await table.read('ends');
      if (start.kind === 'sheet') return readSheet(table, start);
      const all = start.kind === 'seen' ? undefined : await this.#whole(start);
      if (!all && start.kind === 'counted')
        return new NotYet('its rows keep changing: pause the app, or filter them', 'changed_since');
      const result = all ?? (await this.#sweep());
      if (result.rows.length > 0 && !this.#isLazy) this.#patienceMs = 0;
      if (all && !this.#isLazy) this.#provenRows = Math.max(this.#provenRows, all.rows.length);
      return result;
    });
  }

  #assertMayScroll({ obstacle, size }: Reading): void {
    if (obstacle)
      throw this.#table.failure(
        'unseen',
        `it must be scrolled to show that it has no more rows, and ${obstacle} is in the way`,
      );
    if (size > mostRows || performance.now() > this.#deadline)
      throw this.#table.failure(
        'too_large',
        `its end did not come within ${mostRows} rows and ${limitMs / 60_000} minutes: filter it first`,
      );
  }

  /** Scrolls until its first or last row shows, and a little further. It stops early if that row is replaced. */
  async #reach(from: Reading, direction: 1 | -1): Promise<Reading> {
    const table = this.#table;
    // To go too far does no harm in a native list, but would take a page's table out of view.
    const traveller = new Traveller(table.waiter, from.kind === 'page' ? 150 : 40);
    if (from.kind === 'counted' && beyond(from, 1) <= 0 && beyond(from, -1) <= 0) return from;
    for (let now = from; ; ) {
      this.#assertMayScroll(now);
      const far = beyond(now, direction);
      const way = { by: 'wheel', at: now.at, far: { x: 0, y: direction * Math.max(far, 1) } } as const;
      if (!(await traveller.follow(way, now.epoch))) {
        if (
          now.kind !== 'page' ||
          now.view.y + now.view.height + far > now.match.box.y + now.match.box.height + slack ||
          far > table.waiter.computer.size.height
        )
          throw table.failure('unseen', 'the wheel does not bring its last row into view, so more may follow');
        return now;
      }
      now = await table.read('ends');
      if (far <= slack || endsOf(now) !== endsOf(from)) return now;
    }
  }

  #noteGrowth(waitedMs: number): void {
    this.#isLazy = true;
    this.#patienceMs = Math.max(this.#patienceMs, 1.5 * lateMs, 3 * waitedMs);
  }

  /** Its rows, if the tree has them all at once: they are the same at both its ends, and no more come. */
  async #whole(start: Reading): Promise<Reading | undefined> {
    const table = this.#table;
    let [ends, known] = [start, undefined as Reading | undefined];
    if (this.#provenRows > 0) {
      const [first, second] = [await table.read('all', unlessLoading), await table.read('all', unlessLoading)];
      const { length } = second.rows;
      if (length > 0 && length <= this.#provenRows && length === first.rows.length && goesOn(second, first))
        return second;
    }
    if (start.kind !== 'counted') {
      ends = await this.#reach(start, -1);
      if (!startsWith(ends.rows, withoutPlaceholders(start.rows).slice(0, 1))) return undefined;
      known = await table.read('all');
    }
    for (;;) {
      const before = ends;
      ends = await this.#reach(before, 1);
      const arrivedAt = performance.now();
      if (ends.size > before.size && goesOn(ends, { ...before, rows: before.rows.slice(0, 1) })) {
        this.#noteGrowth(0);
        continue;
      }
      known ??= await table.read('all');
      const now = await table.read('all');
      if (!goesOn(now, known)) return undefined;
      const isSettled = now.rows.length === known.rows.length && now.size === ends.size;
      const last = ends;
      const fits = now.kind === 'counted' && now.rows.length > 0 && beyond(now, 1) <= 0 && beyond(now, -1) <= 0;
      const leftMs = fits ? 0 : arrivedAt + (now.rows.length === 0 ? lateMs : this.#patienceMs) - performance.now();
      const hasChanged = (reading: Reading): boolean => endsOf(reading) !== endsOf(last);
      const later = now.isLoading
        ? await table.read(now.rows.some(({ cells }) => cells.some(isPlaceholder)) ? 'all' : 'ends', (reading) =>
            reading.size === last.size ? unlessLoading(reading) : undefined,
          )
        : await table.watch('ends', leftMs, (reading) => hasChanged(reading) || reading.isLoading === true);
      if (isSettled && !later && endsOf(before) === endsOf(last)) return now;
      known = now;
      ends = await table.read('ends');
      if (ends.size > last.size && last.rows.length > 0) this.#noteGrowth(performance.now() - arrivedAt);
      this.#assertMayScroll({ ...ends, obstacle: undefined });
    }
  }

  /** A row may be drawn before its data has come. */
  async #filled(): Promise<Reading> {
    const table = this.#table;
    const isFilled = ({ rows }: Reading): boolean => rows.length > 0 && !rows.some(isBlank);
    const first = await table.read('shown', unlessLoading);
    return isFilled(first)
      ? first
      : ((await table.watch('shown', lateMs, isFilled)) ?? table.read('shown', unlessLoading));
  }

  /** Pixels do not tell of columns that are scrolled away. Tk scrolls sideways only with Shift. */
  async #assertNoneAside({ at, left, headings, epoch }: Reading): Promise<void> {
    const table = this.#table;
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

  async #sweep(): Promise<Reading> {
    const table = this.#table;
    const rows: TableRow[] = [];
    let last = await this.#filled();
    const { headings } = last;
    this.#assertMayScroll(last);
    if (last.kind === 'seen') await this.#assertNoneAside(last);
    const result = await sweep(table.waiter, paneOf(last), {
      epoch: last.epoch,
      counts: true,
      limitMs: this.#deadline - performance.now(),
      lookAgain: async () => {
        const reading = await this.#filled();
        return { reading, panes: [paneOf(reading)], calm: reading.calm, count: 1 };
      },
      visit: ({ reading }, _pane, firstRow) => {
        last = reading;
        if (rows.length === 0 && reading.rows[0]?.isCut)
          throw table.failure('unsure', 'its first row cannot be read for sure');
        if (String(reading.headings) !== String(headings))
          throw table.failure('changed_since', 'its headings changed as it scrolled');
        for (const [at, row] of reading.rows.filter(({ isCut }) => !isCut).entries()) rows[firstRow + at] = row;
        this.#assertMayScroll({ ...reading, size: rows.length });
        return false;
      },
      awaitMore: () => sleep(this.#patienceMs, table.waiter.signal),
    });
    if (result === 'whole') return { ...last, rows, isSwept: true };
    throw table.failure(
      'unseen',
      result === 'alike'
        ? `after ${rows.length} rows, many are equal, and nothing tells how far it has scrolled: sort it, or show a column that differs`
        : `after ${rows.length} rows, scrolling did not lead on from the rows before. It may have changed, or may ignore the wheel`,
    );
  }
}
