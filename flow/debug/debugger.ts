// With --debug: a failure stops the flow, and a person moves it on from the console.
import { DeskhandError, type ErrorInfo } from '../../base/errors.ts';
import type { Move } from '../../protocol/questions.ts';
import type { StepContext } from '../context.ts';
import type { Flow, Step } from '../parse.ts';
import { placeOf } from '../report/words.ts';
import { type Failure, statusOf } from '../results.ts';
import { type Path, problemsOf } from '../source.ts';
import { describeStep } from '../steps.ts';
import { type Frame, graft } from './graft.ts';
import { askForMove } from './stop.ts';

/** With `staysPut`, its step has failed, and the person has said which one runs next. */
type Walk = Frame & { context: StepContext; staysPut?: boolean };

/** It watches over one run of a flow. */
export class Debugger {
  readonly #flow: Flow;
  readonly #reload: (file: string) => Promise<Flow>;
  /** Outermost first. */
  readonly #walks: Walk[] = [];
  /** Once it is `off`, the flow ends as it would with no debugger. `stopping` still has to fail a step for that. */
  #mode: 'running' | 'stepping' | 'stopping' | 'off' = 'running';
  /** What the flow has needed on its way, and where it first did. */
  readonly #helps = new Set<string>();
  #first: Pick<Failure, 'file' | 'line' | 'passes' | 'title'> | undefined;
  /** The step that began last, and the desktop's epoch then. */
  #last: { step: Step; epoch: number } | undefined;

  constructor(flow: Flow, reload: (file: string) => Promise<Flow>) {
    this.#flow = flow;
    this.#reload = reload;
  }

  async *walk(steps: Step[], context: StepContext): AsyncGenerator<Step> {
    const walk: Walk = { steps, index: 0, variables: context.variables, context };
    // Whoever steps past the last step may want to add another.
    const mayGrow = steps === this.#flow.steps || steps === this.#flow.after;
    this.#walks.push(walk);
    try {
      for (; ; walk.index += walk.staysPut ? 0 : 1) {
        const isDecided = walk.staysPut && walk.index < steps.length;
        if (this.#mode === 'stepping' && !isDecided && (walk.index < steps.length || mayGrow)) await this.#wait(walk);
        walk.staysPut = false;
        const step = steps[walk.index];
        if (!step) return;
        await this.#noteTakeover(context, step);
        yield step;
      }
    } finally {
      this.#walks.pop();
    }
  }

  assertNotStopped(): void {
    if (this.#mode !== 'stopping') return;
    this.#mode = 'off';
    throw new DeskhandError('stopped', 'A person stopped the flow before this step.');
  }

  async goesOnAfter(error: ErrorInfo | undefined): Promise<boolean> {
    const walk = this.#walks.at(-1);
    const step = walk?.steps[walk.index];
    if (!walk || !step || this.#isOff) return false;
    this.#note(step, `failed as ${error?.code}`, walk.context);
    // After a Ctrl-C, the report could no longer get them.
    await walk.context.footage?.album?.develop();
    await this.#wait(walk, error);
    walk.staysPut = !this.#isOff || walk.steps[walk.index] !== step;
    return !this.#isOff;
  }

  /** For a failure outside the steps, from which there is no way on. */
  async holdAt(path: Path, error: ErrorInfo, context: StepContext): Promise<void> {
    if (this.#isOff || statusOf(error) === 'cancelled') return;
    this.#mode = 'off';
    const standing = { place: this.#flow.source.placeOf(path), error, problems: [], notes: [] };
    await askForMove(this.#flow, standing, context).catch(() => undefined);
  }

  /** What keeps a flow that has reached its end from being a pass. */
  async blemishes(context: StepContext): Promise<Failure[]> {
    await this.#noteTakeover(context);
    const lines = [
      'The flow reached its end only with help, so this run does not count as a pass. Run the flow again.',
      ...this.#helps,
    ];
    return this.#first ? [{ ...this.#first, code: 'debugged', message: lines.join('\n  ') }] : [];
  }

  get #isOff(): boolean {
    return this.#mode === 'off';
  }

  /** Returns once the step at the walk's index is to run, or there is none. It never rejects. */
  async #wait(walk: Walk, failure?: ErrorInfo): Promise<void> {
    const { steps, context } = walk;
    const failed = steps[walk.index];
    let [problems, notes]: [string[], string[]] = [[], []];
    for (;;) {
      const shown = steps[walk.index];
      const { file, line } = (shown ?? steps.at(-1) ?? this.#last?.step)?.place ?? { file: this.#flow.file, line: 1 };
      const error = shown === failed ? failure : undefined;
      const standing = { place: { file, line }, step: shown, among: steps, error, problems, notes };
      const move = await askForMove(this.#flow, standing, context).catch((): Move => ({ to: 'stop' }));
      if (move.to === 'stop') {
        this.#mode = shown && !failure ? 'stopping' : 'off';
        return;
      }
      // These two go by the lines that the person was shown.
      if (move.to === 'skip' && shown) this.#skip(walk, shown);
      if (move.to === 'jump') this.#jump(walk, move.line);
      const { isUnsure, ...news } = await this.#readAgain();
      ({ problems, notes } = news);
      this.#mode = move.to === 'continue' ? 'running' : 'stepping';
      if (isUnsure) continue;
      const isPastEnd = walk.index >= steps.length;
      const isInner = this.#walks.length > 1 || steps === this.#flow.before;
      if (move.to === 'continue' || (isPastEnd ? isInner : move.to === 'step')) return;
      if (isPastEnd && !shown && move.to === 'step') notes = ['The file has no further step here. Add one, or finish.'];
    }
  }

  #skip(walk: Walk, step: Step): void {
    this.#note(step, 'was skipped', walk.context);
    // What a failed fill has left in its field must not fail the next click too.
    walk.context.desktop.waiter.form.clear();
    walk.index++;
  }

  #jump(walk: Walk, line: number | undefined): void {
    const index = walk.steps.findIndex(({ place }) => place.line === line);
    const step = walk.steps[index];
    if (!step) return;
    this.#note(step, 'was jumped to', walk.context);
    walk.index = index;
  }

  async #readAgain(): Promise<{ isUnsure: boolean; problems: string[]; notes: string[] }> {
    try {
      const { hasChanged, isUnsure, notes } = graft(this.#flow, await this.#reload(this.#flow.file), this.#walks);
      if (hasChanged) this.#helps.add('The flow was edited.');
      return { isUnsure: isUnsure || notes.length > 0, problems: [], notes };
    } catch (error) {
      return { isUnsure: true, problems: problemsOf(error), notes: [] };
    }
  }

  /** A person may also help while a step still waits, so that it never fails. `next` is about to begin. */
  async #noteTakeover(context: StepContext, next?: Step): Promise<void> {
    if (this.#isOff) return;
    const now = await context.desktop.query('peek', { refs: [] }).catch(() => undefined);
    const last = this.#last;
    if (!now) return;
    if (last && last.epoch !== now.epoch && !/^(ask|agent)$/.test(last.step.kind))
      this.#note(last.step, 'had a person take over', { passes: undefined });
    this.#last = next && { step: next, epoch: now.epoch };
  }

  #note(step: Step, what: string, { passes }: Pick<StepContext, 'passes'>): void {
    const { file, line } = step.place;
    this.#first ??= { file, line, passes, title: describeStep(step) };
    this.#helps.add(`${placeOf({ file, line, passes })} ${what}.`);
  }
}
