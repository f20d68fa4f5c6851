// Enters one row at a time into an open app, and tells when each is saved. Rows of a data file and calls both go by it.
import { DeskhandError } from '../../base/errors.ts';
import type { Step } from '../parse.ts';
import { restMs } from '../rest.ts';
import { type Failure, lastReadings, statusOf } from '../results.ts';
import type { FlowRun } from '../run.ts';
import { canStore } from '../step-kinds.ts';
import { globsOfFiles } from '../transfer.ts';
import { stepsIn } from '../tree.ts';
import { outputNames, outputsOf } from '../values.ts';
import type { Variables } from '../variables.ts';
import { Commitment } from './commitment.ts';
import type { RowOutcome } from './ledger.ts';
import { maySubmit, recover } from './recovery.ts';
import type { Row } from './rows.ts';
import type { FileStore } from './store.ts';

/** A row whose steps have passed, and that is not yet known to be saved. It waits for `after`, or only for some time. */
type Unsaved = { row: Row; outcome: RowOutcome; endedAt: number; awaitsAfter: boolean };

/** After one of these, what the app had not saved may be gone. */
const losesWork = new Set(['app_crashed', 'not_responding', 'desktop_lost', 'still_busy']);

/** Whether the app and the desktop are fit to go on. */
export const isRowsOwn = (failure: Failure): boolean =>
  ['failed', 'blocked'].includes(statusOf(failure)) && !losesWork.has(failure.code);

/** Indented lines are details, which the report has. Another line adds a cause, such as a dialog that came up. */
const inOneLine = (message: string): string =>
  message
    .split('\n')
    .filter((line) => /^\S/.test(line))
    .slice(0, 2)
    .join(' ');

export const maxFailuresInARow = 5;

/** One row on its way into the app. `values` are its cells, and `variables` all that its steps know. */
export type RowAttempt = {
  run: FlowRun;
  row: Row;
  values: Map<string, string>;
  variables: Variables;
  commitment: Commitment;
};

/** Does a row's steps, and gives whether it has passed. If not, the run has its failure. */
type Entering = (attempt: RowAttempt) => Promise<boolean>;

const byItsSteps: Entering = ({ run, variables, commitment }) =>
  commitment.follow((watching) => run.run(run.flow.steps, { variables, ...watching }));

/** It must resolve only once the outcomes are on the disk. */
type Recording = (outcomes: [Row, RowOutcome][]) => Promise<void>;

export class Clerk {
  readonly #store: FileStore;
  readonly #write: Recording;
  #unsaved: Unsaved[] = [];
  /** The row that began last, if it has passed. */
  #last: Row | undefined;
  /** A row that has failed before it committed, and whose values may still stand in a form. */
  #leftOver: [Row, RowOutcome] | undefined;
  /** The row before has failed with no word from the app, which may still come. */
  #mayAnswerLate = false;

  constructor(store: FileStore, record: Recording) {
    this.#store = store;
    this.#write = record;
  }

  /** The rows that have passed, and are not yet known to be saved. */
  get unsaved(): Pick<Unsaved, 'row' | 'awaitsAfter'>[] {
    return this.#unsaved;
  }

  /** With `isResumed`, the flow's `files` may hold earlier rows, as a spreadsheet does, and are not copied over. */
  async prepare(run: FlowRun, { isResumed = false, areCopiesLatest = false }): Promise<boolean> {
    const { desktop } = run.context;
    const { files, keep } = run.flow;
    return (
      (await run.attempt(['files'], () => this.#store.findMissing(desktop, areCopiesLatest))) &&
      (await run.prepare({ replace: !isResumed, leavesOut: (path) => this.#store.wasRemoved(path) })) &&
      run.attempt(['keep'], async () =>
        this.#store.watch(desktop, await globsOfFiles(files), keep, () => run.fleetingStamps()),
      )
    );
  }

  /** A command in `before` may make a blank book. The stored one takes its place, until an app may have opened that. */
  async runBefore(run: FlowRun): Promise<boolean> {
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
          `A run step in before has truncated ~/${cut}, which holds the rows entered so far. The file has been restored. Move that step ahead of the first open.`,
        );
    };
    const hasPassed = await run.run(run.flow.before, { beforeStep: guard });
    return (await run.attempt(['before'], guard)) && hasPassed;
  }

  /** Call it between `before` and the first row. */
  async noteFiles({ context: { desktop } }: FlowRun, afters: Step[]): Promise<void> {
    await this.#store.save(desktop);
    if (stepsIn(afters).some(canStore)) await this.#store.readBooks(desktop);
  }

  /** Gives whether the row has passed. `label` goes before the titles of what stays of it in the run's result. */
  async enter(given: Omit<RowAttempt, 'commitment'>, label = '', entering = byItsSteps): Promise<boolean> {
    const { run, row, values, variables } = given;
    const { evidence, context, flow } = run;
    const { steps, failures } = run.result;
    const [kept, earlier, started] = [steps.length, failures.length, performance.now()];
    const commitment = new Commitment(flow.steps, context, (untouched) =>
      this.#record([[row, { type: 'started', untouched }]]),
    );
    this.#last = undefined;
    evidence.begin(flow.steps, [...values.values()]);
    const passed = await entering({ ...given, commitment });
    // Only the steps of the row that failed stay in the report, and each verdict of a judge.
    const own = passed ? steps.splice(kept) : steps.slice(kept);
    if (passed) steps.push(...own.flatMap((each) => (each.judged ? { ...each, title: label + each.title } : [])));
    const failure = passed ? undefined : failures.at(-1);
    for (const each of failures.slice(earlier)) each.title = label + each.title;
    const outcome = {
      durationMs: Math.round(performance.now() - started),
      read: lastReadings(own),
      outputs: passed ? outputsOf(outputNames(flow, 'of a row'), variables) : undefined,
      healed: own.some(({ healed }) => healed) || undefined,
    };
    if (!passed) {
      const error = failure && { code: failure.code, message: inOneLine(failure.message) };
      const failed: RowOutcome = { ...outcome, type: 'failed', error, untouched: await commitment.isUntouched(own) };
      await this.#record([[row, failed]]);
      if (failed.untouched && commitment.isMarked) this.#leftOver = [row, failed];
      await run.footage.album?.develop();
      return false;
    }
    const endedAt = performance.now();
    this.#last = row;
    await run.footage.album?.forget(own);
    const { hasChanged, gained } = await this.#store.save(context.desktop, [...values.values()]);
    // A write may be the late one of an earlier row, and a short value could stand in a file by chance.
    const isOwn = (value: string): boolean =>
      value.length >= 4 && !this.#unsaved.some((each) => each.row.cells.some((cell) => cell.includes(value)));
    const hasGained = gained.some(isOwn);
    const isWritten = hasGained || (hasChanged && this.#unsaved.length === 0);
    const awaitsAfter = stepsIn(flow.after).some(canStore) && !evidence.isStored && !hasGained;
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

  /** After a row that has failed. Gives whether the app is ready for another. */
  async recover(run: FlowRun, variables: Variables): Promise<boolean> {
    const { cause } = run.failures;
    if (!cause || !isRowsOwn(cause)) return false;
    await this.rest(run);
    this.#mayAnswerLate = !this.#leftOver && !run.evidence.isLastInputProven && !(await run.evidence.asksSomething());
    const { hasPassed, hasKeptWork } = await recover(run, variables, (step) => this.#guardLeftOver(run, step));
    if (!hasKeptWork) this.#unsaved = [];
    if (!hasPassed) return false;
    this.#leftOver = undefined;
    run.failures.goOn();
    return true;
  }

  /** Gives the app time to save the rows that wait for no more than that. */
  async rest(run: FlowRun): Promise<void> {
    await run.rest();
    await run.attempt(['keep'], async () => {
      // A dialog that the last row has left open may be asking whether to store it.
      const mayAsk = this.#unsaved.length > 0 && !run.evidence.isLastInputProven && this.#last;
      const asked = mayAsk && (await run.evidence.asksSomething()) ? this.#last : undefined;
      await this.#finishUnsaved(run, ({ row, awaitsAfter }) => !awaitsAfter && row !== asked);
    });
  }

  async runAfter(run: FlowRun): Promise<void> {
    const { after } = run.flow;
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

  async #guardLeftOver(run: FlowRun, step: Step): Promise<void> {
    if (!this.#leftOver || !(await maySubmit(step, run))) return;
    const [row, outcome] = this.#leftOver;
    await this.#record([[row, { ...outcome, untouched: false }]]);
    this.#leftOver = undefined;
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
    if (outcomes.length > 0) await this.#write(outcomes);
  }
}
