// A step that decides must not go by what was there before the last input, while the app's answer is still to come.
// Only a new match of the step's own target is that answer: a clock, a tip or a page number changes without it.
import { parseJson } from '../base/json.ts';
import { sleep } from '../base/poll.ts';
import type { Desktop } from '../library/desktop.ts';
import type { Match } from '../library/seen.ts';
import { briefRestMs } from '../protocol/computer.ts';
import { locate, type StepContext } from './context.ts';
import type { Check } from './fields.ts';
import type { Step } from './parse.ts';
import { answerMs, asksApp, isInterim, lookEveryMs } from './readings.ts';
import { hasTarget } from './rules.ts';
import { holdsNow } from './sighting.ts';
import { kindOf } from './step-kinds.ts';
import { stepsUpTo } from './tree.ts';
import { textOfVariable, variablesIn, withValues } from './variables.ts';

/** A loop waits in full so many times, which shows how soon its app answers. */
const fullWaits = 2;

const isInput = (step: Step): boolean => asksApp(step) || step.kind === 'open';
const textsIn = (tree: string): string[] =>
  (tree.match(/"(?:[^"\\]|\\.)*"/g) ?? []).map((quoted) => String(parseJson(quoted)));
const textsShown = async (desktop: Desktop): Promise<string[]> => textsIn(await desktop.query('snapshot', {}));

/** Nothing until its variables have values. */
function filled(written: Check | undefined, { variables }: StepContext): Check | undefined {
  const isKnown = variablesIn(written).every((name) => textOfVariable(name, variables) !== undefined);
  return written && isKnown ? withValues(written, variables) : undefined;
}

/** What a step goes by, if that is in the app. */
const subjectOf = (step: Step, context: StepContext): Check | undefined =>
  filled(kindOf(step).goesBy?.(step.args), context);

const usualOf = (step: Step, context: StepContext): Check | undefined =>
  filled(step.kind === 'if' ? step.args.usually : undefined, context);

/** What its target shows. Being greyed out does not count, as apps do that while they work. */
async function findingOf(step: Step, subject: Check, { desktop, evidence }: StepContext): Promise<string[]> {
  if (!hasTarget(subject) && !subject.matches) return [];
  const locator = await locate(desktop, subject, step.place.file, 'words');
  const { matches } = await desktop.waiter.whenFree(() => locator.look({ tree: step.kind === 'extract' }));
  const isEcho = ({ editable, value = '' }: Match): boolean =>
    editable === true && evidence?.hasEntered(value) === true;
  return matches
    .filter((match) => !isEcho(match))
    .flatMap(({ tree, text, value = text, checked, selected, expanded }) =>
      tree ? textsIn(tree) : [value, `${checked} ${selected} ${expanded}`],
    );
}

export class Answers {
  /** What the steps that may come next found before the last input, by what they go by. */
  readonly #before = new Map<string, string[]>();
  /** The usual answers that were not there then, each with the steps that wait for it or for their own. */
  readonly #awaited = new Map<string, Step[]>();
  /** Every text in view then, if a loop is to follow. */
  #shownBefore: string[] | undefined;
  /** For each loop, how long its passes took to stop changing the screen. */
  readonly #delays = new WeakMap<Step, number[]>();
  #input: { endedAt?: number; isChecked?: boolean } | undefined;
  #hasRested = false;
  readonly #isProven: () => boolean;

  /** `isProven` tells whether a check has seen the effect of the last input. */
  constructor(isProven: () => boolean) {
    this.#isProven = isProven;
  }

  async beforeStep(step: Step, context: StepContext): Promise<void> {
    if (this.#input) this.#input.endedAt ??= performance.now();
    if (this.#input && step.kind === 'expect') this.#input.isChecked = true;
    if (kindOf(step).effect !== 'none') this.#hasRested = false;
    if (!isInput(step)) return;
    const next = [...stepsUpTo(context.following?.() ?? [], isInput)];
    await this.#noteAwaited(next, context);
    this.#before.clear();
    for (const each of next) {
      const subject = subjectOf(each, context);
      if (subject) this.#before.set(JSON.stringify(subject), await findingOf(each, subject, context));
    }
    this.#shownBefore = next.some(({ kind }) => kind === 'repeat') ? await textsShown(context.desktop) : undefined;
    this.#input = {};
  }

  async #noteAwaited(next: Step[], context: StepContext): Promise<void> {
    const absent: [string, Step[]][] = [];
    for (const [key, steps] of Map.groupBy(next, (each) => JSON.stringify(usualOf(each, context)))) {
      const [first] = steps;
      const usual = first && usualOf(first, context);
      if (usual && !(await holdsNow(usual, first.place.file, context))) absent.push([key, steps]);
    }
    // Only now, as a look may have let whenever send an input of its own.
    this.#awaited.clear();
    for (const [key, steps] of absent) this.#awaited.set(key, steps);
  }

  /** Waits for the answer to the last input, or for as long as that may take. Gives whether it has seen one. */
  async awaitFor(step: Step, context: StepContext): Promise<boolean> {
    const { desktop } = context;
    const subject = subjectOf(step, context);
    if (!subject) return false;
    for (;;) {
      const isAnswered = await this.#watch(step, subject, context);
      if (!this.#hasRested) await desktop.query('rest', { quietMs: briefRestMs, limitMs: answerMs });
      this.#hasRested = true;
      // The answer may have waited for what has just been dealt with.
      if (!(await desktop.waiter.handle())) return isAnswered;
    }
  }

  async #watch(step: Step, subject: Check, context: StepContext): Promise<boolean> {
    const { desktop, evidence } = context;
    const isAnswer = (now: string[], before?: string[]): boolean => {
      const fresh = now.filter(
        (text) => text.trim() && before && !before.includes(text) && !evidence?.hasEntered(text),
      );
      return fresh.length > 0 && !fresh.some(isInterim);
    };
    const isAnswerTo = async (each: Step, own = subjectOf(each, context)): Promise<boolean> =>
      own !== undefined && isAnswer(await findingOf(each, own, context), this.#before.get(JSON.stringify(own)));
    const usual = usualOf(step, context);
    const delays = this.#delays.get(step) ?? [];
    const usualMs = delays.length >= fullWaits ? 2 * Math.max(...delays) : Infinity;
    let [shown, changedAtMs] = [this.#shownBefore, 0];
    while (this.#input) {
      const waitedMs = performance.now() - (this.#input.endedAt ??= performance.now());
      if (await isAnswerTo(step, subject)) return true;
      const awaiting = this.#awaited.get(JSON.stringify(usual));
      for (const other of awaiting ?? []) if (other !== step && (await isAnswerTo(other))) return true;
      const isLate = waitedMs >= (subject.timeoutMs ?? answerMs);
      const isUsual = usual && (await holdsNow({ anywhere: isLate, ...usual }, step.place.file, context));
      if (isUsual && awaiting) return true;
      // With neither answer there, the app is still at work.
      const mayEnd = !usual || isUsual === true || waitedMs >= (usual.timeoutMs ?? desktop.waiter.timeoutMs);
      if (mayEnd && this.#input.isChecked && this.#isProven()) return false;
      const now = step.kind === 'repeat' && shown ? await textsShown(desktop) : undefined;
      if (now && now.join('\n') !== shown?.join('\n')) [shown, changedAtMs] = [now, waitedMs];
      const hasTurned = now !== undefined && isAnswer(now, this.#shownBefore);
      if (mayEnd && (isLate || (hasTurned && waitedMs >= usualMs))) {
        if (hasTurned) this.#delays.set(step, [...delays, changedAtMs]);
        return false;
      }
      if (!(await desktop.waiter.handle())) await sleep(lookEveryMs, desktop.waiter.signal);
    }
    return false;
  }
}
