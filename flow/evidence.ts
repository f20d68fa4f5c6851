// A message, a record or a file that was there before some input says nothing about that input.
// This notes what each check finds before the input, and holds what it finds afterwards against that.

import { quote } from '../base/text.ts';
import { NotYet } from '../library/waiter.ts';
import { runCheck } from './checks.ts';
import type { StepContext } from './context.ts';
import type { Check } from './fields.ts';
import type { Step } from './parse.ts';
import { type Finding, hasNewLine, holdsWhole, sight, sightTarget, soughtText } from './sighting.ts';
import { argOf, kindOf } from './step-kinds.ts';
import { isSameStamp } from './transfer.ts';
import { stepsIn, variablesBelow, walk } from './tree.ts';
import { holdersOf, substitute, textOfVariable, type Variables, variablesIn, withValues } from './variables.ts';

type Upcoming = { step: Step; check: Check };

type Pass = { hasActed?: true; hasChecked?: true; hasSeenNew?: true };

/** A look costs time. Checks that hold no variable can only add evidence, so the last few of them will do. */
const maxPlainLooks = 8;
/** How long a file that already fits gets to be written again, or its app to ask something. */
const rewriteMs = 1500;

const keyOf = (check: Check): string => JSON.stringify({ ...check, timeoutMs: undefined });
const isLasting = ({ file, command, request }: Check): boolean => Boolean(file ?? command ?? request);

const tooOld = (seen: string, details: string[] = []): NotYet =>
  new NotYet(seen, 'expect_failed', [
    ...details,
    'What was there before the input proves nothing. If it is meant to stay as it was, put the same check before the input too.',
  ]);

/** The checks that follow `from`, as far as their variables have values yet. */
function checksAfter(from: Step, steps: Step[], variables: Variables): Upcoming[] {
  const upcoming: Upcoming[] = [];
  const scopes = new Map<Step | undefined, Variables>([[undefined, variables]]);
  let hasBegun = !stepsIn(steps).includes(from);
  for (const { step, parent } of walk(steps)) {
    hasBegun ||= step === from;
    const known = scopes.get(parent);
    scopes.delete(step);
    if (!known) continue;
    const fill = (text: string): string => substitute(text, known);
    const isKnown = (data: unknown): boolean =>
      variablesIn(data).every((name) => textOfVariable(name, known) !== undefined);
    if (step.bodies ?? (step.fragment && isKnown(step.args))) scopes.set(step, variablesBelow(step, known));
    if (step.kind !== 'expect' || step.args.expr || step.args.judge !== undefined || !hasBegun) continue;
    const { args } = step;
    if (isKnown(args)) upcoming.push({ step, check: withValues(args, known) });
    // Its text may be still to be read, but whether the file is written again can be told.
    else if (args.file && isKnown(args.file)) upcoming.push({ step, check: { file: fill(args.file) } });
  }
  return upcoming;
}

export class Evidence {
  /** Since the last input, a check has found something new. */
  isLastInputProven = true;
  /** That was a check of a file, a command or a request. */
  isStored = false;
  /** Some new evidence holds a variable's value, so it is not the late answer to another row. */
  namesOwnValue = false;
  readonly #context: StepContext;
  /** Steps whose checks are still to be looked at, just before their first input. */
  #due: { steps: Step[]; variables?: Variables }[] = [];
  readonly #before = new Map<string, Finding>();
  /** Checks that have passed before any input. When one comes again, it asks that nothing has changed. */
  readonly #preconditions = new Set<string>();
  /** Each check as it was the last time that it passed. */
  readonly #lastPassed = new Map<Step, string>();
  /** The checks that have found something new. */
  readonly #witnesses = new Set<Step>();
  readonly #usedFragments = new Set<Step[]>();
  /** The row's values, and whatever else the input has held. */
  #entered = new Set<string | undefined>();
  #lastInput: Step | undefined;
  /** Those that were open before the very first input. */
  #dialogs: number[] | undefined;
  #isRow = false;
  #hasActed = false;
  #hasPassed = false;
  #hasSeenNew = false;
  /** The variables whose value the app has given in answer to some input. */
  readonly #answers = new Set<string>();
  /** What has happened in the innermost pass of a loop. */
  #pass: Pass | undefined;
  /** A pass was checked, on nothing but what was there before it. */
  #hasDoubtfulPass = false;

  constructor(context: StepContext) {
    this.#context = context;
  }

  /** With no input there is nothing for a check to be older than. */
  get isVerified(): boolean {
    return this.#hasActed ? this.#hasSeenNew && !this.#hasDoubtfulPass : this.#hasPassed;
  }

  isVerifiedBy(checks: Step[]): boolean {
    return checks.some((step) => this.#witnesses.has(step));
  }

  /** How many more times a check finds its text now than before the input. */
  async gainOf(step: Step, check: Check): Promise<number> {
    const before = soughtText(check) === undefined ? undefined : this.#before.get(keyOf(check));
    return before ? (await sight(check, step.place.file, this.#context)).lines.length - before.lines.length : 0;
  }

  /** Starts on a flow's steps, or with `values` on those of one row. */
  begin(steps: Step[], values?: string[]): void {
    this.#due = [{ steps }];
    this.#entered = new Set(values);
    this.#isRow = values !== undefined;
    this.#hasActed = this.#hasPassed = this.#hasSeenNew = this.#hasDoubtfulPass = this.isStored = false;
    this.#pass = undefined;
    this.namesOwnValue = false;
    for (const kept of [this.#before, this.#usedFragments, this.#answers, this.#witnesses]) kept.clear();
    // What a flow's `before` has checked counts for its steps.
    if (this.#isRow) this.#preconditions.clear();
  }

  /** Starts on a model's task, whose input is not known step by step. `values` are those that it is to enter. */
  beginTask(checks: Upcoming[], values: string[]): Promise<void> {
    this.#entered = new Set(values);
    return this.#note(checks);
  }

  /** A fragment that runs a second time must not live on what its first run left. */
  enterFragment(steps: Step[], variables: Variables): void {
    if (this.#usedFragments.has(steps)) this.#due.push({ steps, variables });
    this.#usedFragments.add(steps);
  }

  leaveFragment(steps: Step[]): void {
    this.#due = this.#due.filter((due) => due.steps !== steps);
  }

  /** Nor must a pass of a loop. Gives the function to call at its end. */
  enterPass(steps: Step[], variables: Variables): () => void {
    const outer = this.#pass;
    const pass: Pass = {};
    this.#due.push({ steps, variables });
    this.#pass = pass;
    return () => {
      this.leaveFragment(steps);
      this.#hasDoubtfulPass ||= Boolean(pass.hasActed && pass.hasChecked && !pass.hasSeenNew);
      this.#pass = outer && Object.assign(outer, pass);
    };
  }

  /** `origin` is whether the value is new from the app, or else the variables that it is made of. */
  noteValue(name: string, origin: boolean | string[]): void {
    const isAnswer = Array.isArray(origin) ? this.#holdsAnswer(origin) : origin && this.#hasActed;
    this.#answers[isAnswer ? 'add' : 'delete'](name);
  }

  #holdsAnswer(names: string[]): boolean {
    return names.flatMap(holdersOf).some((name) => this.#answers.has(name));
  }

  /** Whether the row or some input has held this text. */
  hasEntered(text: string): boolean {
    return this.#entered.has(text);
  }

  /** `outermost` are the variables of the steps that `begin` was given. */
  async beforeStep(step: Step, variables: Variables, outermost: Variables): Promise<void> {
    const { effect } = kindOf(step);
    // A flow's commands set the scene. A row's may be its whole work.
    if (effect === 'none' || (effect === 'command' && !this.#isRow)) return;
    // The page that a row goes to has its own words, which are no answer to the input that follows.
    const onlyArrives = /^(goto|tab)$/.test(step.kind) && !step.args.commits;
    for (const due of onlyArrives ? this.#due : this.#due.splice(0))
      await this.#note(checksAfter(step, due.steps, due.variables ?? outermost));
    for (const name of variablesIn(step.args)) this.#entered.add(textOfVariable(name, variables) ?? '');
    const typed = argOf(step, 'types') ?? '';
    if (variablesIn(typed).length === 0) this.#entered.add(typed.trim());
    this.#lastInput = step;
    if (this.#pass) this.#pass.hasActed = true;
    this.isStored = false;
    if (effect === 'input') this.isLastInputProven = false;
  }

  /** Looks at what these checks find now. Whatever follows counts as input. */
  async #note(upcoming: Upcoming[]): Promise<void> {
    const { desktop } = this.#context;
    // A picture's check writes files, and a request's sees only new ones. A command may be slow, so only rows run it.
    const lookable = upcoming.filter(
      ({ check }) => !check.screenshot && !check.request && (this.#isRow || !check.command),
    );
    const isPlain = ({ step, check }: Upcoming): boolean => !check.file && variablesIn(step.args).length === 0;
    const spared = new Set(lookable.filter(isPlain).slice(0, -maxPlainLooks));
    this.#dialogs ??= (await desktop.windows()).filter(({ isDialog }) => isDialog).map(({ id }) => id);
    for (const { step, check } of lookable.filter((each) => !spared.has(each)))
      this.#before.set(keyOf(check), await sight(check, step.place.file, this.#context));
    this.#hasActed = true;
  }

  /** Whether a dialog has opened since the first input, and is still there. */
  async asksSomething(): Promise<string | undefined> {
    const windows = await this.#context.desktop.windows();
    const dialog = windows.find(
      ({ id, isDialog, minimized }) => isDialog && !minimized && !this.#dialogs?.includes(id),
    );
    return dialog && `the dialog ${quote(dialog.title)} is still open`;
  }

  /** Runs an `expect` step. `check` is its arguments with the variables replaced. */
  async check(step: Step, check: Check, context: StepContext): Promise<void> {
    const key = keyOf(check);
    const before = this.#before.get(key) ?? (check.file && this.#before.get(keyOf({ file: check.file })));
    await runCheck(check, step.place.file, context);
    const isUnseen = check.count !== 0 && Boolean(check.screenshot ?? check.request ?? (!this.#isRow && check.command));
    const isWorkedOut = check.expr !== undefined && this.#holdsAnswer(await check.expr.names());
    const isNew = before ? await this.#awaitNews(step, check, before, context) : isUnseen || isWorkedOut;
    this.#lastPassed.set(step, key);
    this.#hasPassed = true;
    if (!this.#hasActed) this.#preconditions.add(key);
    if (this.#pass) this.#pass.hasChecked = true;
    if (!isNew && this.#pass?.hasActed)
      context.desktop.waiter.note('This check found only what was there before this pass.');
    if (!isNew) return;
    this.#witnesses.add(step);
    this.namesOwnValue ||= variablesIn(step.args).length > 0;
    this.#hasSeenNew = true;
    if (this.#pass) this.#pass.hasSeenNew = true;
    // Only what was stored, or worked out from the app's own figures, can vouch for every pass.
    else if (isLasting(check) || check.expr) this.#hasDoubtfulPass = false;
    // Its values may be older than the last input.
    if (check.expr) return;
    // Text that was typed earlier was on the screen before the click on Save, too.
    const isTyping = this.#lastInput !== undefined && argOf(this.#lastInput, 'types') !== undefined;
    this.isLastInputProven ||= isLasting(check) || isTyping || !this.#entered.has(soughtText(check) ?? check.value);
    this.isStored ||= isLasting(check);
  }

  /** The check holds. This gives whether on new evidence, and rejects if old evidence is all there is, and will not do. */
  async #awaitNews(step: Step, check: Check, before: Finding, context: StepContext): Promise<boolean> {
    const { waiter } = context.desktop;
    const sought = soughtText(check);
    if (check.exists === false) return before.stamp !== undefined;
    // What a row has typed is no sign that the app took it.
    const mayBeEcho = this.#isRow && !isLasting(check) && this.#entered.has(sought ?? check.value);
    if (before.lines.length === 0 && !mayBeEcho) return true;
    if (!check.file && sought === undefined)
      return before.lines.length === 0 && !(await sightTarget(check, step.place.file, context)).isInFields;
    const key = keyOf(check);
    const isAboutInput = this.#isAboutInput(step, check, context.variables);
    const mustBeNew = isAboutInput && (check.file !== undefined || this.#lastPassed.get(step) !== key);
    const template = step.kind === 'expect' ? (soughtText(step.args) ?? '') : '';
    const patientUntil = performance.now() + Math.min(rewriteMs, check.timeoutMs ?? waiter.timeoutMs);
    const expected = check.file ? `the input to change ${check.file}` : `the input to bring up ${quote(sought ?? '')}`;
    return waiter.until({ expected }, { timeout: check.timeoutMs }, async () => {
      const now = await sight(check, step.place.file, context);
      const isWritten = !isSameStamp(now.stamp, before.stamp);
      const isLonger = sought !== undefined && !now.lines.some((line) => holdsWhole(line, sought, template));
      // A clock on the same line does not make an old value new.
      const isNew = hasNewLine(now, before, mustBeNew && isLonger ? sought : undefined);
      if (isNew && (isWritten || !check.file)) return !(mayBeEcho && now.isInFields);
      if (this.#preconditions.has(key)) return isWritten;
      if (check.file && !isWritten) {
        const asking = await this.asksSomething();
        if (!asking && !mustBeNew && performance.now() >= patientUntil) return false;
        return tooOld('the file had not been written', asking ? [`Also, ${asking}.`] : []);
      }
      if (mustBeNew && isLonger && this.#lastPassed.get(step) !== key)
        return tooOld(`found only the earlier ${quote(now.lines[0] ?? '')}`);
      // A book may be written again also for a row that was turned down.
      return isWritten && !(this.#isRow && sought);
    });
  }

  /** Whether the check looks for a value that the input held. */
  #isAboutInput(step: Step, { contains, equals }: Check, variables: Variables): boolean {
    const written = step.kind === 'expect' ? [soughtText(step.args), step.args.equals, step.args.file] : [];
    const values = [
      ...variablesIn(written).map((name) => textOfVariable(name, variables)),
      contains?.trim(),
      equals?.trim(),
    ];
    return values.some((value) => value && this.#entered.has(value));
  }
}
