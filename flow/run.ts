// One flow on one desktop: the set-up around its steps, and the evidence of each failure.
import { join, posix, relative, sep } from 'node:path';
import { type ErrorInfo, errorInfo } from '../base/errors.ts';
import type { Desktop } from '../library/desktop.ts';
import { confirmEntries } from '../library/entries.ts';
import { neverMatched } from '../protocol/guards.ts';
import { Answers } from './answers.ts';
import type { Settings, StepContext } from './context.ts';
import { Debugger } from './debug/debugger.ts';
import { DialogGuards } from './dialogs.ts';
import { Evidence } from './evidence.ts';
import { Failures } from './failures.ts';
import { Footage, type FootageOptions } from './footage.ts';
import { Healer } from './heal.ts';
import { KeptFiles } from './kept.ts';
import { declareSecrets, unmetNeed } from './needs.ts';
import type { Flow, Step } from './parse.ts';
import { Readings } from './readings.ts';
import { RequestLog, unmatchedRules } from './requests.ts';
import { Resting, restMs } from './rest.ts';
import { type FlowResult, statusOf, type StepResult, withFramesAt } from './results.ts';
import type { Path } from './source.ts';
import { kindOf } from './step-kinds.ts';
import { interrupted, runSteps, type StepsLeft } from './steps.ts';
import { TableFiles } from './tables.ts';
import { copyIn, type Copying, type Stamp } from './transfer.ts';
import { outputNames, outputsOf } from './values.ts';

export type FlowOptions = Settings &
  FootageOptions & {
    /** The folder of the reports, and the name of this flow's own within it. */
    out: string;
    id: string;
    /** Globs for the files that end with the desktop. A flow with no `keep` keeps those of them that its input has changed. */
    fleeting?: string[];
    vars?: Record<string, string>;
    /** Where `extract` writes, if not into the flow's own folder, and what rejects a path that the run needs itself. */
    tableFolder?: string;
    assertFree?: (path: string) => Promise<void>;
    signal: AbortSignal;
    onStep?: (result: StepResult) => void;
    /** For a run that enters one of several rows. What the guards know of the open dialogs outlasts it. */
    dialogGuards?: DialogGuards;
    /** Runs the flow for rows of data, in place of once. */
    entry?: { perform(run: FlowRun): Promise<void>; reports: { describe(result: FlowResult): void } };
  };

/** After an interruption, how long a takeover may hold up the collecting of files and output. */
const lastLookMs = 6000;

export function blankResult({ name, file }: Flow): FlowResult {
  return {
    name,
    file,
    status: 'skipped',
    startedAt: new Date().toISOString(),
    durationMs: 0,
    steps: [],
    failures: [],
    apps: [],
    kept: [],
  };
}

/** Call `prepare`, then `run` for each list of steps, then `finish`. None of them rejects. */
export class FlowRun {
  readonly context: StepContext;
  readonly result: FlowResult;
  readonly evidence: Evidence;
  readonly failures: Failures;
  readonly footage: Footage;
  readonly flow: Flow;
  readonly #options: FlowOptions;
  readonly #healer: Healer | undefined;
  readonly #debugger: Debugger | undefined;
  readonly #answers = new Answers(() => this.evidence.isLastInputProven);
  readonly #dialogGuards: DialogGuards;
  readonly #hasRows: boolean;
  readonly #started = performance.now();
  readonly #resting: Resting;
  readonly #kept: KeptFiles;
  #isLookingLast = false;

  constructor(flow: Flow, desktop: Desktop, options: FlowOptions) {
    this.flow = flow;
    this.#options = options;
    this.result = blankResult(flow);
    this.#dialogGuards = options.dialogGuards ?? new DialogGuards();
    this.#hasRows = (options.entry ?? options.dialogGuards) !== undefined;
    const variables = new Map(Object.entries({ ...flow.vars, ...options.vars }));
    const folder = join(options.out, options.id);
    this.#healer = options.heal || options.assist ? new Healer(flow, options) : undefined;
    this.#debugger = options.reload && new Debugger(flow, options.reload);
    this.context = {
      ...options,
      debugger: this.#debugger,
      healer: this.#healer,
      desktop: desktop.with({ signal: options.signal }),
      variables,
      secrets: flow.secrets,
      folder,
      tables: new TableFiles(options.tableFolder ?? folder, options.assertFree),
    };
    this.evidence = new Evidence(this.context);
    this.failures = new Failures(this.result, this.context, (path) => this.#within(path));
    this.footage = new Footage(this.result, this.context, (path) => this.#within(path));
    this.#resting = new Resting(this.context, this.evidence, () => this.isInterrupted || Boolean(this.failures.cause));
    this.#kept = new KeptFiles(flow, this.context, options.fleeting);
  }

  get isInterrupted(): boolean {
    return this.#options.signal.aborted;
  }

  /** Sees that the desktop has what the flow needs, declares the secrets and copies the files in. */
  async prepare(copying?: Copying): Promise<boolean> {
    const { desktop } = this.context;
    const { files } = this.flow;
    const checkNeeds = async (): Promise<void> => {
      const lacks = await unmetNeed(this.flow, desktop);
      if (lacks) this.result.lacks = lacks;
    };
    if (!(await this.attempt(['needs'], checkNeeds)) || this.result.lacks) return false;
    return (
      (await this.attempt(['secrets'], () => declareSecrets(this.flow, desktop))) &&
      this.attempt(['files'], async () => {
        this.footage.begin();
        await desktop.query('makeFolder', { path: '~/files' });
        for (const { from, to } of files) await copyIn(desktop, from, to, copying);
      })
    );
  }

  /** Gives whether every step passed. */
  async run(steps: Step[], own: Partial<StepContext> = {}): Promise<boolean> {
    return steps.length === 0 || this.#run(steps, own);
  }

  async #run(steps: Step[], own: Partial<StepContext>): Promise<boolean> {
    const { desktop } = this.context;
    let requests: RequestLog | undefined;
    if (!(await this.attempt(['steps'], async () => void (requests = await RequestLog.begin(desktop))))) return false;
    const afterStep = async (): Promise<void> => requests?.assertNoneDenied(desktop);
    const { evidence } = this;
    const readings = new Readings(() => evidence.isLastInputProven);
    const dialogs = this.#dialogGuards.of(this.flow, steps);
    const noteStart = async (step: Step, at: StepContext): Promise<void> => {
      await own.beforeStep?.(step, at);
      if (step.kind === 'run') await this.#resting.briefly();
      await evidence.beforeStep(step, at.variables, own.variables ?? this.context.variables);
      await this.#answers.beforeStep(step, at);
      if (at.readings) await readings.beforeStep(step, at);
      if (kindOf(step).effect !== 'input') return;
      this.#resting.noteInput();
      await this.#kept.beforeInput();
    };
    const beforeStep = async (step: Step, at: StepContext): Promise<void> => {
      let begun: Promise<void> | undefined;
      const begin = (): Promise<void> => (begun ??= noteStart(step, at));
      const guard = async (): Promise<void> => dialogs?.beforeStep(step, at);
      await (this.#healer?.getPastDialogs(step, at, { placed: 'before', guard, begin }) ?? guard());
      await begin();
    };
    const beforeEnd = (): Promise<void> => this.#resting.briefly();
    const watchers = { evidence, readings, answers: this.#answers, requests, dialogs, footage: this.footage };
    const context = { ...this.context, ...own, ...watchers, beforeStep, afterStep, beforeEnd };
    const { results, failed, left } = await runSteps(steps, context, this.flow.whenever);
    // The album knows each result by its identity.
    for (const step of results)
      this.result.steps.push(
        Object.assign(
          step,
          withFramesAt(step, (path) => this.#within(path)),
          { run: step.run && this.#within(step.run) },
        ),
      );
    // A request that was not let through is the cause of whatever went wrong after it.
    if (!this.#options.signal.aborted && !(await this.attempt(['steps'], afterStep))) return this.#stopAt(left);
    // An app may save as it goes, so a form that nothing follows is read again too.
    const endsInForm = results
      .map((result) => kindOf(result as Pick<Step, 'kind'>))
      .findLast(({ isLogic }) => !isLogic)?.entersValue;
    if (!failed)
      return this.attempt(['steps'], async () => {
        if (endsInForm) await desktop.waiter.whenFree(() => confirmEntries(desktop.waiter));
        const last = steps.at(-1);
        if (!dialogs?.hasSeenInput || !last) return;
        await beforeEnd();
        const guard = (): Promise<void> => dialogs.atEnd(context);
        await (this.#healer?.getPastDialogs(last, context, { placed: 'after', guard }) ?? guard());
      });
    await this.failures.addOfStep(failed, results);
    return this.#stopAt(left);
  }

  async #stopAt(left: StepsLeft): Promise<false> {
    this.failures.noteNotRun(left);
    // A row of data may yet be got through in another way.
    if (!this.#options.entry) await this.footage.album?.develop();
    return false;
  }

  /** Lets the last input have its effect, unless a check has seen that stored. Gives false if an app never came to rest. */
  async rest(): Promise<boolean> {
    const { steps } = this.result;
    if (!(await this.#rest())) return false;
    if (this.flow.whenever.length === 0 || this.failures.cause || this.isInterrupted) return true;
    // Something may have come up meanwhile, such as a question whether to save.
    const count = steps.length;
    return (await this.#run([], {})) && (steps.length === count || this.#rest());
  }

  async #rest(): Promise<boolean> {
    this.#lookLast();
    if (this.result.failures.some(({ code }) => code === 'desktop_lost')) return true;
    const hasFiles = this.flow.keep.length > 0 || this.#hasRows;
    return this.attempt(['steps'], () => this.#resting.untilSaved(hasFiles));
  }

  fleetingStamps(): Promise<Map<string, Stamp>> {
    return this.#kept.fleetingStamps();
  }

  #lookLast(): void {
    if (!this.isInterrupted || this.#isLookingLast) return;
    this.#isLookingLast = true;
    this.context.desktop = this.context.desktop.with({ signal: AbortSignal.timeout(lastLookMs) });
  }

  /** Collects the kept files and the apps' output. */
  async finish(): Promise<FlowResult> {
    const { result } = this;
    if (!this.failures.cause) await this.attempt(['steps'], () => this.context.desktop.waiter.checkApps());
    this.#lookLast();
    // The interruption may have cut a rest short.
    if (this.isInterrupted) await this.#resting.wait(restMs).catch(() => undefined);
    const { desktop, tables, variables } = this.context;
    result.kept.push(...Array.from(tables?.paths ?? [], (path) => this.#within(path)));
    await this.attempt(['keep'], async () => {
      const copies = this.#kept.collect({ hasRows: this.#options.entry !== undefined });
      for await (const path of copies) result.kept.push(this.#within(path));
    });
    result.apps = await desktop.apps().catch(() => []);
    for (const blemish of result.failures.length > 0 ? [] : ((await this.#debugger?.blemishes(this.context)) ?? []))
      await this.failures.add(blemish, { showsScreen: false });
    await this.footage.finish();
    const warnings = (await unmatchedRules(desktop).catch(() => [])).map(neverMatched);
    if (warnings.length > 0) (result.warnings ??= []).push(...warnings);
    const healed = this.#healer?.healings.map((each) => ({ ...each, run: each.run && this.#within(each.run) }));
    if (healed?.length) result.healed = healed;
    result.status = result.lacks ? 'skipped' : statusOf(this.failures.cause ?? result.failures[0]);
    if (result.status === 'done') result.verified = this.evidence.isVerified;
    if (result.status === 'done')
      result.outputs = outputsOf(outputNames(this.flow, this.#options.entry && 'around rows'), variables);
    result.durationMs = Math.round(performance.now() - this.#started);
    return result;
  }

  /** If the work rejects, that is a failure at this part of the flow. */
  async attempt(path: Path, work: () => Promise<void>): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (thrown) {
      const error: ErrorInfo = this.#options.signal.aborted ? interrupted : errorInfo(thrown);
      const { file, line } = this.flow.source.placeOf(path);
      await this.failures.add({ ...error, file, line, title: path.join('.') });
      await this.#debugger?.holdAt(path, error, this.context);
      return false;
    }
  }

  #within(path: string): string {
    return relative(this.#options.out, path).replaceAll(sep, posix.sep);
  }
}

export async function runFlow(flow: Flow, desktop: Desktop, options: FlowOptions): Promise<FlowResult> {
  const run = new FlowRun(flow, desktop, options);
  if (options.entry) await options.entry.perform(run);
  else if (await run.prepare()) {
    if (await run.run(flow.before)) {
      run.evidence.begin([...flow.steps, ...flow.after]);
      await run.run(flow.steps);
    } else run.failures.noteNotRun([[flow.steps, 0]]);
    await run.rest();
    if (flow.after.length > 0 && !run.isInterrupted) {
      await run.run(flow.after);
      await run.rest();
    } else run.failures.noteNotRun([[flow.after, 0]]);
  } else run.failures.noteNotRun([[[...flow.before, ...flow.steps, ...flow.after], 0]]);
  return run.finish();
}
