// What the parts of a heal share: the step that has failed, and how a recorded step compares with a written one.
import { DeskhandError } from '../../base/errors.ts';
import { quote, tidy } from '../../base/text.ts';
import type { ControlFacts } from '../../protocol/context.ts';
import { matches, whole, type WrittenTarget } from '../../protocol/targets.ts';
import type { StepContext } from '../context.ts';
import type { Step } from '../parse.ts';
import { keysOf } from '../record/meaning/commits.ts';
import { controlOf, fieldsOf, shownBefore } from '../record/meaning/plan.ts';
import type { RecordedStep } from '../record/recorded-step.ts';
import { textOfVariable, type Variables, variablesIn, withValues } from '../variables.ts';

export type Trial = {
  step: Step;
  context: StepContext;
  by: 'model' | 'person';
  /** Every step of the flow. */
  all: Step[];
  /** The field that had the focus when the step failed, and those that earlier steps have filled. */
  focus?: string;
  filled: Set<string>;
};

export type Aim = WrittenTarget & Partial<{ path: string[]; option: string; value: unknown; keys: string }>;

/** Says what was done beyond the step, or in its place. */
export class Refusal extends DeskhandError {
  constructor(what: string) {
    super('not_healed', what);
  }
}

export function withoutValue({ args }: Step): Record<string, unknown> {
  const leftOut = ['value', 'reads', 'timeoutMs', 'commits'];
  return Object.fromEntries(
    Object.entries(args).filter(([key, value]) => value !== undefined && !leftOut.includes(key)),
  );
}

/** The part of a step that says where it acts. */
export const whereOf = (step: Step): Record<string, unknown> =>
  step.kind === 'key' || step.kind === 'type' ? { ...step.args.in } : { ...withoutValue(step), checked: undefined };

/** Nothing if one of its variables has no value yet. */
export function aimOf(step: Step, variables: Variables): Aim | undefined {
  const where = whereOf(step);
  const isKnown = variablesIn(where).every((name) => textOfVariable(name, variables) !== undefined);
  return isKnown ? withValues(where, variables) : undefined;
}

export const wantedBy = ({ step, context }: Trial): Aim =>
  withValues(step.args as Aim, context.variables, context.secrets);

export const wordsOfAim = ({ path, name, label, text, description }: Aim): string =>
  path?.at(-1) ?? name ?? label ?? text ?? description ?? '';

/** The words on what a recorded step has worked. */
export function wordsOn(recorded: RecordedStep): string {
  if (recorded.kind === 'menu')
    return wordsOfAim(Array.isArray(recorded.args) ? { path: recorded.args } : fieldsOf(recorded));
  return /^(key|type)$/.test(recorded.kind) ? '' : wordsOfAim(fieldsOf(recorded)) || (controlOf(recorded)?.name ?? '');
}

/** Never with what was typed. */
export function describe(recorded: RecordedStep): string {
  const words = wordsOn(recorded) || keysOf(recorded);
  return words ? `${recorded.kind} ${quote(words)}` : `a step of the kind ${recorded.kind}`;
}

export function textsInRow(recorded: RecordedStep): string[] {
  const { row, byKey = [] } = controlOf(recorded)?.inRow ?? {};
  const level = shownBefore(recorded).filter((shown) => row !== undefined && shown.row === row);
  return [...byKey.map(({ key }) => key), ...level.map(({ text }) => text)].map(tidy);
}

export const isField = (control?: ControlFacts): boolean =>
  control?.editable === true || control?.passwordLength !== undefined;

/** Whether a written step names the control that a recorded one has worked. */
export function names(written: Step, recorded: RecordedStep, variables: Variables): boolean {
  if (/^(key|type)$/.test(written.kind) || (written.kind === 'fill') !== (recorded.kind === 'fill')) return false;
  const aim = aimOf(written, variables);
  const control = controlOf(recorded);
  if (!aim || !wordsOfAim(aim)) return false;
  const title = recorded.scene?.before.windows.find(({ id }) => id === control?.window)?.title;
  const own = recorded.kind === 'menu' ? [] : [control?.name, control?.target.label, control?.target.description];
  return (
    [wordsOn(recorded), ...own].some((words) => matches(whole(wordsOfAim(aim)), words)) &&
    (aim.role === undefined || recorded.kind === 'menu' || aim.role === control?.role) &&
    (aim.window === undefined || matches({ text: aim.window, mode: 'words' }, title)) &&
    (aim.row === undefined || textsInRow(recorded).includes(tidy(aim.row)))
  );
}
