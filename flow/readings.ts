// An answer that comes late must not be read from what was there before it. This notes what each `read` would get
// before an input, and afterwards gives the app a while to show something else.
import { codeOf } from '../base/errors.ts';
import { sleep } from '../base/poll.ts';
import type { Match } from '../library/seen.ts';
import { locate, type StepContext } from './context.ts';
import type { Step } from './parse.ts';
import { kindOf } from './step-kinds.ts';
import { stepsUpTo } from './tree.ts';
import { withValues } from './variables.ts';

/** How long after an input a value may still change. A step's own `timeoutMs` takes its place. */
export const answerMs = 3000;
export const lookEveryMs = 50;

type Read = Extract<Step, { kind: 'read' }>;

const valueOf = (match: Match | undefined): string | undefined => match?.value ?? match?.text;
/** What apps show while they work on an answer. */
export const isInterim = (value: string): boolean =>
  /^[\s.…–—-]*$|(…|\.\.\.)$|^(loading|searching|please wait)\b/i.test(value);
const isRead = (step: Step): step is Read => step.kind === 'read';
/** What only moves the view asks the app nothing. */
export const asksApp = (step: Step): boolean =>
  step.kind === 'goto' || (kindOf(step).effect === 'input' && !['scroll', 'hover', 'activate'].includes(step.kind));

/** Nothing if it needs a variable that has no value yet. */
async function lookFor(
  { args, place }: Read,
  { desktop, variables, secrets }: StepContext,
): Promise<Match | undefined> {
  try {
    const locator = await locate(desktop, withValues(args, variables, secrets), place.file, 'words');
    const seen = await desktop.waiter.whenFree(() => locator.look({ asDrawn: true }));
    return seen.count === 1 ? seen.matches[0] : undefined;
  } catch (error) {
    if (codeOf(error) === 'unknown_variable') return undefined;
    throw error;
  }
}

export class Readings {
  readonly #isAnswered: () => boolean;
  readonly #before = new Map<Step, string | undefined>();
  readonly #taken = new Map<Step, Match>();
  /** When the first step after the last input began. */
  #inputEndedAt: number | undefined;

  /** `isAnswered` tells whether a check has seen the effect of the last input. */
  constructor(isAnswered: () => boolean) {
    this.#isAnswered = isAnswered;
  }

  async beforeStep(step: Step, context: StepContext): Promise<void> {
    this.#inputEndedAt ??= performance.now();
    if (step.kind !== 'read') this.#taken.clear();

    if (!asksApp(step)) return;
    this.#before.clear();
    this.#inputEndedAt = undefined;
    for (const read of new Set(stepsUpTo(context.following?.() ?? [], asksApp).filter(isRead)))
      this.#before.set(read, valueOf(await lookFor(read, context)));
  }

  /** What a `read` gets, from the same state of the screen as the reads that follow it. Nothing if it is not in view. */
  async take(step: Step, context: StepContext): Promise<{ match: Match; isNew: boolean } | undefined> {
    if (isRead(step) && !this.#taken.has(step) && this.#before.has(step)) await this.#takeAll(step, context);
    const match = this.#taken.get(step);
    this.#taken.delete(step);
    if (!match) return undefined;
    const { waiter } = context.desktop;
    waiter.form.entries.delete(match.ref);
    const isNew = valueOf(match) !== this.#before.get(step);
    if (!this.#isAnswered() && !isNew)
      waiter.note(`${match.title} reads as it did before the last input, so the value may be an old one.`);
    return { match, isNew };
  }

  async #takeAll(first: Read, context: StepContext): Promise<void> {
    const { waiter } = context.desktop;
    const endsRun = (step: Step): boolean => !isRead(step) || step.place.file !== first.place.file;
    const reads = [first, ...stepsUpTo(context.following?.() ?? [], endsRun)].filter(isRead);
    const patienceMs = this.#isAnswered() ? 0 : Math.max(...reads.map(({ args }) => args.timeoutMs ?? answerMs));
    let patientUntil = (this.#inputEndedAt ?? performance.now()) + patienceMs;
    let last: (Match | undefined)[] = [];
    for (let isLate = false; ; isLate = performance.now() >= patientUntil) {
      if (await waiter.handle()) patientUntil = performance.now() + patienceMs;
      const now: typeof last = [];
      for (const read of reads) now.push(await lookFor(read, context));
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
