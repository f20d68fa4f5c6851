// An answer that comes late must not be read from what was there before it. This notes what the next steps would go by
// before an input, and afterwards gives the app a while to show something else.
import { codeOf } from '../base/errors.ts';
import { parseJson } from '../base/json.ts';
import { poll, sleep } from '../base/poll.ts';
import type { Desktop } from '../library/desktop.ts';
import type { Match } from '../library/seen.ts';
import { briefRestMs } from '../protocol/computer.ts';
import { locate, type StepContext } from './context.ts';
import type { Step } from './parse.ts';
import { kindOf } from './step-kinds.ts';
import { stepsUpTo } from './tree.ts';
import { withValues } from './variables.ts';

/** How long after an input a value may still change. A step's own `timeoutMs` takes its place. */
const answerMs = 3000;
const lookEveryMs = 50;

type Read = Extract<Step, { kind: 'read' }>;

const valueOf = (match: Match | undefined): string | undefined => match?.value ?? match?.text;
/** What apps show while they work on an answer. */
const isInterim = (value: string): boolean =>
  /^[\s.…–—-]*$|(…|\.\.\.)$|^(loading|searching|please wait)\b/i.test(value);
const isRead = (step: Step): step is Read => step.kind === 'read';
/** What only moves the view asks the app nothing. */
const isInput = (step: Step): boolean =>
  kindOf(step).effect === 'input' && !['scroll', 'hover', 'activate'].includes(step.kind);

/** Nothing if it needs a variable that has no value yet. */
async function lookFor(
  { args, place }: Read,
  { desktop, variables, secrets }: StepContext,
): Promise<Match | undefined> {
  try {
    const locator = await locate(desktop, withValues(args, variables, secrets), place.file, 'words');
    const seen = await desktop.waiter.whenFree(() => locator.look());
    return seen.count === 1 ? seen.matches[0] : undefined;
  } catch (error) {
    if (codeOf(error) === 'unknown_variable') return undefined;
    throw error;
  }
}

/** Every name and value in view. An app that only clears a text, or greys a button out, has not answered yet. */
async function textsShown(desktop: Desktop): Promise<Set<string>> {
  const tree = await desktop.query('snapshot', { refs: false });
  const texts = (tree.match(/"(?:[^"\\]|\\.)*"/g) ?? []).map((quoted) => String(parseJson(quoted)));
  return new Set(texts.filter((text) => text.trim() !== ''));
}

export class Readings {
  readonly #isAnswered: () => boolean;
  readonly #before = new Map<Step, string | undefined>();
  readonly #taken = new Map<Step, Match>();
  /** Only if a step that decides is to follow the last input. */
  #shownBefore: Set<string> | undefined;
  #hasRested = false;
  /** When the first step after the last input began. */
  #inputEndedAt: number | undefined;

  /** `isAnswered` tells whether a check has seen the effect of the last input. */
  constructor(isAnswered: () => boolean) {
    this.#isAnswered = isAnswered;
  }

  async beforeStep(step: Step, context: StepContext): Promise<void> {
    this.#inputEndedAt ??= performance.now();
    if (step.kind !== 'read') this.#taken.clear();
    if (kindOf(step).effect !== 'none') this.#hasRested = false;
    if (!isInput(step)) return;
    this.#before.clear();
    this.#inputEndedAt = undefined;
    const next = [...stepsUpTo(context.following?.() ?? [], isInput)];
    for (const read of new Set(next.filter(isRead))) this.#before.set(read, valueOf(await lookFor(read, context)));
    const isDecisive = next.some((each) => kindOf(each).decides?.(each.args));
    this.#shownBefore = isDecisive ? await textsShown(context.desktop) : undefined;
  }

  #patientUntil(patienceMs: number): number {
    return (this.#inputEndedAt ?? performance.now()) + (this.#isAnswered() ? 0 : patienceMs);
  }

  /** Waits until the app shows a text that it did not before the last input, and is at rest. Gives whether it does. */
  async awaitAnswer({ desktop, evidence }: StepContext, timeoutMs = answerMs): Promise<boolean> {
    const { signal } = desktop.waiter;
    const before = this.#shownBefore;
    const isNew = async (): Promise<boolean> => {
      const fresh = [...(await textsShown(desktop))].filter(
        (text) => !before?.has(text) && !evidence?.hasEntered(text),
      );
      return fresh.length > 0 && !fresh.some(isInterim);
    };
    const leftMs = Math.max(this.#patientUntil(timeoutMs) - performance.now(), 0);
    const hasChanged = before && (await poll(isNew, { timeoutMs: leftMs, signal, maxIntervalMs: lookEveryMs }));
    if (!this.#hasRested) await desktop.query('rest', { quietMs: briefRestMs, limitMs: answerMs });
    this.#hasRested = true;
    return hasChanged === true;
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
    if (!this.#isAnswered() && !isNew) waiter.note(`${match.title} reads as it did before the last input.`);
    return { match, isNew };
  }

  async #takeAll(first: Read, context: StepContext): Promise<void> {
    const { waiter } = context.desktop;
    const endsRun = (step: Step): boolean => !isRead(step) || step.place.file !== first.place.file;
    const reads = [first, ...stepsUpTo(context.following?.() ?? [], endsRun)].filter(isRead);
    const patientUntil = this.#patientUntil(Math.max(...reads.map(({ args }) => args.timeoutMs ?? answerMs)));
    let last: (Match | undefined)[] = [];
    for (let isLate = false; ; isLate = performance.now() >= patientUntil) {
      await waiter.handle();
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
