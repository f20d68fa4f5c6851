// One flow on one desktop: the set-up around its steps, and the evidence of each failure.
import { join, posix, relative, sep } from 'node:path';
import { codeOf, DeskhandError, type ErrorInfo, errorInfo } from '../base/errors.ts';
import type { Desktop } from '../library/desktop.ts';
import { confirmEntries } from '../library/entries.ts';
import { briefRestMs } from '../protocol/computer.ts';
import { neverMatched } from '../protocol/guards.ts';
import type { Rest } from '../protocol/queries.ts';
import { readSecret } from '../protocol/secrets.ts';
import { Answers } from './answers.ts';
import type { Settings, StepContext } from './context.ts';
import { DialogGuard } from './dialogs.ts';
import { Evidence } from './evidence.ts';
import { Failures } from './failures.ts';
import { Healer } from './heal.ts';
import type { Flow, Step } from './parse.ts';
import { Readings } from './readings.ts';
import { RequestLog, unmatchedRules } from './requests.ts';
import { type FlowResult, statusOf, type StepResult } from './results.ts';
import type { Path } from './source.ts';
import { kindOf } from './step-kinds.ts';
import { interrupted, runSteps } from './steps.ts';
import { TableFiles } from './tables.ts';
import { copyIn, type Copying, copyOut, isSameStamp, type Stamp, stampsOf } from './transfer.ts';
import { outputNames, outputsOf } from './values.ts';

export type FlowOptions = Settings & {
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
  /** Runs the flow for rows of data, in place of once. */
  entry?: { perform(run: FlowRun): Promise<void>; reports: { describe(result: FlowResult): void } };
};

/** After an interruption, how long a takeover may hold up the collecting of files and output. */
const lastLookMs = 6000;
/** Nothing announces a save that a timer will start. An app gets this long, from the last sign of life. */
export const restMs = 2000;
const restLimitMs = 30_000;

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
  readonly #flow: Flow;
  readonly #options: FlowOptions;
  readonly #healer: Healer | undefined;
  readonly #answers = new Answers(() => this.evidence.isLastInputProven);
  readonly #dialogGuards: Map<Step[], DialogGuard>;
  readonly #started = performance.now();
  /** An app has had input since it was last seen at rest. */
  #mayBeWorking = false;
  #isLookingLast = false;
  #fleetingBefore: Map<string, Stamp> | undefined;

  constructor(flow: Flow, desktop: Desktop, options: FlowOptions) {
    this.#flow = flow;
    this.#options = options;
    this.result = blankResult(flow);
    const guarded = flow.otherDialogs === 'stop' ? [flow.before, flow.steps] : [];
    this.#dialogGuards = new Map(guarded.map((steps) => [steps, new DialogGuard(flow, steps)]));
    const variables = new Map(Object.entries({ ...flow.vars, ...options.vars }));
    const folder = join(options.out, options.id);
    this.#healer = options.heal ? new Healer(options.out) : undefined;
    this.context = {
      ...options,
      healer: this.#healer,
      desktop: desktop.with({ signal: options.signal }),
      variables,
      secrets: flow.secrets,
      folder,
      tables: new TableFiles(options.tableFolder ?? folder, options.assertFree),
    };
    this.evidence = new Evidence(this.context);
    this.failures = new Failures(this.result.failures, this.context, (path) => this.#within(path));
  }

  get isInterrupted(): boolean {
    return this.#options.signal.aborted;
  }

  /** Sees that the desktop has what the flow needs, declares the secrets and copies the files in. */
  async prepare(copying?: Copying): Promise<boolean> {
    const { desktop } = this.context;
    const { secrets, files } = this.#flow;
    if (!(await this.attempt(['needs'], () => this.#checkNeeds())) || this.result.lacks) return false;
    const declared = await this.attempt(['secrets'], async () => {
      if (secrets.length === 0) return;
      const { secrets: known } = await desktop.query('guards', {});
      for (const name of secrets.filter((each) => !known.includes(each)))
        await desktop.query('declare', { name, value: readSecret(name) ?? '' });
    });
    return (
      declared &&
      this.attempt(['files'], async () => {
        await desktop.query('makeFolder', { path: '~/files' });
        for (const { from, to } of files) await copyIn(desktop, from, to, copying);
      })
    );
  }

  async #checkNeeds(): Promise<void> {
    for (const [need, command] of Object.entries(this.#flow.needs)) {
      const { code } = await this.context.desktop
        .exec(command)
        .catch((error: unknown) => (codeOf(error) === 'missing_program' ? { code: 127 } : Promise.reject(error)));
      if (code === 0) continue;
      if (!this.#flow.maySkip) throw new DeskhandError('missing_need', `This flow needs ${need}.`);
      this.result.lacks = need;
      return;
    }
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
    const dialogs = this.#dialogGuards.get(steps);
    const beforeStep = async (step: Step, at: StepContext): Promise<void> => {
      await dialogs?.beforeStep(step, at);
      await own.beforeStep?.(step, at);
      if (step.kind === 'run' && !evidence.isLastInputProven) await this.#awaitRest(briefRestMs);
      await evidence.beforeStep(step, at.variables, own.variables ?? this.context.variables);
      await this.#answers.beforeStep(step, at);
      if (at.readings) await readings.beforeStep(step, at);
      if (kindOf(step).effect !== 'input') return;
      this.#mayBeWorking = true;
      this.#fleetingBefore ??= await this.fleetingStamps();
    };
    const beforeEnd = async (): Promise<unknown> => evidence.isLastInputProven || this.#awaitRest(briefRestMs);
    const watchers = { evidence, readings, answers: this.#answers, requests };
    const context = { ...this.context, ...own, ...watchers, beforeStep, afterStep, beforeEnd };
    const { results, failed } = await runSteps(steps, context, this.#flow.whenever);
    for (const step of results) this.result.steps.push({ ...step, run: step.run && this.#within(step.run) });
    // A request that was not let through is the cause of whatever went wrong after it.
    if (!this.#options.signal.aborted && !(await this.attempt(['steps'], afterStep))) return false;
    // An app may save as it goes, so a form that nothing follows is read again too.
    const endsInForm = results
      .map((result) => kindOf(result as Pick<Step, 'kind'>))
      .findLast(({ isLogic }) => !isLogic)?.entersValue;
    if (!failed)
      return this.attempt(['steps'], async () => {
        if (endsInForm) await desktop.waiter.whenFree(() => confirmEntries(desktop.waiter));
        await dialogs?.atEnd(context, beforeEnd);
      });
    await this.failures.addOfStep(failed, results);
    return false;
  }

  /** Lets the last input have its effect, unless a check has seen that stored. Gives false if an app never came to rest. */
  async rest(): Promise<boolean> {
    const { steps } = this.result;
    if (!(await this.#rest())) return false;
    if (this.#flow.whenever.length === 0 || this.failures.cause || this.isInterrupted) return true;
    // Something may have come up meanwhile, such as a question whether to save.
    const count = steps.length;
    return (await this.#run([], {})) && (steps.length === count || this.#rest());
  }

  async #rest(): Promise<boolean> {
    const { evidence, result } = this;
    this.#lookLast();
    const hasFiles = this.#flow.keep.length > 0 || this.#options.entry !== undefined;
    const isShown = evidence.isLastInputProven && !hasFiles;
    const isStored = evidence.isLastInputProven && evidence.isStored;
    if (isStored || result.failures.some(({ code }) => code === 'desktop_lost')) return true;
    return this.attempt(['steps'], async () => {
      const state = await this.#awaitRest(isShown ? briefRestMs : restMs, isShown);
      if (state === 'at rest' || evidence.isLastInputProven || (state === 'working' && !hasFiles)) return;
      throw new DeskhandError(
        'still_busy',
        `An app is still ${state} ${restLimitMs / 1000} s after the last input, so its work may not be saved. End with an expect step that waits for the result.`,
      );
    });
  }

  async #awaitRest(quietMs: number, isShown = false): Promise<Rest> {
    if (!this.#mayBeWorking) return 'at rest';
    // After a failure or a check of the screen, the verdict no longer depends on it.
    const isOver = isShown || this.isInterrupted || this.failures.cause !== undefined;
    const state = await this.context.desktop.query('rest', { quietMs, limitMs: isOver ? quietMs * 1.5 : restLimitMs });
    this.#mayBeWorking = quietMs < restMs;
    return isOver ? 'at rest' : state;
  }

  fleetingStamps(): Promise<Map<string, Stamp>> {
    const { fleeting = [] } = this.#options;
    return stampsOf(this.context.desktop, this.#flow.keep.length > 0 ? [] : fleeting, { onlyFiles: true });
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
    if (this.isInterrupted) await this.#awaitRest(restMs).catch(() => undefined);
    const { desktop, folder, tables, variables } = this.context;
    result.kept.push(...Array.from(tables?.paths ?? [], (path) => this.#within(path)));
    await this.attempt(['keep'], async () => {
      // The rows of earlier runs belong with them, also where this run has added none.
      const before = this.#options.entry ? new Map<string, Stamp>() : this.#fleetingBefore;
      const saved = before
        ? [...(await this.fleetingStamps())].filter(([path, stamp]) => !isSameStamp(before.get(path), stamp))
        : [];
      const paths = [...(await stampsOf(desktop, this.#flow.keep)), ...saved].map(([path]) => path);
      for await (const path of copyOut(desktop, paths, join(folder, 'kept'))) result.kept.push(this.#within(path));
    });
    result.apps = await desktop.apps().catch(() => []);
    const warnings = (await unmatchedRules(desktop).catch(() => [])).map(neverMatched);
    if (warnings.length > 0) (result.warnings ??= []).push(...warnings);
    const healed = this.#healer?.healings.map((each) => ({ ...each, run: each.run && this.#within(each.run) }));
    if (healed?.length) result.healed = healed;
    result.status = result.lacks ? 'skipped' : statusOf(this.failures.cause ?? result.failures[0]);
    if (result.status === 'done') result.verified = this.evidence.isVerified;
    if (result.status === 'done')
      result.outputs = outputsOf(outputNames(this.#flow, this.#options.entry && 'around rows'), variables);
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
      const { file, line } = this.#flow.source.placeOf(path);
      await this.failures.add({ ...error, file, line, title: path.join('.') });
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
    }
    await run.rest();
    if (flow.after.length > 0 && !run.isInterrupted) {
      await run.run(flow.after);
      await run.rest();
    }
  }
  return run.finish();
}
