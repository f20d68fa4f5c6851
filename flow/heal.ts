// With --heal or --assist: a model or a person does the one step that has failed, and what they did becomes steps.
import { codeOf, DeskhandError, messageOf } from '../base/errors.ts';
import { sightOf } from './conditions.ts';
import type { Notes, StepContext } from './context.ts';
import { dialogMetBy, dialogsInTheWay, isCheck, isMissing, isUndone, lacksItsWindow } from './heal/causes.ts';
import { askModel, askPerson } from './heal/helpers.ts';
import { inputsAmong, judge } from './heal/judge.ts';
import { branchFor, type NewSteps, replacementFor } from './heal/lines.ts';
import { describe, names, Refusal, type Trial } from './heal/trial.ts';
import { dismissalsIn } from './heal/ways.ts';
import type { Flow, Step } from './parse.ts';
import { performStep } from './perform.ts';
import type { RecordedStep } from './record/recorded-step.ts';
import type { Healing } from './results.ts';
import { describeStep } from './steps.ts';
import { allStepsOf } from './tree.ts';

type Placed = NonNullable<Healing['placed']>;

/** Beside the trial: why the step failed, the dialogs that stopped it, and where steps that close them belong. */
type Case = Trial & { missed: unknown; strangers: number[]; placed: Placed };

/** A dialog that keeps coming back must not hold a check up for ever. */
const maxClearings = 3;

const inputCount = async ({ desktop }: StepContext): Promise<number> =>
  (await desktop.waiter.queryWhenFree('peek', { refs: [] })).inputs;

/** Performs the steps of one run of a flow, and remembers those that it had to heal. */
export class Healer {
  readonly healings: Healing[] = [];
  readonly #flow: Flow;
  readonly #out: string;
  readonly #hasModel: boolean;
  #hasPerson: boolean;
  readonly #replacements = new Map<Step, Step[]>();
  /** The `if` steps that close a dialog before a step, or after the last. */
  readonly #dismissals: Record<Placed, Map<Step, NewSteps[]>> = { before: new Map(), after: new Map() };
  /** Steps that have found their target. If it is missing in a later pass, it was not renamed. */
  readonly #proven = new Set<Step>();
  /** What a person has done about a dialog ahead of this step. They may have gone on to do the step too. */
  #cleared: { step: Step; isDone: boolean } | undefined;

  constructor(flow: Flow, { out, heal, assist }: { out: string; heal?: boolean; assist?: boolean }) {
    this.#flow = flow;
    this.#out = out;
    this.#hasModel = heal === true;
    this.#hasPerson = assist === true;
  }

  /** `guard` rejects while an unexpected dialog is open. `begin` notes how things stand before the step's input. */
  async getPastDialogs(
    step: Step,
    context: StepContext,
    { placed, guard, begin }: { placed: Placed; guard: () => Promise<void>; begin?: () => Promise<void> },
  ): Promise<void> {
    for (let dismissed = await this.#dismiss(step, placed, context); ; ) {
      if (dismissed) this.#cleared = { step, isDone: false };
      const missed = await dialogMetBy(guard());
      if (!missed) return;
      // One that comes back after it was closed is no longer harmless.
      if (!dismissed && (dismissed = await this.#dismiss(step, placed, context))) continue;
      // Steps that close a dialog within a window cannot be told from any others.
      if (!this.#hasPerson || context.dialogs?.strangers.length === 0) throw missed;
      await begin?.();
      const isDone = await this.#byPerson({ ...(await this.#caseOf(step, missed, context)), placed }, {});
      this.#cleared = { step, isDone };
      if (isDone) return;
    }
  }

  async perform(step: Step, _title: string, context: StepContext, notes: Notes): Promise<void> {
    const cleared = this.#cleared?.step === step ? this.#cleared : undefined;
    this.#cleared = undefined;
    if (cleared) notes.healed = true;
    if (cleared?.isDone || (await this.#reuse(step, context, notes))) return;
    for (let round = 0; ; round++) {
      try {
        await performStep(step, context, notes);
        this.#proven.add(step);
        return;
      } catch (error) {
        if (isCheck(step, error) && round < maxClearings && (await this.#clearFor(step, context, notes))) continue;
        if (!isUndone(step, error) || (await lacksItsWindow(step, context))) throw error;
        // A dialog that came while the step waited is the real cause.
        const stopped = await dialogMetBy(context.dialogs?.afterFailure(step, context));
        const missed = stopped ?? error;
        const failed = await this.#caseOf(step, missed, context);
        const isForModel =
          this.#hasModel && round === 0 && isMissing(step, missed) && !(context.passes && this.#proven.has(step));
        if (await (isForModel ? this.#byModel(failed, notes) : this.#byPerson(failed, notes))) return;
        await context.dialogs?.beforeStep(step, context);
      }
    }
  }

  /** Gives whether a dialog was in the way of a check, and has gone. */
  async #clearFor(step: Step, context: StepContext, notes: Notes): Promise<boolean> {
    const guard = async (): Promise<void> => context.dialogs?.afterFailure(step, context);
    if (!this.#hasPerson || notes.graded || !(await dialogMetBy(guard()))) return false;
    await this.getPastDialogs(step, context, { placed: 'before', guard });
    this.#cleared = undefined;
    notes.healed = true;
    return true;
  }

  async #caseOf(step: Step, missed: unknown, context: StepContext): Promise<Case> {
    const { desktop } = context;
    const filled = new Set(desktop.waiter.form.entries.keys());
    const focus = (await desktop.waiter.queryWhenFree('focus', {}))?.ref;
    const strangers = await dialogsInTheWay(missed, context);
    return {
      step,
      context,
      missed,
      strangers,
      focus,
      filled,
      all: allStepsOf(this.#flow),
      by: 'person',
      placed: 'before',
    };
  }

  /** Gives whether it has closed any. */
  async #dismiss(step: Step, placed: Placed, context: StepContext): Promise<boolean> {
    let hasClosed = false;
    for (const branch of (this.#dismissals[placed].get(step) ?? []).flatMap(({ steps }) => steps)) {
      if (!(await sightOf(branch, context))) continue;
      for (const each of branch.bodies?.then ?? []) await performStep(each, context);
      hasClosed = true;
    }
    return hasClosed;
  }

  /** A replacement that cannot even begin is dropped. */
  async #reuse(step: Step, context: StepContext, notes: Notes): Promise<boolean> {
    const steps = this.#replacements.get(step);
    if (!steps) return false;
    const { healed } = notes;
    notes.healed = true;
    for (const [index, each] of steps.entries()) {
      try {
        await performStep(each, context);
      } catch (error) {
        if (index > 0 || !isMissing(each, error)) throw error;
        this.#replacements.delete(step);
        notes.healed = healed;
        return false;
      }
    }
    return true;
  }

  /** Gives false if the model only closed a notice, or gave up with the app as it was, so that a person can go on. */
  async #byModel(failed: Case, notes: Notes): Promise<boolean> {
    const { step, missed, context } = failed;
    const inputs = await inputCount(context);
    const did = await askModel(step, missed, context, notes).catch(async (error: unknown) => {
      if (!this.#hasPerson || codeOf(error) !== 'not_healed' || inputs !== (await inputCount(context))) throw error;
    });
    return did !== undefined && this.#accept(did, { ...failed, by: 'model' }, notes);
  }

  /** Gives whether the step is done. Otherwise it is to be tried again. */
  async #byPerson(failed: Case, notes: Notes): Promise<boolean> {
    const { step, missed, context } = failed;
    if (!this.#hasPerson) throw missed;
    const { decision, recorded = [], hasTouched } = await askPerson(step, missed, context);
    if (decision === 'approved') return this.#accept(recorded, failed, notes);
    // Otherwise each row of a batch that nobody watches would wait in vain.
    this.#hasPerson = decision !== 'unanswered';
    const why =
      decision === 'unanswered'
        ? 'Nobody came to do the step.'
        : hasTouched
          ? 'A person gave up on the step.'
          : 'A person declined to do the step.';
    throw new DeskhandError(
      hasTouched ? 'not_healed' : (codeOf(missed) ?? 'not_healed'),
      `${messageOf(missed)}\n${why}`,
    );
  }

  async #accept(did: RecordedStep[], failed: Case, notes: Notes): Promise<boolean> {
    const { step, missed, by, placed } = failed;
    const { dismissals, rest } = dismissalsIn(inputsAmong(did), failed, failed.strangers);
    try {
      const isStep = rest.length > 0 || (by === 'model' && dismissals.length === 0);
      if (isStep && (placed === 'after' || /^(expect|read)$/.test(step.kind)))
        throw new Refusal('did more than close the dialog');
      if (isStep) await this.#replace(rest, failed, notes);
      for (const dismissal of dismissals) {
        const known = [...(this.#dismissals[placed].get(step) ?? []), await branchFor(dismissal, failed, this.#out)];
        this.#dismissals[placed].set(step, known);
        const review = known.find((each) => each.review)?.review;
        this.#note(failed, { placed, steps: known.flatMap(({ texts }) => texts), review }, notes);
      }
      return isStep;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      throw new DeskhandError(
        'not_healed',
        `${messageOf(missed)}\nThe ${by} ${error.message}. Look at what the app holds now, and correct the step.`,
      );
    }
  }

  async #replace(inputs: RecordedStep[], failed: Case, notes: Notes): Promise<void> {
    const { step, context, strangers } = failed;
    const { waiter } = context.desktop;
    await waiter.checkApps();
    const now = await waiter.queryWhenFree('context', { points: [] });
    const { popups } = await waiter.queryWhenFree('peek', { refs: [] });
    const ending = judge(inputs, { ...now, hasPopup: popups > 0 }, failed);
    const isAsWritten = names(step, ending.own, context.variables);
    if (codeOf(failed.missed) === 'timeout' && !isAsWritten)
      throw new Refusal(`did ${describe(ending.own)}, though the step's own target is there`);
    const { texts, steps, review } = await replacementFor(ending, failed, this.#out);
    context.dialogs?.allow(steps);
    const last = steps.at(-1);
    if (last && !ending.isDone) await performStep(last, context);
    // Only the dialog was in its way.
    if (strangers.length > 0 && steps.length === 1 && isAsWritten) return;
    // In another row, another of them may be at that place.
    const isByPlace = codeOf(failed.missed) === 'ambiguous' && review !== undefined;
    const unpatched = isByPlace
      ? 'it chooses by place among several that fit, which only a person can'
      : this.#proven.has(step)
        ? 'the step has worked as it is written'
        : undefined;
    if (!unpatched) this.#replacements.set(step, steps);
    this.#note(failed, { steps: texts, review, unpatched }, notes);
  }

  #note(
    { step, context, by }: Case,
    what: Pick<Healing, 'placed' | 'steps' | 'review' | 'unpatched'>,
    notes: Notes,
  ): void {
    notes.healed = true;
    const run = by === 'model' ? notes.run : undefined;
    this.healings.push({ ...step.place, passes: context.passes, title: describeStep(step), by, run, ...what });
  }
}
