// Turns a table's pages until the control for that is disabled or gone.
import { poll } from '../../base/poll.ts';
import { describeTarget, type Target } from '../../protocol/targets.ts';
import { aimAt } from '../aim.ts';
import { cannotTell, look, notOne, type Seen } from '../seen.ts';
import { countersBeside } from './counter.ts';
import { gather } from './gather.ts';
import { hasNewData, textOf } from './rows.ts';
import { lateMs, type Reading, type Table } from './table.ts';
import { judgeTurn, type Page } from './turn.ts';

const isPressable = ({ role }: { role: string }): boolean => role === 'button' || role === 'link';

export class Pager {
  readonly #table: Table;
  readonly #next: Target;
  readonly #name: string;
  #pages: Page[] = [];
  #wasPressable = false;

  constructor(table: Table, next: Target) {
    this.#table = table;
    this.#next = next;
    this.#name = describeTarget(next, table.waiter.placeOf);
  }

  async #lookForControl(): Promise<Seen> {
    const shown = await look(this.#table.waiter, this.#next);
    return shown.count > 0 ? shown : look(this.#table.waiter, this.#next, { anywhere: true, thorough: true });
  }

  /** A control that has never been there may be misspelt. A link is often disabled by leaving only its text. */
  #hasNext(): Promise<boolean> {
    const { waiter, options } = this.#table;
    return waiter.until(`find ${this.#name}, which turns the pages,`, options, async () => {
      const seen = await this.#lookForControl();
      const [match] = seen.matches;
      if (seen.count > 1 || (!match && this.#pages.length === 0)) return notOne(seen);
      if (!match) return seen.doubt ? cannotTell(seen.doubt) : false;
      const control = [match, ...match.holders].find(isPressable);
      this.#wasPressable ||= control !== undefined;
      return !match.disabled && !control?.disabled && (control !== undefined || !this.#wasPressable);
    });
  }

  /** A row that holds the control is no data. */
  async #gather(): Promise<Reading> {
    const page = await gather(this.#table);
    const [control] = page.rows.at(-1)?.isBanner ? (await this.#lookForControl()).matches : [];
    return control?.holders.some(({ ref }) => ref === page.match.ref)
      ? { ...page, rows: page.rows.slice(0, -1) }
      : page;
  }

  /** An app may disable the control while it loads, and may draw a page bit by bit. Gives the page as it ends up. */
  async #page(): Promise<Reading & Page> {
    const table = this.#table;
    const before = this.#pages.at(-1);
    for (const until = performance.now() + table.timeoutMs; ; ) {
      const page = await this.#gather();
      const [shown, hasNext] = [textOf(await table.read('all')), await this.#hasNext()];
      const isFull = hasNext && (!before || before.appends || page.rows.length === before.rows.length);
      const hasChanged = async (): Promise<boolean> =>
        textOf(await table.read('all')) !== shown || (!hasNext && (await this.#hasNext()));
      const isStale = !page.isSwept && !shown.startsWith(textOf(page));
      if (
        !isStale &&
        (isFull || !(await poll(hasChanged, { timeoutMs: lateMs, signal: table.waiter.signal, maxIntervalMs: 200 })))
      )
        return { ...page, hasNext, counters: await countersBeside(table, page, this.#next.window) };
      if (performance.now() > until + lateMs)
        throw table.failure('changed_since', `page ${this.#pages.length + 1} keeps changing`);
    }
  }

  /** Clicks once, and waits for other rows. Whether any came is judged afterwards. */
  async #turn(): Promise<void> {
    const table = this.#table;
    let before: Pick<Reading, 'rows'> = { rows: [] };
    await aimAt(table.waiter, this.#next, table.options, {
      verb: 'turn the page by',
      purpose: 'presses',
      plan: async ({ point }) => {
        before = await table.read('all');
        return [{ type: 'click', ...point }];
      },
    });
    await table.watch('all', table.timeoutMs, (now) => !now.isLoading && hasNewData(now, before));
  }

  /** Whether another page follows. A counter that has proven itself outweighs the control. */
  async #goesOn({ counter, hasNext }: Page): Promise<boolean> {
    const table = this.#table;
    if (counter?.of === undefined) return hasNext;
    if (counter.to >= counter.of) return false;
    if (hasNext || (await poll(() => this.#hasNext(), { timeoutMs: table.timeoutMs, signal: table.waiter.signal })))
      return true;
    throw table.failure('unseen', `${this.#name} is disabled or gone at ${counter.to} of ${counter.of}`);
  }

  async gather(): Promise<Reading> {
    const table = this.#table;
    const first = await this.#page();
    this.#pages = [first];
    const later = first.hasNext
      ? undefined
      : first.counters.find(({ from, to, of, isOfPages }) => from > 1 && to === of && (isOfPages ?? to > from));
    if (later) throw table.failure('unseen', `it began at ${later.from} of ${later.of}: go to its first page first`);
    for (let [page, clicks]: [Page, number] = [first, 1]; await this.#goesOn(page); clicks++) {
      table.assertWithinLimits(this.#pages.reduce((sum, { rows }) => sum + rows.length, 0));
      await this.#turn();
      const verdict = judgeTurn(this.#pages, await this.#page());
      if (verdict === 'end') break;
      if ('code' in verdict)
        throw table.failure(verdict.code, `after page ${clicks} and a click on ${this.#name}, ${verdict.message}`);
      page = verdict;
      this.#pages.splice(page.appends ? -1 : this.#pages.length, 1, page);
    }
    return { ...first, rows: this.#pages.flatMap(({ rows }) => rows) };
  }
}
