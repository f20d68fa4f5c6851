// Collects what a run, an MCP client or a person has done, and makes steps of it.
import { isDeepStrictEqual } from 'node:util';
import { DeskhandError } from '../../base/errors.ts';
import type { Action } from '../../protocol/actions.ts';
import type { InputContext } from '../../protocol/context.ts';
import { isUnechoed } from '../../protocol/echo.ts';
import { withTilde } from '../../protocol/home.ts';
import { mapLeaves } from '../variables.ts';
import { withoutPageScrolls, withPagesUnderDialogs } from './browsing.ts';
import { appWindows, distil } from './distil.ts';
import { type Filled, isControl, type Observed, toMoves, withHovers } from './moves.ts';
import { withoutRepeatedPasswords } from './passwords.ts';
import { Pastes } from './pastes.ts';
import type { RecordedStep } from './recorded-step.ts';

/** Inputs in a row, how things stood after them, and the steps that are no input which came next. */
type Stretch = { observed: Observed[]; after?: InputContext; endings: RecordedStep[] };

/** With `goesOn`, earlier steps have opened whatever is open. A run needs no `maxActions`, as its own limits hold. */
type Options = { goesOn?: boolean; maxActions?: number; isPerson?: boolean };

export const maxRecordedActions = 5000;

/** The next desktop has another home. */
const forAnyHome = <Value>(value: Value): Value =>
  mapLeaves(value, (leaf) => (typeof leaf === 'string' ? withTilde(leaf) : leaf)) as Value;

export class Recorder {
  /** How many inputs it has been given. */
  count = 0;
  readonly #options: Options;
  readonly #earlier: Stretch[] = [];
  #current: Stretch = { observed: [], endings: [] };
  #fault: string | undefined;
  /** Earlier steps, or a person, have opened whatever is open at the first input. */
  #opensNothing: boolean;

  constructor(options: Options = {}) {
    this.#options = options;
    this.#opensNothing = options.goesOn ?? false;
  }

  /** The latest input, which a caller may still add to, unless a step has followed it. */
  get last(): Observed | undefined {
    const { observed, endings } = this.#current;
    return endings.length > 0 ? undefined : observed.at(-1);
  }

  /** An input that has succeeded, and how things stood before it. */
  add(action: Action, before: InputContext | undefined, more: Pick<Observed, 'atMs' | 'held'> = {}): void {
    const { maxActions = Infinity } = this.#options;
    if (++this.count > maxActions) this.#fault ??= `A recording holds at most ${maxActions} actions. Make it in parts.`;
    if (!before) this.#fault ??= `What action ${this.count} aimed at is not known, so no flow can repeat it.`;
    if (this.#fault || !before) return;
    this.see(before);
    if (this.#current.endings.length > 0) {
      this.#earlier.push(this.#current);
      this.#current = { observed: [], endings: [] };
    }
    this.#current.observed.push({ action: 'path' in action ? action : { ...before.at, ...action }, before, ...more });
    this.#current.after = undefined;
  }

  /** How things stand now, which is what came of the last input. */
  see(now: InputContext | undefined): void {
    const { last } = this;
    if (last && now && isUnechoed(last.action, last.before, now)) last.isUnechoed = true;
    const stretch = this.#current;
    if (!stretch.endings.length || !stretch.after) stretch.after = now ?? stretch.after;
  }

  /** The inputs since `count` was this have filled one control. A slider, a number, a date or a cell takes other keys for each value. */
  asFill(since: number, filled: Filled): void {
    const { observed } = this.#current;
    const own = observed.slice(Math.max(observed.length - (this.count - since), 0));
    const first = own.find(({ action }) => action.type === 'click' || action.type === 'move');
    const [control] = first?.before.points ?? [];
    if (!first || !isControl(control) || own.some(({ action }) => action.type === 'type' && action.secret)) return;
    if (control.hasPieces || /^(slider|spinbutton|cell)$/.test(control.role ?? ''))
      observed.splice(observed.indexOf(first), Infinity, { ...first, filled });
  }

  /** Drops the latest input, which has turned out to be a part of the next. */
  takeBack(): void {
    if (this.last) this.#current.observed.pop();
  }

  addStep(step: RecordedStep): void {
    this.#current.endings.push(step);
  }

  /** What a person did is not recorded, and is no result of the input before it. The flow asks for one at that point. */
  addTakeover(reason?: string): void {
    const stretch = this.#current;
    const step = { kind: 'ask', args: reason || 'Do by hand what you did here, then hand back.' };
    this.#opensNothing ||= this.count === 0;
    stretch.after ??= unchanged(stretch);
    if (!isDeepStrictEqual(stretch.endings.at(-1), step)) this.addStep(step);
  }

  /** `split` can cut an input into pieces. */
  steps(split = (action: Action): Action[] => [action]): RecordedStep[] {
    if (this.#fault) throw new DeskhandError('not_recordable', this.#fault);
    const steps: RecordedStep[] = [];
    let unopened: Set<number> | undefined;
    const pastes = new Pastes(this.#opensNothing);
    for (const stretch of [...this.#earlier, this.#current]) {
      const observed = stretch.observed.flatMap((input) =>
        split(input.action).map((action) => forAnyHome({ ...input, action })),
      );
      const after = forAnyHome(stretch.after ?? unchanged(stretch));
      if (after && observed[0]) {
        unopened ??= appWindows(this.#opensNothing ? undefined : observed[0].before);
        const moves = withoutPageScrolls(withPagesUnderDialogs(pastes.asTyping(toMoves(observed, after))));
        steps.push(...distil(this.#options.isPerson ? withHovers(moves) : moves, unopened));
      }
      steps.push(...stretch.endings.map((step) => (step.kind === 'close' ? forAnyHome(step) : step)));
      if (stretch.endings.some(({ kind }) => kind === 'ask')) pastes.allowForCopy();
    }
    return withoutRepeatedPasswords(steps);
  }
}

/** If nothing was seen after the last input, what came of it is not known. */
function unchanged({ observed }: Stretch): InputContext | undefined {
  const before = observed.at(-1)?.before;
  return before && { ...before, watched: undefined };
}
