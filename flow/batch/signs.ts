// What tells a row that has met something new from the others. Each sign is tried on the screen before the model acts.
import { tidy } from '../../base/text.ts';
import type { InputContext } from '../../protocol/context.ts';
import type { ShownText } from '../../protocol/shown.ts';
import type { StepContext } from '../context.ts';
import type { Check } from '../fields.ts';
import type { Flow, Step } from '../parse.ts';
import { withVariables } from '../record/with-variables.ts';
import { hasTarget, usualFaults } from '../rules.ts';
import { holdsNow } from '../sighting.ts';
import { variablesIn, withValues } from '../variables.ts';
import { type DialogSign, dialogSigns, surprisingDialog } from './dialog-sign.ts';
import { aimOf } from './sketch.ts';

type Values = Record<string, string>;

/** `check` has the row's variables in it. */
export type NewText = { check: Check; shown: ShownText };

export type Signs = {
  /** One that no step of the flow's usual course names. */
  dialog?: DialogSign;
  /** Words that are not there in a usual row, and were not there when this one began. */
  texts: NewText[];
  /** The failed step's own target, if it is not there. `isOfDialog` if its whole window is missing. */
  missing?: { check: Check; isOfDialog: boolean };
  /** What the failed step has waited for in vain. */
  usually?: Check;
  /** A column that the failed step needs, and that is empty in this row. */
  empty?: string;
};

const maxTexts = 12;
const maxLength = 400;

export const look = ({ desktop }: Pick<StepContext, 'desktop'>): Promise<InputContext> =>
  desktop.query('context', { points: [] });

/** Counters and clocks make no text new. */
const shapeOf = (text: string, values: Values): string => withVariables(tidy(text), values).replaceAll(/\d+/g, '0');

const isWording = ({ text, editable, inList, inPopup }: ShownText): boolean =>
  !editable && !inList && !inPopup && text.length <= maxLength && /\p{L}/u.test(text);

/** The words that rows show when nothing is amiss. */
export class UsualWords {
  readonly #shapes = new Set<string>();

  get isKnown(): boolean {
    return this.#shapes.size > 0;
  }

  add(scenes: InputContext[], values: Values): void {
    for (const { text } of scenes.flatMap(({ shown = [] }) => shown)) this.#shapes.add(shapeOf(text, values));
  }

  has(text: string, values: Values): boolean {
    return this.#shapes.has(shapeOf(text, values));
  }
}

function soughtBy(step: Step): Check | undefined {
  if (step.bodies) return undefined;
  const aim = aimOf(step) as Check;
  if (!hasTarget(aim)) return undefined;
  if (step.kind === 'expect') return { ...step.args, timeoutMs: undefined };
  return aim.text === undefined ? aim : { ...aim, exact: true };
}

function awaitedBy(step: Step): Check | undefined {
  const { timeoutMs } = step.args;
  if (step.kind === 'if') return step.args.usually;
  if (step.kind === 'expect') return usualFaults(step.args).length === 0 ? step.args : undefined;
  const sought = soughtBy(step);
  return sought && { ...sought, ...((sought.role ?? sought.label) && { enabled: true }), timeoutMs };
}

type Moment = { flow: Flow; failed?: Step; start: InputContext; values: Values; usual: UsualWords };

export async function signsOf({ flow, failed, start, values, usual }: Moment, context: StepContext): Promise<Signs> {
  const now = await look(context);
  const holds = (check: Check): Promise<boolean> => holdsNow(withValues(check, context.variables), flow.file, context);
  const signs: Signs = { texts: [], empty: variablesIn(failed?.args).find((name) => values[name] === '') };
  const awaited = failed && signs.empty === undefined ? awaitedBy(failed) : undefined;
  if (awaited && !(await holds(awaited))) signs.usually = awaited;
  const old = new Set(start.shown?.map(({ text }) => text));
  const isNew = (each: ShownText): boolean => isWording(each) && !old.has(each.text) && !usual.has(each.text, values);
  const isUnusual = (each: ShownText): boolean => isWording(each) && !usual.has(each.text, values);
  const dialog = await surprisingDialog({ now, flow, values, isNew, knowsUsual: usual.isKnown }, context);
  if (dialog) {
    const { check, asForm } = dialogSigns(dialog, values, isUnusual);
    const held = async (each?: Check): Promise<Check | undefined> => (each && (await holds(each)) ? each : undefined);
    // Behind a dialog that cannot be told from others, nothing else is the cause.
    return { ...signs, dialog: { id: dialog.id, check: await held(check), asForm: await held(asForm) } };
  }
  for (const shown of usual.isKnown ? (now.shown ?? []).filter(isNew).slice(0, maxTexts) : []) {
    const check = { text: withVariables(tidy(shown.text), values), exact: true };
    if (await holds(check)) signs.texts.push({ check, shown });
  }
  const sought = failed && signs.empty === undefined ? soughtBy(failed) : undefined;
  if (sought && !(await holds(sought))) {
    const title = withValues(sought.role === 'dialog' ? sought.name : sought.window, context.variables);
    signs.missing = {
      check: sought,
      isOfDialog: title !== undefined && !now.windows.some((each) => each.title === title),
    };
  }
  return signs;
}
