// What tells a row that has met something new from the others. Each sign is tried on the screen before the model acts.
import { parseTemplate } from '../../base/template.ts';
import { escapeRegExp, tidy } from '../../base/text.ts';
import type { InputContext } from '../../protocol/context.ts';
import type { ShownText } from '../../protocol/shown.ts';
import type { WrittenTarget } from '../../protocol/targets.ts';
import type { StepContext } from '../context.ts';
import type { Check } from '../fields.ts';
import type { Flow, Step } from '../parse.ts';
import { withVariables } from '../record/with-variables.ts';
import { hasTarget, isTargetKey } from '../rules.ts';
import { holdsNow } from '../sighting.ts';
import { variablesIn, withValues } from '../variables.ts';

type Values = Record<string, string>;

/** `check` has the row's variables in it. */
export type NewText = { check: Check; shown: ShownText };

export type Signs = {
  /** One that no step of the flow's usual course names. */
  dialog?: { id: number; check: Check };
  /** Words that are not there in a usual row, and were not there when this one began. */
  texts: NewText[];
  /** The failed step's own target, if it is not there. `isOfDialog` if its whole window is missing. */
  missing?: { check: Check; isOfDialog: boolean };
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

const withAnyNumbers = (template: string): string =>
  parseTemplate(template)
    .map((piece) =>
      typeof piece === 'string'
        ? escapeRegExp(piece).replaceAll(/\d+((\\\.|,)\d+)*/g, '[\\d.,]+')
        : `\${${piece.name}}`,
    )
    .join('')
    .replaceAll(' ', String.raw`\s+`);

type Scene = { now: InputContext; values: Values; usual: UsualWords };

/** The surest first. Dialogs with one title ask different things, so a dialog that says anything is known by that. */
function dialogChecks({ id, title }: InputContext['windows'][number], { now, values, usual }: Scene): Check[] {
  const own = (now.shown ?? []).filter(({ window }) => window === id);
  const said = own.filter((each) => isWording(each) && /^(text|paragraph|heading|alert|status)$/.test(each.role));
  const name = withVariables(title, values);
  const dialog = { role: 'dialog' as const, ...(name && { name }) };
  if (said.length === 0) return name ? [dialog] : [];
  const [text, second] = said
    .filter((each) => !usual.has(each.text, values))
    .sort((a, b) => b.text.length - a.text.length)
    .map((each) => withVariables(tidy(each.text), values));
  if (text === undefined) return [];
  // Where there is a choice, a figure may decide it.
  const hasChoice = own.filter(({ role }) => role === 'button').length !== 1;
  const hasFigure = (template: string): boolean => /\d/.test(template.replaceAll(/\$\{[^{}]*\}/g, ''));
  const words = !hasChoice && hasFigure(text) ? { matches: withAnyNumbers(text) } : { text, exact: true };
  const place = name ? { window: name } : { within: dialog };
  const both = second !== undefined && (hasChoice || !hasFigure(second));
  return [...(both ? [{ ...words, within: { ...dialog, text: second } }] : []), { ...words, ...place }];
}

function surprisingDialog(
  { windows }: InputContext,
  { steps }: Flow,
  values: Values,
): InputContext['windows'][number] | undefined {
  const dialog = windows.find(({ isDialog, active }) => isDialog && active) ?? windows.find(({ isDialog }) => isDialog);
  if (!dialog) return undefined;
  const hasTitleOfApp = windows.some(({ isDialog, title }) => !isDialog && title === dialog.title);
  const title = withVariables(dialog.title, values);
  const isWorkedIn = steps.some((step) => !step.bodies && step.kind !== 'expect' && aimOf(step).window === title);
  return isWorkedIn && !hasTitleOfApp ? undefined : dialog;
}

/** What a step looks for. For keys, that is the control which must have the focus. */
export function aimOf(step: Step): WrittenTarget {
  if (step.kind === 'key' || step.kind === 'type') return step.args.in ?? {};
  return Object.fromEntries(
    Object.entries(step.args).filter(([key, value]) => isTargetKey(key) && value !== undefined),
  );
}

function soughtBy(step: Step): Check | undefined {
  if (step.bodies) return undefined;
  const aim = aimOf(step) as Check;
  if (!hasTarget(aim)) return undefined;
  if (step.kind === 'expect') return { ...step.args, timeoutMs: undefined };
  return aim.text === undefined ? aim : { ...aim, exact: true };
}

type Moment = { flow: Flow; failed?: Step; start: InputContext; values: Values; usual: UsualWords };

export async function signsOf({ flow, failed, start, values, usual }: Moment, context: StepContext): Promise<Signs> {
  const now = await look(context);
  const holds = (check: Check): Promise<boolean> => holdsNow(withValues(check, context.variables), flow.file, context);
  const signs: Signs = { texts: [], empty: variablesIn(failed?.args).find((name) => values[name] === '') };
  const dialog = surprisingDialog(now, flow, values);
  for (const check of dialog ? dialogChecks(dialog, { now, values, usual }) : [])
    if (dialog && !signs.dialog && (await holds(check))) signs.dialog = { id: dialog.id, check };
  // Behind a dialog that cannot be told from others, nothing else is the cause.
  if (dialog) return signs;
  const old = new Set(start.shown?.map(({ text }) => text));
  const isNew = (each: ShownText): boolean => isWording(each) && !old.has(each.text) && !usual.has(each.text, values);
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
