// With `otherDialogs: stop`, a dialog that no step of the flow names is taken for an error.
import { quote, quoteUpTo } from '../base/text.ts';
import { NotYet, type Waiter } from '../library/waiter.ts';
import type { Found } from '../protocol/matches.ts';
import type { WindowFacts } from '../protocol/queries.ts';
import { matches, relativesOf, whole, type WrittenTarget } from '../protocol/targets.ts';
import type { StepContext } from './context.ts';
import type { Flow, Step } from './parse.ts';
import { canStore } from './step-kinds.ts';
import { allStepsOf, stepsIn } from './tree.ts';
import { substitute, textOfVariable, type Variables, variablesIn } from './variables.ts';

/** The step has had its wait. This is for a dialog that is just closing. */
const afterFailureMs = 500;

/** A dialog that a target names by its role alone counts as one with no title. */
function titlesIn(target: WrittenTarget & Partial<Record<'in' | 'from' | 'to', unknown>>): string[] {
  const inner = [target.in, target.from, target.to].filter((each) => typeof each === 'object' && each !== null);
  const own = [target.window, target.role === 'dialog' ? (target.name ?? '') : undefined];
  return [...own.filter((title) => title !== undefined), ...[...inner, ...relativesOf(target)].flatMap(titlesIn)];
}

function titlesOf(steps: Step[], variables: Variables): string[] {
  return steps
    .filter(({ args }) => !('visible' in args && args.visible === false) && !('count' in args && args.count === 0))
    .flatMap(({ args }) => titlesIn(args as WrittenTarget))
    .filter((title) => variablesIn(title).every((name) => textOfVariable(name, variables) !== undefined))
    .map((title) => substitute(title, variables));
}

/** An `if` that knows a dialog by its words does not expect another with the same title. */
const goesByWords = ({ kind, args }: Step): boolean =>
  kind === 'if' && (args.text ?? args.matches) !== undefined && (args.within ?? args).role === 'dialog';

/** Those that a page or an app draws within its window. */
async function innerDialogs(waiter: Waiter): Promise<Found[]> {
  const { matches: all } = await waiter.query('look', { target: { role: 'dialog' }, all: true });
  return all.filter(({ inWindow }) => inWindow !== undefined);
}

function unexpected(title: string, text?: string): NotYet {
  const says = text ? `, and says ${quoteUpTo(300, text.replaceAll('\n', ' '))}` : '';
  return new NotYet(`${title ? `the dialog ${quote(title)}` : 'a dialog'} is open${says}`, 'unexpected_dialog', [
    "No step expects this dialog here. If it is harmless, add steps that close it to the flow's whenever list.",
  ]);
}

/** Watches over one list of steps, however often that runs. */
class DialogGuard {
  strangers: number[] = [];
  readonly #flow: Flow;
  /** With `--debug`, they may change between two steps. */
  readonly #steps: Step[];
  readonly #allowed: Step[] = [];
  #earlier: number[] | undefined;
  #earlierInner: string[] | undefined;

  constructor(flow: Flow, steps: Step[]) {
    this.#flow = flow;
    this.#steps = steps;
  }

  get #own(): Step[] {
    return stepsIn(this.#steps);
  }

  get hasSeenInput(): boolean {
    return this.#earlier !== undefined;
  }

  /** The dialogs that these steps name are expected too. */
  allow(steps: Step[]): void {
    this.#allowed.push(...steps);
  }

  async beforeStep(step: Step, context: StepContext): Promise<void> {
    if (!canStore(step) || !this.#own.includes(step)) return;
    this.#earlierInner ??= (await innerDialogs(context.desktop.waiter)).map(({ ref }) => ref);
    await this.#untilOnlyNamed(step, context, step.args.timeoutMs);
  }

  /** Rejects if a dialog is open that may be why the step has failed. */
  async afterFailure(step: Step, context: StepContext): Promise<void> {
    if (this.hasSeenInput && this.#own.includes(step)) await this.#untilOnlyNamed(step, context, afterFailureMs);
  }

  /** A sentence for a failed step's message, if a dialog that no step names has come up. Its words are often the cause. */
  async remark({ desktop, variables }: StepContext): Promise<string | undefined> {
    if (!this.hasSeenInput) return undefined;
    const titles = titlesOf(allStepsOf(this.#flow), variables);
    const { matches: all } = await desktop.query('look', { target: { role: 'dialog' }, all: true });
    const isNew = ({ ref, inWindow, windowId }: Found): boolean =>
      !(inWindow === undefined ? this.#earlier?.includes(windowId) : this.#earlierInner?.includes(ref));
    const other = all.find((each) => isNew(each) && !titles.includes(each.name));
    return other && `Meanwhile, ${unexpected(other.name, other.text).seen}.`;
  }

  async #untilOnlyNamed(step: Step, context: StepContext, timeout: number | undefined): Promise<void> {
    const all = allStepsOf(this.#flow);
    const branches = all.filter(goesByWords).map((branch) => [branch, ...stepsIn(branch.bodies?.then ?? [])]);
    const apart = new Set(branches.filter((steps) => !steps.includes(step)).flat());
    await this.#untilOnly([...all.filter((each) => !apart.has(each)), ...this.#allowed], context, timeout);
  }

  /** A dialog within a window is looked for only now, as that takes the whole tree. Before, it would have been in a step's way. */
  async atEnd(context: StepContext): Promise<void> {
    const own = this.#own;
    // Only a dialog that the checks after the last input name may stay open.
    const last = own.slice(own.findLastIndex(canStore) + 1);
    await this.#untilOnly(last, context);
    // A page may open with a dialog of its own, which the next steps deal with.
    if (/^(open|goto)$/.test(own.findLast(canStore)?.kind ?? '')) return;
    const { waiter } = context.desktop;
    const titles = titlesOf(last, context.variables);
    const isOther = ({ ref, name }: Found): boolean =>
      !this.#earlierInner?.includes(ref) && !titles.some((given) => given === '' || given === name);
    await waiter.until('go on', { yields: true }, async () => {
      const other = (await innerDialogs(waiter)).find(isOther);
      return other ? unexpected(other.name, other.text) : true;
    });
  }

  /** One that shows progress goes by itself, so each gets as long as a step may wait. */
  async #untilOnly(naming: Step[], { desktop, variables }: StepContext, timeout?: number): Promise<void> {
    const { waiter } = desktop;
    const titles = titlesOf(naming, variables);
    const windows = await desktop.windows();
    // An error box often has the title of its app.
    const isOfApp = (title: string): boolean =>
      windows.some((each) => !each.isDialog && matches({ text: title, mode: 'words' }, each.title));
    const names = (given: string, title: string): boolean =>
      (given === title || matches({ text: given, mode: 'words' }, title)) && (given === title || !isOfApp(given));
    const isOther = ({ id, title, isDialog, minimized }: WindowFacts): boolean =>
      isDialog && !minimized && !this.#earlier?.includes(id) && !titles.some((given) => names(given, title));
    this.strangers = [];
    this.#earlier ??= windows.map(({ id }) => id);
    if (!windows.some(isOther)) return;
    await waiter.until('go on', { timeout, yields: true }, async () => {
      const others = (await waiter.query('windows', {})).filter(isOther);
      const [other] = others;
      this.strangers = others.map(({ id }) => id);
      if (!other) return true;
      const target = other.title ? { role: 'dialog', name: whole(other.title) } : { role: 'dialog' };
      return unexpected(other.title, (await waiter.query('look', { target })).matches[0]?.text);
    });
  }
}

/** A guard for each list of steps that has one. */
export class DialogGuards {
  readonly #all = new WeakMap<Step[], DialogGuard>();

  of(flow: Flow, steps: Step[]): DialogGuard | undefined {
    if (flow.otherDialogs !== 'stop' || (steps !== flow.before && steps !== flow.steps)) return undefined;
    if (!this.#all.has(steps)) this.#all.set(steps, new DialogGuard(flow, steps));
    return this.#all.get(steps);
  }
}
