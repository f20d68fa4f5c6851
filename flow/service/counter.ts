// Keeps an app open between calls: runs `before`, enters each call as a row, and opens the app anew when it must.
import { join } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import { Desktop } from '../../library/desktop.ts';
import type { Computer } from '../../protocol/computer.ts';
import { newRunId, runsFolder } from '../../trace/trace.ts';
import type { Settings } from '../context.ts';
import { Clerk, maxFailuresInARow } from '../data/clerk.ts';
import type { RowOutcome } from '../data/ledger.ts';
import { hasRecover, isKey } from '../data/recovery.ts';
import { DialogGuards } from '../dialogs.ts';
import type { Flow, Step } from '../parse.ts';
import { describeFailure } from '../report/words.ts';
import { writeReports } from '../report/write.ts';
import { overallStatus } from '../results.ts';
import { FlowRun } from '../run.ts';
import { kindOf } from '../step-kinds.ts';
import { namesSet, stepsIn } from '../tree.ts';
import { outputsOf } from '../values.ts';
import type { Variables } from '../variables.ts';
import type { AppFiles } from './app-files.ts';
import type { Values } from './call.ts';
import type { Offer, SetUp } from './catalogue.ts';
import type { CallRecord } from './record.ts';

/** The desktop as a service needs it. */
export type Workplace = {
  computer: Computer;
  /** Ends every app. `fresh` also makes a new home, unless the desktop's is a kept one. */
  restart(home: 'fresh' | 'as it is'): Promise<void>;
  /** Refuses the input of other clients meanwhile. */
  alone<Result>(work: () => Promise<Result>): Promise<Result>;
};

export type CounterOptions = Settings & {
  vars?: Values;
  stepTimeoutMs?: number;
  /** Globs for the files that end with the desktop. */
  fleeting: string[];
  tell(message: string): void;
};

/** An app that `before` has opened. */
type Sitting = {
  setUp: SetUp;
  desktop: Desktop;
  clerk: Clerk;
  dialogGuards: DialogGuards;
  /** What `before` has read, and the apps that it has left open. */
  read: Variables;
  apps: string[];
  failuresInARow: number;
  /** The flow whose `after` is still to run, with what that may use. */
  last?: { flow: Flow; variables: Variables };
};

const callsFolder = join(runsFolder, 'calls');
const never = new AbortController().signal;

const appsOn = async (desktop: Desktop): Promise<string[]> => (await desktop.windows()).map(({ app }) => app);

/** Any other input could sign out, or close the document. */
function onlySaves(step: Step): boolean {
  if (kindOf(step).effect !== 'input' || isKey(step, /^(ctrl|control)\+s$/i)) return true;
  const { name, text, path } = step.args as { name?: string; text?: string; path?: string[] };
  return ['click', 'menu'].includes(step.kind) && /^save$/i.test(name ?? text ?? path?.at(-1) ?? '');
}

export class Counter {
  readonly #place: Workplace;
  readonly #files: AppFiles;
  readonly #options: CounterOptions;
  #sitting: Sitting | undefined;
  #isUsed = false;
  /** The desktop on which the store last saw the app open. */
  #watched: Pick<Sitting, 'desktop' | 'setUp'> | undefined;
  /** A flow with no `keep` has been called, so the app may have stored it anywhere in the home. */
  #holdsUnkept = false;
  #note: ((outcome: RowOutcome) => Promise<void>) | undefined;

  constructor(place: Workplace, files: AppFiles, options: CounterOptions) {
    this.#place = place;
    this.#files = files;
    this.#options = options;
  }

  get isOpen(): boolean {
    return this.#sitting !== undefined;
  }

  /**
   * Opens the app if need be, and then does `work`. It rejects if the app cannot be opened.
   * The signal ends a wait for a person or for another server, and nothing that has begun.
   */
  async withApp(setUp: SetUp, signal: AbortSignal, work?: () => Promise<void>): Promise<void> {
    if (this.#sitting && this.#sitting.setUp !== setUp) await this.close(signal);
    await this.#inTurn(setUp, signal, async () => {
      if (!(await this.#isUsable())) await this.#open(setUp);
      await work?.();
    });
  }

  /** Call it within `withApp`. The record then has the call's end. */
  async enter({ flow }: Offer, given: Values, record: CallRecord): Promise<void> {
    const sitting = this.#sitting;
    if (!sitting) throw new Error('No app is open.');
    const { clerk, setUp } = sitting;
    this.#holdsUnkept ||= setUp.flow.keep.length === 0;
    const out = join(callsFolder, record.id);
    const values = new Map(Object.entries(given));
    const run = this.#runOf(flow, sitting, out, values);
    const { variables } = run.context;
    this.#note = (outcome) => {
      const outputs = outcome.type === 'done' ? outputsOf(flow.outputs, variables) : undefined;
      const failure = outcome.error && run.result.failures[0];
      const step = failure && `${failure.title} (${failure.file}:${failure.line})`;
      return record.note({ ...outcome, outputs, read: undefined, step });
    };
    this.#sitting = undefined;
    let isFit = false;
    await run.attempt(['steps'], async () => {
      const row = { id: record.id, number: 1, cells: [...values.values()] };
      const passed = await clerk.enter({ run, row, values, variables });
      sitting.failuresInARow = passed ? 0 : sitting.failuresInARow + 1;
      if (passed) sitting.last = { flow, variables };
      // The app may yet answer a call that is not done, and the next one would take that for its own.
      isFit = passed ? (await this.#save(run, sitting, record)) && record.isDone : await this.#recover(run, sitting);
    });
    if (isFit) this.#sitting = sitting;
    if (record.isDone && run.result.failures.length === 0) return run.footage.album?.forget();
    const report = await this.#report(run, out);
    const { entry } = record;
    if (entry && !record.isDone && !record.isDue) await record.note({ ...entry, report });
  }

  /** Runs `after`, unless the app is in no state for it. */
  async close(signal: AbortSignal): Promise<void> {
    const sitting = this.#sitting;
    if (!sitting?.last?.flow.after.length) return void (this.#sitting = undefined);
    const { flow, variables } = sitting.last;
    await this.#inTurn(sitting.setUp, signal, async () => {
      const isUsable = await this.#isUsable();
      this.#sitting = undefined;
      if (!isUsable) return;
      const out = join(callsFolder, `after-${newRunId()}`);
      const run = this.#runOf(flow, sitting, out, variables);
      await sitting.clerk.runAfter(run);
      if (run.failures.cause)
        this.#options.tell(`${describeFailure(run.failures.cause)} Report: ${await this.#report(run, out)}`);
      else await run.footage.album?.forget();
    });
  }

  /** The home ends with the server, so this stores what people have mended there, and what the app writes as it closes. */
  async leave(signal: AbortSignal): Promise<void> {
    if (this.#watched) await this.#inTurn(this.#watched.setUp, signal, () => this.#closeAndStore());
  }

  async #inTurn({ flow }: SetUp, signal: AbortSignal, work: () => Promise<unknown>): Promise<void> {
    await this.#place.computer.untilHandedBack(undefined, signal);
    await this.#files.inTurn(flow, signal, () => this.#place.alone(work));
  }

  /** Between calls an app can crash, or be closed. */
  async #isUsable(): Promise<boolean> {
    if (!this.#sitting || this.#files.isStale) return false;
    const { desktop, apps } = this.#sitting;
    const hasCrashed = await desktop.waiter.checkApps().then(
      () => false,
      () => true,
    );
    const open = await appsOn(desktop);
    return !hasCrashed && apps.every((app) => open.includes(app));
  }

  /** Gives false, and does nothing, if the home has no files that are newer than the store's. */
  async #closeAndStore(): Promise<boolean> {
    const watched = this.#files.isStale ? undefined : this.#watched;
    this.#watched = undefined;
    if (!watched) return false;
    await this.#place.restart('as it is');
    await this.#files.store.save(watched.desktop);
    return true;
  }

  /** Gives whether the store now has the latest of the app's files: this server's, or else another's. */
  async #closeApps(): Promise<boolean> {
    const [files, wasUsed, wasStale] = [this.#files, this.#isUsed, this.#files.isStale];
    // `before` was written for a fresh home, with no login and no lock. It gets one if nothing is lost by that.
    const isFresh = wasStale || !this.#holdsUnkept;
    this.#isUsed = true;
    const isStored = await this.#closeAndStore();
    if (wasUsed && (isFresh || !isStored)) await this.#place.restart(isFresh ? 'fresh' : 'as it is');
    this.#holdsUnkept &&= !isFresh;
    files.isStale = false;
    return isStored || wasStale;
  }

  async #open(setUp: SetUp): Promise<void> {
    const { computer } = this.#place;
    const { flow, members } = setUp;
    this.#sitting = undefined;
    const areCopiesLatest = await this.#closeApps();
    const desktop = await Desktop.on(computer, { timeout: this.#options.stepTimeoutMs });
    const clerk = new Clerk(this.#files.store, async (outcomes) => {
      for (const [, outcome] of outcomes) await this.#note?.(outcome);
    });
    const out = join(callsFolder, `before-${newRunId()}`);
    const run = new FlowRun(flow, desktop, { ...this.#options, out, id: 'flow', signal: never, stepPictures: true });
    const afters = members.flatMap(({ after }) => after);
    // A file that has lasted may hold calls, also if their records were deleted, so `files` never replaces one.
    const isPrepared = await clerk.prepare(run, { isResumed: true, areCopiesLatest });
    if (isPrepared) this.#files.store.renewLasting();
    const hasPassed =
      isPrepared && (await clerk.runBefore(run)) && (await run.attempt(['keep'], () => clerk.noteFiles(run, afters)));
    // In a home that stays, the next try must still put back a book that `before` makes blank.
    if (hasPassed || (isPrepared && this.#holdsUnkept)) this.#watched = { desktop, setUp };
    if (!hasPassed) {
      const [failure] = run.result.failures;
      const why = failure ? describeFailure(failure) : flow.file;
      throw new Error(`${why} Report: ${await this.#report(run, out)}`);
    }
    await run.footage.album?.forget();
    const names = namesSet(flow.before);
    const read = new Map([...run.context.variables].filter(([name]) => names.includes(name)));
    const [dialogGuards, apps] = [new DialogGuards(), await appsOn(desktop)];
    this.#sitting = { setUp, desktop, clerk, dialogGuards, read, apps, failuresInARow: 0 };
  }

  /** The store has the app's files, so no run of a single call copies them. */
  #runOf(flow: Flow, { desktop, dialogGuards, read }: Sitting, out: string, values: Variables): FlowRun {
    const place = { out, id: 'flow', tableFolder: out, fleeting: [] };
    const options = { ...this.#options, ...place, dialogGuards, signal: never, stepPictures: true };
    const run = new FlowRun({ ...flow, keep: [] }, desktop, options);
    for (const [name, value] of [...read, ...values]) run.context.variables.set(name, value);
    return run;
  }

  /** A call is answered only once it is saved. Gives whether the app can take another. */
  async #save(run: FlowRun, sitting: Sitting, record: CallRecord): Promise<boolean> {
    const { clerk } = sitting;
    const isSaved = (): boolean => clerk.unsaved.length === 0;
    if (!record.isDone) await clerk.rest(run);
    if (!clerk.unsaved.some(({ awaitsAfter }) => awaitsAfter)) return isSaved() && !run.failures.cause;
    sitting.last = undefined;
    await clerk.runAfter(run);
    return isSaved() && !run.failures.cause && stepsIn(run.flow.after).every(onlySaves);
  }

  async #recover(run: FlowRun, { clerk, failuresInARow }: Sitting): Promise<boolean> {
    const mayRecover = hasRecover(run.flow) && failuresInARow < maxFailuresInARow;
    if (mayRecover && (await clerk.recover(run, run.context.variables)) && !(await run.evidence.asksSomething()))
      return true;
    // A call that is in doubt may be in the app's files, which the caller will look at.
    await clerk.rest(run);
    return false;
  }

  async #report(run: FlowRun, out: string): Promise<string | undefined> {
    const result = await run.finish();
    const { startedAt, durationMs } = result;
    const results = { version: 1 as const, status: overallStatus([result]), startedAt, durationMs, flows: [result] };
    return writeReports(results, out).catch((error: unknown) => {
      this.#options.tell(messageOf(error));
      return undefined;
    });
  }
}
