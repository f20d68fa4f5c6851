// Runs a flow's steps once for each row that is due, with the ledger written on both sides of each.
import type { RowResult } from '../results.ts';
import type { FlowRun } from '../run.ts';
import type { Variables } from '../variables.ts';
import type { DataRun } from './batch.ts';
import { Clerk, maxFailuresInARow, type RowAttempt } from './clerk.ts';
import type { RowReports } from './row-reports.ts';
import type { Row } from './rows.ts';
import { FileStore } from './store.ts';

export type RowProgress = { result: RowResult; done: number; due: number; elapsedMs: number };

/** Enters rows in another way than by the flow's steps alone. It may change the flow between two rows. */
export type RowWorker = {
  /** If it throws, this row and the later ones are left as they are. */
  assertReady(): void;
  /** Gives whether the row has passed. If not, the run has its failure. */
  enter(attempt: RowAttempt): Promise<boolean>;
};

type EntryOptions = { keepGoing?: boolean; worker?: RowWorker; onRow?: (progress: RowProgress) => void };

export class DataEntry {
  readonly reports: RowReports;
  readonly #batch: DataRun;
  readonly #clerk: Clerk;
  readonly #options: EntryOptions;

  constructor(batch: DataRun, reports: RowReports, options: EntryOptions = {}) {
    this.reports = reports;
    this.#batch = batch;
    this.#options = options;
    this.#clerk = new Clerk(new FileStore(batch.ledger), async (outcomes) => {
      await batch.record(outcomes);
      await reports.add(outcomes.map(([row]) => batch.resultOf(row)));
    });
  }

  /** Takes the place of a flow's usual course, from `files` to the end of `after`. */
  async perform(run: FlowRun): Promise<void> {
    const [batch, clerk] = [this.#batch, this.#clerk];
    // As in a shard that got no row. `after` would then look for what no row has read.
    if (batch.rows.every((row) => batch.resultOf(row).status === 'skipped')) return;
    const isResumed = batch.ledger.rows.values().some(({ type }) => type !== 'skipped');
    if (!(await clerk.prepare(run, { isResumed }))) return;
    if (await clerk.runBefore(run)) await run.attempt(['steps'], () => this.#enterRows(run));
    await clerk.rest(run);
    await clerk.runAfter(run);
  }

  /** Stops at the first row that fails, unless it is to keep going. */
  async #enterRows(run: FlowRun): Promise<void> {
    const [batch, clerk] = [this.#batch, this.#clerk];
    const { worker, keepGoing, onRow } = this.#options;
    const { variables, desktop } = run.context;
    const due = batch.rows.filter((row) => batch.isDue(row));
    const started = performance.now();
    await clerk.noteFiles(run, run.flow.after);
    let failuresInARow = 0;
    let latest: { row: Row; variables: Variables } | undefined;
    for (const [index, row] of due.entries()) {
      desktop.waiter.signal.throwIfAborted();
      worker?.assertReady();
      const values = new Map([...batch.sheet.columns].map(([name, at]) => [name, row.cells[at] ?? '']));
      const own = new Map([...variables, ...values]);
      const attempt = { run, row, values, variables: own };
      const passed = await clerk.enter(attempt, `row ${row.id}: `, worker?.enter.bind(worker));
      onRow?.({
        result: batch.resultOf(row),
        done: index + 1,
        due: due.length,
        elapsedMs: performance.now() - started,
      });
      if (passed) latest = attempt;
      else if (!keepGoing || !(await clerk.recover(run, own))) break;
      failuresInARow = passed ? 0 : failuresInARow + 1;
      if (failuresInARow < maxFailuresInARow || index === due.length - 1) continue;
      const message = `${failuresInARow} consecutive rows have failed, so the remaining rows were not entered. Fix the cause, then go on with --resume.`;
      (run.result.warnings ??= []).push(message);
      break;
    }
    const entered = new Set(clerk.unsaved.map(({ row }) => row));
    const last = batch.rows.findLast((row) => entered.has(row) || batch.resultOf(row).status === 'done');
    for (const { name, value, isSummary } of (last && batch.resultOf(last).read) ?? []) {
      const whole = latest?.row === last ? latest?.variables.get(name) : undefined;
      if (whole !== undefined || !isSummary) variables.set(name, whole ?? value);
    }
  }
}
