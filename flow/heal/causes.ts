// Which failures of a step can be helped.
import { codeOf } from '../../base/errors.ts';
import { whole } from '../../protocol/targets.ts';
import type { StepContext } from '../context.ts';
import type { Step } from '../parse.ts';
import { kindOf } from '../step-kinds.ts';
import { substitute, variablesIn } from '../variables.ts';
import { whereOf } from './trial.ts';

export const isMissing = ({ kind, args }: Step, error: unknown): boolean =>
  codeOf(error) === 'not_found' && kindOf({ kind }).heals && !('optional' in args && args.optional);

/** After these the step has sent nothing, so a person cannot do it a second time. */
export function isUndone(step: Step, error: unknown): boolean {
  const code = codeOf(error);
  if (code === 'ambiguous') return kindOf(step).heals;
  return isMissing(step, error) || code === 'focus_elsewhere' || (code === 'timeout' && step.kind === 'click');
}

/** Nobody does one of these. It looks again once a dialog is out of its way. */
export const isCheck = ({ kind }: Step, error: unknown): boolean =>
  (kind === 'expect' || kind === 'read') && /^(expect_failed|not_found)$/.test(codeOf(error) ?? '');

/** Gives the error of a guard that has met a dialog. */
export async function dialogMetBy(guarding: Promise<void> | undefined): Promise<unknown> {
  return guarding?.then(
    () => undefined,
    (error: unknown) => (codeOf(error) === 'unexpected_dialog' ? error : Promise.reject(error)),
  );
}

/** A window that a variable names is the record to work on, so no other may take its place. */
export async function lacksItsWindow(step: Step, { desktop, variables, secrets }: StepContext): Promise<boolean> {
  const { window: title } = whereOf(step);
  if (typeof title !== 'string' || variablesIn({ title }).length === 0) return false;
  return (await desktop.window(whole(substitute(title, variables, secrets))).count()) === 0;
}

/** The dialogs that a person is asked about: those that no step expects, or that may cover the step's target. */
export async function dialogsInTheWay(error: unknown, { desktop, dialogs }: StepContext): Promise<number[]> {
  if (codeOf(error) === 'unexpected_dialog') return dialogs?.strangers ?? [];
  const windows = codeOf(error) === 'timeout' ? await desktop.windows() : [];
  return windows.filter(({ isDialog }) => isDialog).map(({ id }) => id);
}
