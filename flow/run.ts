// One flow on one desktop: the set-up around its steps, and the evidence of each failure.
import { basename, join, posix, relative, sep } from 'node:path';
import { codeOf, DeskhandError, type ErrorInfo, errorInfo } from '../base/errors.ts';
import { factsOf } from '../base/files.ts';
import type { Desktop } from '../library/desktop.ts';
import { confirmEntries } from '../library/entries.ts';
import { briefRestMs } from '../protocol/computer.ts';
import { neverMatched } from '../protocol/guards.ts';
import type { Rest } from '../protocol/queries.ts';
import { readSecret } from '../protocol/secrets.ts';
import type { Settings, StepContext } from './context.ts';
import { Evidence } from './evidence.ts';
import { Healer } from './heal.ts';
import type { Flow, Step } from './parse.ts';
import { Readings } from './readings.ts';
import { RequestLog, unmatchedRules } from './requests.ts';
import { type Failure, type FlowResult, statusOf, type StepResult } from './results.ts';
import type { Path } from './source.ts';
import { kindOf } from './step-kinds.ts';
import { describeStep, interrupted, runSteps } from './steps.ts';
import { copyIn, type Copying, copyOut, isSameStamp, type Stamp, stampsOf } from './transfer.ts';
import type { Variables } from './variables.ts';

export type FlowOptions = Settings & {
  /** The folder of the reports, and the name of this flow's own within it. */
  out: string;
  id: string;
  /** Globs for the files that end with the desktop. A flow with no `keep` keeps those of them that its input has changed. */
  fleeting?: string[];
  vars?: Record<string, string>;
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
  readonly #flow: Flow;
  readonly #options: FlowOptions;
  readonly #healer: Healer | undefined;
  readonly #started = performance.now();
  /** An app has had input since it was last seen at rest. */
  #mayBeWorking = false;
  #isLookingLast = false;
  #fleetingBefore: Map<string, Stamp> | undefined;

  constructor(flow: Flow, desktop: Desktop, options: FlowOptions) {
    this.#flow = flow;
    this.#options = options;
    this.result = blankResult(flow);
    const variables = new Map(Object.entries({ ...flow.vars, ...options.vars }));
    this.#healer = options.heal ? new Healer(options.out) : undefined;
    this.context = {
      ...options,
      healer: this.#healer,
      desktop: desktop.with({ signal: options.signal }),
      variables,
      secrets: flow.secrets,
      folder: join(options.out, options.id),
    };
    this.evidence = new Evidence(this.context);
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
    const { desktop } = this.context;
    if (steps.length === 0) return true;
    let requests: RequestLog | undefined;
    if (!(await this.attempt(['steps'], async () => void (requests = await RequestLog.begin(desktop))))) return false;
    const afterStep = async (): Promise<void> => requests?.assertNoneDenied(desktop);
    const { evidence } = this;
    const readings = new Readings(steps, () => evidence.isLastInputProven);
    const beforeStep = async (step: Step, variables: Variables): Promise<void> => {
      await own.beforeStep?.(step, variables);
      if (step.kind === 'run' && !evidence.isLastInputProven) await this.#awaitRest(briefRestMs);
      await evidence.beforeStep(step, variables, own.variables ?? this.context.variables);
      await readings.beforeStep(step, this.context, variables);
      if (kindOf(step).effect !== 'input') return;
      this.#mayBeWorking = true;
      this.#fleetingBefore ??= await this.fleetingStamps();
    };
    const { results, failed } = await runSteps(steps, {
      ...this.context,
      ...own,
      evidence,
      readings,
      requests,
      beforeStep,
      afterStep,
    });
    for (const step of results) this.result.steps.push({ ...step, run: step.run && this.#within(step.run) });
    // A request that was not let through is the cause of whatever went wrong after it.
    if (!this.#options.signal.aborted && !(await this.attempt(['steps'], afterStep))) return false;
    // An app may save as it goes, so a form that nothing follows is read again too.
    const endsInForm = ['fill', 'select', 'check', 'uncheck'].includes(results.at(-1)?.kind ?? '');
    if (!failed)
      return (
        !endsInForm || this.attempt(['steps'], () => desktop.waiter.whenFree(() => confirmEntries(desktop.waiter)))
      );
    const { step, error } = failed;
    const { file, line } = step.place;
    // What the last few steps noticed may be the cause.
    const notes = results
      .slice(-4)
      .flatMap((each) => (each.notes ?? []).map((note) => `\n  Line ${each.line}: ${note}`));
    await this.#fail({
      ...error,
      message: error.message + notes.join(''),
      file,
      line,
      title: describeStep(step),
      pictures: await this.#picturesOf(step),
    });
    return false;
  }

  /** Lets the last input have its effect, unless a check has seen that stored. Gives false if an app never came to rest. */
  async rest(): Promise<boolean> {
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
    const isOver = isShown || this.isInterrupted || this.result.failures.length > 0;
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
    if (result.failures.length === 0) await this.attempt(['steps'], () => this.context.desktop.waiter.checkApps());
    this.#lookLast();
    // The interruption may have cut a rest short.
    if (this.isInterrupted) await this.#awaitRest(restMs).catch(() => undefined);
    const { desktop, folder } = this.context;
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
    if (warnings.length > 0) result.warnings = warnings;
    const healed = this.#healer?.healings.map((each) => ({ ...each, run: each.run && this.#within(each.run) }));
    if (healed?.length) result.healed = healed;
    result.status = result.lacks ? 'skipped' : statusOf(result.failures[0]);
    if (result.status === 'done') result.verified = this.evidence.isVerified;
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
      await this.#fail({ ...error, file, line, title: path.join('.') });
      return false;
    }
  }

  async #fail(failure: Failure): Promise<void> {
    const { desktop, folder } = this.context;
    const path = join(folder, `failure-${this.result.failures.push(failure)}.png`);
    if (failure.code === interrupted.code) return;
    // The desktop may be what broke, and the failure matters more than its evidence.
    failure.screenshot = await desktop.screenshot({ path }).then(
      () => this.#within(path),
      () => undefined,
    );
    failure.tree = await desktop.ariaSnapshot().catch(() => undefined);
  }

  async #picturesOf({ kind, args }: Step): Promise<string[] | undefined> {
    if (kind !== 'expect' || !args.screenshot) return undefined;
    const stem = join(this.context.folder, basename(args.screenshot).replace(/\.png$/i, ''));
    const found: string[] = [];
    for (const path of [`${stem}-actual.png`, `${stem}-diff.png`])
      if (await factsOf(path)) found.push(this.#within(path));
    return found;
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
