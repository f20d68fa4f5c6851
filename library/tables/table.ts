// Keeps hold of one table while it is read, scrolled and paged.
import { DeskhandError } from '../../base/errors.ts';
import { poll } from '../../base/poll.ts';
import { mostRows, type TablePart, type TableView } from '../../protocol/tables.ts';
import { describeTarget, type Target } from '../../protocol/targets.ts';
import { aimAt } from '../aim.ts';
import { cannotTell, look, type Match } from '../seen.ts';
import { NotYet, type TimeoutOption, type Waiter } from '../waiter.ts';

/** `isSwept`: its rows were put together from many views. */
export type Reading = TableView & { match: Match; epoch: number; calm: boolean; isSwept?: boolean };

/** How long rows get to come late, where nothing says that any are on their way. */
export const lateMs = 2000;

const limitMs = 60 * 60_000;

export class Table {
  readonly waiter: Waiter;
  readonly options: TimeoutOption;
  /** It completes "Could not …". */
  readonly task: string;
  readonly #target: Target;
  /** Scrolling changes which tables are in view, and so what a target finds. */
  #held: Target | undefined;
  /** A page of this many rows had them all in the tree, and none came late. */
  provenRows = 0;
  readonly #deadline = performance.now() + limitMs;
  #patienceMs = lateMs;

  constructor(waiter: Waiter, target: Target, options: TimeoutOption) {
    this.waiter = waiter;
    this.options = options;
    this.task = `extract ${describeTarget(target, waiter.placeOf)}`;
    this.#target = target;
  }

  get timeoutMs(): number {
    return this.options.timeout ?? this.waiter.timeoutMs;
  }

  failure(code: string, why: string): DeskhandError {
    return new DeskhandError(code, `Could not ${this.task}: ${why}.`);
  }

  get leftMs(): number {
    return this.#deadline - performance.now();
  }

  assertWithinLimits(rows: number): void {
    if (rows > mostRows || this.leftMs < 0)
      throw this.failure(
        'too_large',
        `its end did not come within ${mostRows} rows and ${limitMs / 60_000} minutes: filter it first`,
      );
  }

  assertMayScroll({ obstacle }: Reading): void {
    if (obstacle)
      throw this.failure('unseen', `only scrolling shows whether it has more rows, and ${obstacle} is in the way`);
  }

  /** How long to wait at its end for more. That is no time once a page has had none, and longer once one has. */
  patienceMs({ rows }: Reading): number {
    return rows.length === 0 ? lateMs : this.#patienceMs;
  }

  noteLateRows(afterMs: number): void {
    this.#patienceMs = Math.max(this.#patienceMs, 1.5 * lateMs, Math.min(3 * afterMs, this.timeoutMs));
    this.provenRows = 0;
  }

  notePage({ rows, isSwept }: Reading): void {
    if (rows.length === 0 || this.#patienceMs > lateMs) return;
    this.#patienceMs = 0;
    if (!isSwept) this.provenRows = Math.max(this.provenRows, rows.length);
  }

  async #find(rows: TablePart): Promise<Pick<Reading, 'match' | 'epoch' | 'calm'>> {
    const { waiter } = this;
    let target = this.#target;
    if (this.#held) {
      const {
        matches: [match],
        epoch,
        calm,
      } = await look(waiter, this.#held, { rows });
      if (match) return { match, epoch, calm };
      if ((await look(waiter, this.#held, { offscreen: true })).way) target = this.#held;
    }
    const { match, epoch } = await aimAt(waiter, target, this.options, {
      verb: 'extract',
      purpose: 'reads',
      look: { rows },
    });
    this.#held = match.ref ? { ref: match.ref, window: target.window } : undefined;
    return { match, epoch, calm: false };
  }

  /** Waits while it cannot be read, or `fault` finds something wrong with it. */
  read(part: TablePart, fault?: (reading: Reading) => NotYet | undefined): Promise<Reading> {
    return this.waiter.until(this.task, this.options, async () => {
      const found = await this.#find(part);
      const { table = { code: 'wrong_kind', message: 'it is not a table' } } = found.match;
      if (!('code' in table)) return fault?.({ ...table, ...found }) ?? { ...table, ...found };
      if (table.code === 'wrong_kind' || table.code === 'too_large') throw this.failure(table.code, table.message);
      return cannotTell(table);
    });
  }

  /** The first reading that is as wanted, if one comes in time. */
  watch(part: TablePart, timeoutMs: number, isWanted: (reading: Reading) => boolean): Promise<Reading | undefined> {
    const attempt = async (): Promise<Reading | undefined> => {
      const reading = await this.read(part);
      return isWanted(reading) ? reading : undefined;
    };
    return poll(attempt, { timeoutMs, signal: this.waiter.signal, maxIntervalMs: 200 });
  }
}

export const unlessLoading = ({ isLoading }: Reading): NotYet | undefined =>
  isLoading ? new NotYet('it is still loading rows: raise the timeout', 'unseen') : undefined;
