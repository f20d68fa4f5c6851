// The failures of one run of a flow, each with what the screen showed.
import { basename, join } from 'node:path';
import type { ErrorInfo } from '../base/errors.ts';
import { factsOf } from '../base/files.ts';
import type { StepContext } from './context.ts';
import { listNotRun } from './not-run.ts';
import type { Step } from './parse.ts';
import type { Failure, FlowResult, StepResult } from './results.ts';
import { seedOf } from './step-kinds.ts';
import { describeStep, type Failed, interrupted, type StepsLeft } from './steps.ts';

/** A code that a field did not take whole may stand in pieces, which cannot be told from other digits. */
export const mayShowCode = (step: Step, error?: ErrorInfo): boolean =>
  seedOf(step) !== undefined && ['no_effect', 'focus_lost'].includes(error?.code ?? '');

export class Failures {
  readonly #steps: StepResult[];
  readonly #all: Failure[];
  readonly #context: StepContext;
  readonly #within: (path: string) => string;
  #passedOver = 0;

  /** It adds to the result's. `within` gives a path as the results have it. */
  constructor({ failures, steps }: FlowResult, context: StepContext, within: (path: string) => string) {
    this.#all = failures;
    this.#steps = steps;
    this.#context = context;
    this.#within = within;
  }

  /** The first that the run has not gone on from. */
  get cause(): Failure | undefined {
    return this.#all[this.#passedOver];
  }

  goOn(): void {
    this.#passedOver = this.#all.length;
  }

  async add(failure: Failure, { showsScreen = failure.code !== interrupted.code } = {}): Promise<void> {
    const { desktop, folder } = this.#context;
    const path = join(folder, `failure-${this.#all.push(failure)}.png`);
    failure.afterSteps = this.#steps.length;
    if (!showsScreen || this.#context.noPictures) return;
    // The desktop may be what broke, and the failure matters more than its evidence.
    failure.screenshot = await desktop.screenshot({ path }).then(
      () => this.#within(path),
      () => undefined,
    );
    failure.tree = await desktop.ariaSnapshot().catch(() => undefined);
  }

  /** The latest failure has kept these steps from running. */
  noteNotRun(left: StepsLeft): void {
    const [failure, steps] = [this.#all.at(-1), listNotRun(left, describeStep)];
    if (failure && steps.length > 0) (failure.notRun ??= []).push(...steps);
  }

  async addOfStep({ step, error, passes }: Failed, results: StepResult[]): Promise<void> {
    const { file, line } = step.place;
    // What the last few steps noticed may be the cause.
    const notes = results
      .slice(-4)
      .flatMap((each) => (each.notes ?? []).map((note) => `\n  Line ${each.line}: ${note}`));
    const [message, pictures] = [error.message + notes.join(''), await this.#picturesOf(step)];
    const failure = { ...error, message, file, line, passes, title: describeStep(step), pictures };
    await this.add(failure, mayShowCode(step, error) ? { showsScreen: false } : {});
  }

  async #picturesOf({ kind, args }: Step): Promise<string[] | undefined> {
    if (kind !== 'expect' || !args.screenshot) return undefined;
    const stem = join(this.#context.folder, basename(args.screenshot).replace(/\.png$/i, ''));
    const found: string[] = [];
    for (const path of [`${stem}-actual.png`, `${stem}-diff.png`])
      if (await factsOf(path)) found.push(this.#within(path));
    return found;
  }
}
