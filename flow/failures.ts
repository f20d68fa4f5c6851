// The failures of one run of a flow, each with what the screen showed.
import { basename, join } from 'node:path';
import { factsOf } from '../base/files.ts';
import type { StepContext } from './context.ts';
import type { Step } from './parse.ts';
import type { Failure, StepResult } from './results.ts';
import { seedOf } from './step-kinds.ts';
import { describeStep, type Failed, interrupted } from './steps.ts';

export class Failures {
  readonly #all: Failure[];
  readonly #context: StepContext;
  readonly #within: (path: string) => string;
  #passedOver = 0;

  /** It adds to `all`. `within` gives a path as the results have it. */
  constructor(all: Failure[], context: StepContext, within: (path: string) => string) {
    this.#all = all;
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
    if (!showsScreen || this.#context.noPictures) return;
    // The desktop may be what broke, and the failure matters more than its evidence.
    failure.screenshot = await desktop.screenshot({ path }).then(
      () => this.#within(path),
      () => undefined,
    );
    failure.tree = await desktop.ariaSnapshot().catch(() => undefined);
  }

  async addOfStep({ step, error, passes }: Failed, results: StepResult[]): Promise<void> {
    const { file, line } = step.place;
    // What the last few steps noticed may be the cause.
    const notes = results
      .slice(-4)
      .flatMap((each) => (each.notes ?? []).map((note) => `\n  Line ${each.line}: ${note}`));
    const [message, pictures] = [error.message + notes.join(''), await this.#picturesOf(step)];
    // A code that a field did not take whole may stand in pieces, which cannot be told from other digits.
    const mayShowCode = seedOf(step) !== undefined && ['no_effect', 'focus_lost'].includes(error.code);
    const failure = { ...error, message, file, line, passes, title: describeStep(step), pictures };
    await this.add(failure, mayShowCode ? { showsScreen: false } : {});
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
