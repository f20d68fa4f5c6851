// Notes what one client does, so that it can become a flow.
import { type Action, aimOf } from '../../desktop/actions.ts';
import type { Computer } from '../../desktop/computer.ts';
import { DeskhandError } from '../../desktop/errors.ts';
import type { Context } from '../../desktop/find/context.ts';
import type { QueryResult } from '../../desktop/queries.ts';
import { distil, type Step } from '../../flow/record/distil.ts';
import { type Observed, toMoves } from '../../flow/record/moves.ts';
import { withoutRepeatedPasswords } from '../../flow/record/passwords.ts';

/** Inputs in a row, and the step that is no input which ended them. */
type Stretch = { observed: Observed[]; last?: Context; ending?: Step };

const maxActions = 5000;

export class Recorder {
  readonly #computer: Computer;
  #earlier: Stretch[] = [];
  #observed: Observed[] = [];
  #count = 0;
  #fault: string | undefined;
  #focus: string | undefined;

  constructor(computer: Computer) {
    this.#computer = computer;
  }

  /** What an action is about to be done to. Not knowing must never fail the action. */
  context(action?: Action): Promise<QueryResult<'context'> | undefined> {
    const previous = this.#observed.findLast((each) => each.action.type !== 'move');
    return this.#computer
      .query('context', {
        ...aimOf(action),
        watch: this.#focus,
        scrolled: previous?.action.type === 'scroll' && action?.type !== 'scroll',
      })
      .catch(() => undefined);
  }

  add(action: Action, before: QueryResult<'context'> | undefined): void {
    if (++this.#count > maxActions) this.#fault ??= `A recording holds at most ${maxActions} actions.`;
    if (!before) this.#fault ??= `What action ${this.#count} aimed at is not known.`;
    if (this.#fault || !before) return;
    this.#focus = before.focus?.ref;
    this.#observed.push({ action: 'path' in action ? action : { ...before.at, ...action }, before });
  }

  addClosing(id: number, before: Context | undefined): void {
    const title = before?.windows.find((window) => window.id === id)?.title;
    // A window that is closed before anything else is done will not be there on a fresh desktop.
    if (title !== undefined && this.#count > 0) this.#end({ kind: 'close', args: title }, before);
  }

  /** What a person did is not recorded, so the flow asks for one at that point. */
  addTakeover(): void {
    if (this.#observed.length === 0 && this.#earlier.at(-1)?.ending?.kind === 'ask') return;
    this.#end({ kind: 'ask', args: 'Do by hand what you did here, then hand back.' });
  }

  /** A recording that can never become a flow is dropped, so that the next one can. */
  async steps(): Promise<Step[]> {
    if (this.#count === 0) throw new DeskhandError('not_recordable', 'Nothing has been done that a flow could repeat.');
    const stretches: Stretch[] = [...this.#earlier, { observed: this.#observed, last: await this.context() }];
    const steps: Step[] = [];
    try {
      if (this.#fault) throw new DeskhandError('not_recordable', this.#fault);
      for (const { observed, last, ending } of stretches) {
        const before = observed.at(-1)?.before;
        if (before)
          steps.push(...distil(toMoves(observed, last ?? { ...before, watched: undefined }), steps.length > 0));
        if (ending) steps.push(ending);
      }
      if (steps.length === 0) throw new DeskhandError('not_recordable', 'Nothing that was done needs repeating.');
    } catch (error) {
      if (!(error instanceof DeskhandError)) throw error;
      this.clear();
      throw new DeskhandError(error.code, `${error.message} The recording starts again from here.`);
    }
    return withoutRepeatedPasswords(steps);
  }

  clear(): void {
    this.#earlier = [];
    this.#observed = [];
    this.#count = 0;
    this.#fault = undefined;
  }

  #end(ending: Step, last?: Context): void {
    if (this.#count < maxActions) this.#earlier.push({ observed: this.#observed.splice(0), last, ending });
    else this.#fault ??= `A recording holds at most ${maxActions} actions.`;
  }
}
