// Runs a flow's steps once for each row that is due, with the ledger written on both sides of each.
import { DeskhandError } from '../../base/errors.ts';
import type { Flow, Step } from '../parse.ts';
import { restMs } from '../rest.ts';
import { type Failure, lastReadings, type RowResult, statusOf } from '../results.ts';
import type { FlowRun } from '../run.ts';
import { canStore } from '../step-kinds.ts';
import { globsOfFiles } from '../transfer.ts';
import { stepsIn } from '../tree.ts';
import { outputNames, outputsOf } from '../values.ts';
import type { Variables } from '../variables.ts';
import type { DataRun, RowOutcome } from './batch.ts';
import { Commitment } from './commitment.ts';
import { maySubmit, recover } from './recovery.ts';
import type { RowReports } from './row-reports.ts';
import type { Row } from './rows.ts';
import { FileStore } from './store.ts';

export type RowProgress = { result: RowResult; done: number; due: number; elapsedMs: number };

/** A row whose steps have passed, and that is not yet known to be saved. It waits for `after`, or only for some time. */
type Unsaved = { row: Row; outcome: RowOutcome; endedAt: number; awaitsAfter: boolean };

/** After one of these, what the app had not saved may be gone. */
const losesWork = new Set(['app_crashed', 'not_responding', 'desktop_lost', 'still_busy']);

/** Whether the app and the desktop are fit to go on. */
export const isRowsOwn = (failure: Failure): boolean =>
  ['failed', 'blocked'].includes(statusOf(failure)) && !losesWork.has(failure.code);

const maxFailuresInARow = 5;

/** One row on its way into the app. `values` are its cells, and `variables` all that its steps know. */
export type RowAttempt = {
  run: FlowRun;
  row: Row;
  values: Map<string, string>;
  variables: Variables;
  commitment: Commitment;
};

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
  readonly #flow: Flow;
  readonly #batch: DataRun;
  readonly #store: FileStore;
  readonly #options: EntryOptions;
  readonly #afterMaySave: boolean;
  #unsaved: Unsaved[] = [];
  /** The row that passed last in this run, with its variables. It `isLast` until another begins. */
  #latest: { row: Row; variables: Variables; isLast: boolean } | undefined;

  /** A row that has failed before it committed, and whose values may still stand in a form. */
  #leftOver: [Row, RowOutcome] | undefined;
  /** The row before has failed with no word from the app, which may still come. */
  #mayAnswerLate = false;

  constructor(flow: Flow, batch: DataRun, reports: RowReports, options: EntryOptions = {}) {
    this.reports = reports;
    this.#flow = flow;
    this.#batch = batch;
    this.#store = new FileStore(batch.ledger);
    this.#options = options;
    this.#afterMaySave = stepsIn(flow.after).some(canStore);
  }

  /** Takes the place of a flow's usual course, from `files` to the end of `after`. */
  async perform(run: FlowRun): Promise<void> {
    const { after } = this.#flow;
    // As in a shard that got no row. `after` would then look for what no row has read.
    if (this.#batch.rows.every((row) => this.#batch.resultOf(row).status === 'skipped')) return;
    if (!(await this.#prepare(run))) return;
    const isReady = await this.#runBefore(run);
    if (isReady) await run.attempt(['steps'], () => this.#enterRows(run));
    await this.#rest(run);
    if (after.length === 0 || run.isInterrupted) return;
    run.evidence.begin(after, []);
    const hasPassed =
      (await run.run(after, { beforeStep: (step) => this.#guardLeftOver(run, step) })) && (await run.rest());
    await run.attempt(['keep'], async () => {
      const hasWritten = (await this.#store.save(run.context.desktop)).hasChanged && !run.failures.cause;
      // While a dialog asks something, the keys that save may have gone to it, or it asks whether to save.
      const hasSaved = hasPassed && (hasWritten || run.evidence.isVerified || !(await run.evidence.asksSomething()));
      if (hasSaved) await this.#finishUnsaved(run, () => true, run.evidence.isVerified);
    });
  }

  /** Gives the app time to save the rows that wait for no more than that. */
  async #rest(run: FlowRun): Promise<void> {
    await run.rest();
    await run.attempt(['keep'], async () => {
      // A dialog that the last row has left open may be asking whether to store it.
      const mayAsk = this.#unsaved.length > 0 && !run.evidence.isLastInputProven && this.#latest?.isLast;
      const asked = mayAsk && (await run.evidence.asksSomething()) ? this.#latest?.row : undefined;
      await this.#finishUnsaved(run, ({ row, awaitsAfter }) => !awaitsAfter && row !== asked);
    });
  }

  async #guardLeftOver(run: FlowRun, step: Step): Promise<void> {
    if (!this.#leftOver || !(await maySubmit(step, this.#flow, run))) return;
    const [row, outcome] = this.#leftOver;
    await this.#record([[row, { ...outcome, untouched: false }]]);
    this.#leftOver = undefined;
  }

  async #prepare(run: FlowRun): Promise<boolean> {
    const { desktop } = run.context;
    const { files, keep } = this.#flow;
    // The flow's `files` may then hold earlier rows, as a spreadsheet does, and must not be copied over.
    const isResumed = this.#batch.ledger.rows.values().some(({ type }) => type !== 'skipped');
    return (
      (await run.attempt(['files'], () => this.#store.findMissing(desktop))) &&
      (await run.prepare({ replace: !isResumed, leavesOut: (path) => this.#store.wasRemoved(path) })) &&
      run.attempt(['keep'], async () =>
        this.#store.watch(desktop, await globsOfFiles(files), keep, () => run.fleetingStamps()),
      )
    );
  }

  /** A command in `before` may make a blank book. The stored one takes its place, until an app may have opened that. */
  async #runBefore(run: FlowRun): Promise<boolean> {
    const { desktop } = run.context;
    let [isInUse, hasRunCommand] = [false, true];
    const guard = async (step?: Step): Promise<void> => {
      const wasCommand = hasRunCommand;
      hasRunCommand = step?.kind === 'run';
      const cut = wasCommand && isInUse ? await this.#store.findCutShort(desktop) : undefined;
      if (wasCommand && (!isInUse || cut)) await this.#store.restore(desktop);
      isInUse ||= step !== undefined && step.kind !== 'run' && canStore(step);
      if (cut)
        throw new DeskhandError(
          'book_reset',
          `A run step in before has cut ~/${cut} short, which holds the rows entered so far. It is put back. Move that step ahead of the first open.`,
        );
    };
    const hasPassed = await run.run(this.#flow.before, { beforeStep: guard });
    return (await run.attempt(['before'], guard)) && hasPassed;
  }

  /** Stops at the first row that fails, unless it is to keep going. */
  async #enterRows(run: FlowRun): Promise<void> {
    const { variables, desktop } = run.context;
    const due = this.#batch.rows.filter((row) => this.#batch.isDue(row));
    const started = performance.now();
    await this.#store.save(desktop);
    if (this.#afterMaySave) await this.#store.readBooks(desktop);
    let failuresInARow = 0;
    for (const [index, row] of due.entries()) {
      desktop.waiter.signal.throwIfAborted();
      this.#options.worker?.assertReady();
      const own = new Map([...variables, ...this.#valuesOf(row)]);
      if (this.#latest) this.#latest.isLast = false;
      const passed = await this.#enterRow(run, row, own);
      const result = this.#batch.resultOf(row);
      this.#options.onRow?.({ result, done: index + 1, due: due.length, elapsedMs: performance.now() - started });
      if (passed) this.#latest = { row, variables: own, isLast: true };
      else if (!(await this.#recover(run, own))) break;
      failuresInARow = passed ? 0 : failuresInARow + 1;
      if (failuresInARow < maxFailuresInARow || index === due.length - 1) continue;
      const message = `${failuresInARow} rows in a row have failed, so the others were left. Mend the cause, then go on with --resume.`;
      (run.result.warnings ??= []).push(message);
      break;
    }
    const entered = new Set(this.#unsaved.map(({ row }) => row));
    const last = this.#batch.rows.findLast((row) => entered.has(row) || this.#batch.resultOf(row).status === 'done');
    for (const { name, value, isSummary } of (last && this.#batch.resultOf(last).read) ?? []) {
      const whole = this.#latest?.row === last ? this.#latest?.variables.get(name) : undefined;
      if (whole !== undefined || !isSummary) variables.set(name, whole ?? value);
    }
  }

  #valuesOf({ cells }: Row): Map<string, string> {
    return new Map([...this.#batch.sheet.columns].map(([name, at]) => [name, cells[at] ?? '']));
  }

  /** Gives whether the app is ready for another row. */
  async #recover(run: FlowRun, variables: Variables): Promise<boolean> {
    const { cause } = run.failures;
    if (!this.#options.keepGoing || !cause || !isRowsOwn(cause)) return false;
    await this.#rest(run);
    this.#mayAnswerLate = !this.#leftOver && !run.evidence.isLastInputProven && !(await run.evidence.asksSomething());
    const { hasPassed, hasKeptWork } = await recover(this.#flow, run, variables, (step) =>
      this.#guardLeftOver(run, step),
    );
    if (!hasKeptWork) this.#unsaved = [];
    if (!hasPassed) return false;
    this.#leftOver = undefined;
    run.failures.goOn();
    return true;
  }

  async #enterRow(run: FlowRun, row: Row, variables: Variables): Promise<boolean> {
    const { evidence, context } = run;
    const { steps, failures } = run.result;
    const values = this.#valuesOf(row);
    const [kept, earlier, started] = [steps.length, failures.length, performance.now()];
    const commitment = new Commitment(this.#flow.steps, context, (untouched) =>
      this.#record([[row, { type: 'started', untouched }]]),
    );
    evidence.begin(this.#flow.steps, [...values.values()]);
    const passed = await (this.#options.worker?.enter({ run, row, values, variables, commitment }) ??
      commitment.follow((watching) => run.run(this.#flow.steps, { variables, ...watching })));
    // Only the steps of the row that failed stay in the report, and each verdict of a judge.
    const own = passed ? steps.splice(kept) : steps.slice(kept);
    if (passed)
      steps.push(...own.flatMap((each) => (each.judged ? { ...each, title: `row ${row.id}: ${each.title}` } : [])));
    const failure = passed ? undefined : failures.at(-1);
    for (const each of failures.slice(earlier)) each.title = `row ${row.id}: ${each.title}`;
    const outcome = {
      durationMs: Math.round(performance.now() - started),
      read: lastReadings(own),
      outputs: passed ? outputsOf(outputNames(this.#flow, 'of a row'), variables) : undefined,
      healed: own.some(({ healed }) => healed) || undefined,
    };
    if (!passed) {
      const error = failure && { code: failure.code, message: failure.message.split('\n', 2).join('') };
      const failed: RowOutcome = { ...outcome, type: 'failed', error, untouched: await commitment.isUntouched(own) };
      await this.#record([[row, failed]]);
      if (failed.untouched && commitment.isMarked) this.#leftOver = [row, failed];
      await run.footage.album?.develop();
      return false;
    }
    const endedAt = performance.now();
    await run.footage.album?.forget(own);
    const { hasChanged, gained } = await this.#store.save(context.desktop, [...values.values()]);
    // A write may be the late one of an earlier row, and a short value could stand in a file by chance.
    const isOwn = (value: string): boolean =>
      value.length >= 4 && !this.#unsaved.some((each) => each.row.cells.some((cell) => cell.includes(value)));
    const hasGained = gained.some(isOwn);
    const isWritten = hasGained || (hasChanged && this.#unsaved.length === 0);
    const awaitsAfter = this.#afterMaySave && !evidence.isStored && !hasGained;
    const isShown = evidence.isLastInputProven && (isWritten || !this.#store.watchesAny);
    const mayBeOthers = this.#mayAnswerLate && evidence.isVerified && !evidence.namesOwnValue && !hasGained;
    this.#mayAnswerLate = false;
    const isSaved = !mayBeOthers && (evidence.isStored || (isShown && !awaitsAfter));
    const entry: RowOutcome = {
      ...outcome,
      type: isSaved ? 'done' : 'entered',
      verified: evidence.isVerified && !mayBeOthers,
    };
    // The app has since had as long to save these as it gets at the end of a flow.
    const rested = this.#takeUnsaved((each) => !each.awaitsAfter && endedAt - each.endedAt >= restMs);
    await this.#record([...rested, [row, entry]]);
    if (!isSaved && !mayBeOthers) this.#unsaved.push({ row, outcome: entry, endedAt, awaitsAfter });
    return true;
  }

  /** Stores the files, and then has these rows done. `isVerified` is whether a later check saw new evidence for them. */
  async #finishUnsaved(run: FlowRun, isDue: (each: Unsaved) => boolean, isVerified = false): Promise<void> {
    const { failures } = run.result;
    if (failures.some(({ code }) => code === 'desktop_lost')) return;
    await this.#store.save(run.context.desktop);
    if (failures.some(({ code }) => losesWork.has(code))) return;
    const done = this.#takeUnsaved(isDue);
    await this.#record(done.map(([row, entry]) => [row, { ...entry, verified: entry.verified || isVerified }]));
  }

  #takeUnsaved(isDue: (each: Unsaved) => boolean): [Row, RowOutcome][] {
    const { due = [], later = [] } = Object.groupBy(this.#unsaved, (each) => (isDue(each) ? 'due' : 'later'));
    this.#unsaved = later;
    return due.map(({ row, outcome }) => [row, { ...outcome, type: 'done' }]);
  }

  async #record(outcomes: [Row, RowOutcome][]): Promise<void> {
    if (outcomes.length === 0) return;
    await this.#batch.record(outcomes);
    await this.reports.add(outcomes.map(([row]) => this.#batch.resultOf(row)));
  }
}
