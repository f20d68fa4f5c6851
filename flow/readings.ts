// An answer that comes late must not be read from what was there before it. This notes what each `read` would get
// before an input, and afterwards gives the app a while to show something else.
import { codeOf } from '../base/errors.ts';
import { sleep } from '../base/poll.ts';
import type { Locator } from '../library/locator.ts';
import type { Match } from '../library/seen.ts';
import { locate, type StepContext } from './context.ts';
import type { Step } from './parse.ts';
import { kindOf } from './step-kinds.ts';
import { childrenOf, stepsIn } from './tree.ts';
import { type Variables, withValues } from './variables.ts';

/** How long after an input a value may still change. A step's own `timeoutMs` takes its place. */
const answerMs = 3000;
const lookEveryMs = 50;

type Read = Extract<Step, { kind: 'read' }>;

const valueOf = (match: Match | undefined): string | undefined => match?.value ?? match?.text;
/** What apps show while they work on an answer. */
const isInterim = (value: string): boolean =>
  /^[\s.…–—-]*$|(…|\.\.\.)$|^(loading|searching|please wait)\b/i.test(value);

export class Readings {
  /** The steps in the order in which they run. */
  readonly #steps: Step[];
  readonly #isAnswered: () => boolean;
  readonly #before = new Map<Step, string | undefined>();
  readonly #taken = new Map<Step, Match>();
  /** When the first step after the last input began. */
  #inputEndedAt: number | undefined;

  /** `isAnswered` tells whether a check has seen the effect of the last input. */
  constructor(steps: Step[], isAnswered: () => boolean) {
    this.#steps = stepsIn(steps).filter((step) => childrenOf(step).length === 0);
    this.#isAnswered = isAnswered;
  }

  /** The steps from this one on, up to the first that `ends` them. */
  #from(first: number, ends: (step: Step) => boolean): Read[] {
    const rest = this.#steps.slice(first);
    const end = rest.findIndex(ends);
    return rest.slice(0, end === -1 ? undefined : end).filter((step) => step.kind === 'read');
  }

  /** Nothing if it needs a variable that has no value yet. */
  async #locate(
    { args, place }: Read,
    { desktop, secrets }: StepContext,
    variables: Variables,
  ): Promise<Locator | undefined> {
    try {
      return await locate(desktop, withValues(args, variables, secrets), place.file, 'words');
    } catch (error) {
      if (codeOf(error) !== 'unknown_variable') throw error;
      return undefined;
    }
  }

  async #look(step: Read, context: StepContext, variables = context.variables): Promise<Match | undefined> {
    const locator = await this.#locate(step, context, variables);
    const seen = locator && (await context.desktop.waiter.whenFree(() => locator.look()));
    return seen?.count === 1 ? seen.matches[0] : undefined;
  }

  async beforeStep(step: Step, context: StepContext, variables: Variables): Promise<void> {
    // What only moves the view asks the app nothing.
    const isInput = (each: Step): boolean =>
      kindOf(each).effect === 'input' && !['scroll', 'hover', 'activate'].includes(each.kind);
    this.#inputEndedAt ??= performance.now();
    if (step.kind !== 'read') this.#taken.clear();
    if (!isInput(step)) return;
    this.#before.clear();
    this.#inputEndedAt = undefined;
    for (const read of this.#from(this.#steps.indexOf(step) + 1, isInput))
      this.#before.set(read, valueOf(await this.#look(read, context, variables)));
  }

  /** What a `read` gets, from the same state of the screen as the reads that follow it. Nothing if it is not in view. */
  async take(step: Step, context: StepContext): Promise<Match | undefined> {
    if (!this.#taken.has(step) && this.#before.has(step)) await this.#takeAll(step, context);
    const match = this.#taken.get(step);
    this.#taken.delete(step);
    if (!match) return undefined;
    const { waiter } = context.desktop;
    waiter.form.entries.delete(match.ref);
    if (!this.#isAnswered() && valueOf(match) === this.#before.get(step))
      waiter.note(`${match.title} reads as it did before the last input.`);
    return match;
  }

  async #takeAll(first: Step, context: StepContext): Promise<void> {
    const { waiter } = context.desktop;
    const reads = this.#from(
      this.#steps.indexOf(first),
      ({ kind, place }) => kind !== 'read' || place.file !== first.place.file,
    );
    const patienceMs = this.#isAnswered() ? 0 : Math.max(...reads.map(({ args }) => args.timeoutMs ?? answerMs));
    const patientUntil = (this.#inputEndedAt ?? performance.now()) + patienceMs;
    let last: (Match | undefined)[] = [];
    for (let isLate = false; ; isLate = performance.now() >= patientUntil) {
      const now: typeof last = [];
      for (const read of reads) now.push(await this.#look(read, context));
      // One that is not there is waited for, or skipped, by its own step.
      const isNew = reads.every((read, index) => {
        const [was, value] = [this.#before.get(read), valueOf(now[index])];
        return value === undefined ? was === undefined : value !== was && !isInterim(value);
      });
      const isSteady = reads.length === 1 || now.every((match, index) => valueOf(match) === valueOf(last[index]));
      last = now;
      if (isSteady ? isNew || performance.now() >= patientUntil : isLate && performance.now() > patientUntil + answerMs)
        break;
      if (isSteady) await sleep(lookEveryMs, waiter.signal);
    }
    // Waiting for a missing one may outdate the others, so those that follow it are taken afterwards.
    for (const [index, read] of reads.entries()) {
      const match = last[index];
      if (!match) break;
      this.#taken.set(read, match);
    }
  }
}
