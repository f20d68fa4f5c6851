// Those who can do a failed step: a model, and a person in the console. Each gives what it did as recorded steps.
import { codeOf, DeskhandError, messageOf } from '../../base/errors.ts';
import { firstAnswer } from '../../protocol/consent.ts';
import type { Answer } from '../../protocol/questions.ts';
import type { Notes, StepContext } from '../context.ts';
import type { Step } from '../parse.ts';
import { stepsOfRun } from '../record/from-run.ts';
import type { RecordedStep } from '../record/recorded-step.ts';
import { inline } from '../../base/inline.ts';
import { placeOf } from '../report/words.ts';
import { describeStep } from '../steps.ts';
import { delegate } from '../values.ts';
import { withValues } from '../variables.ts';
import { withoutValue } from './trial.ts';

const byHand = 'a heal has a fixed limit, so correct the step yourself, or run with --assist';
const healLimits = { maxTurns: 8, timeoutMs: 180_000, advice: { turns: byHand, time: byHand } } as const;

const epochOf = async ({ desktop }: StepContext): Promise<number> =>
  (await desktop.waiter.queryWhenFree('peek', { refs: [] })).epoch;

/** The model never gets the value of a `fill`: it finds the field, and the value is typed and read back as ever. */
function taskFor(step: Step, error: unknown, { variables, secrets }: StepContext): string {
  return [
    'A script is working in an app, and one of its steps cannot find its target. It may have been renamed or moved.',
    `The step: ${step.kind}: ${inline(withValues(withoutValue(step), variables, secrets))}`,
    `What happened: ${messageOf(error)}`,
    step.kind === 'fill'
      ? 'Click the field that the step means, also if it has the focus already. Type nothing: the script types the value.'
      : 'Do that one step, on the control that now serves the same purpose.',
    'You may open a menu, a tab or a section, and scroll, to get at it.',
    'Do nothing else, as the script has done the earlier steps and will do the later ones. Then say that you are done.',
    'If nothing clearly serves the same purpose, give up. Never choose another record, option or value in its place.',
  ].join('\n');
}

/** If the model gives up or runs out, this rejects as `not_healed`. */
export async function askModel(
  step: Step,
  missed: unknown,
  context: StepContext,
  notes: Notes,
): Promise<RecordedStep[]> {
  const epoch = await epochOf(context);
  try {
    const { folder, actions } = await delegate({ task: taskFor(step, missed, context), ...healLimits }, context, notes);
    const { steps } = actions === 0 ? { steps: [] } : await stepsOfRun(folder, { goesOn: true });
    // With no takeover, a person has only approved an action.
    return epoch === (await epochOf(context)) ? steps.filter(({ kind }) => kind !== 'ask') : steps;
  } catch (error) {
    const code = /^(agent_failed|limit|not_recordable)$/.test(codeOf(error) ?? '') ? 'not_healed' : codeOf(error);
    throw code ? new DeskhandError(code, `${messageOf(missed)}\nThe step was not healed. ${messageOf(error)}`) : error;
  }
}

function requestFor({ kind }: Step, error: unknown): string {
  if (codeOf(error) === 'unexpected_dialog')
    return 'If the dialog is harmless, close it, and the flow goes on by itself. If it reports an error, decline.';
  if (codeOf(error) === 'timeout')
    return 'If a harmless dialog covers the target, close it, and the flow goes on by itself. Otherwise, decline.';
  if (kind === 'fill')
    return 'Click the field that this step means. The flow types the value, and does the later steps.';
  if (kind === 'key' || kind === 'type')
    return 'Click where these keys belong. The flow sends them, and does the later steps.';
  return 'Do this one step. The flow does the later ones.';
}

/** `recorded` is missing after an ordinary takeover, which is private. `hasTouched` tells of either kind. */
export type PersonsAnswer = Pick<Answer, 'decision'> & { recorded?: RecordedStep[]; hasTouched: boolean };

export async function askPerson(step: Step, missed: unknown, context: StepContext): Promise<PersonsAnswer> {
  const { desktop, variables, secrets, passes, alsoAsk, approvalTimeoutMs: timeoutMs } = context;
  const { waiter, computer } = desktop;
  const isAboutDialog = codeOf(missed) === 'unexpected_dialog';
  const shown = isAboutDialog ? step : ({ ...step, args: withValues(step.args, variables, secrets) } as Step);
  const failedStep = {
    title: describeStep(shown),
    place: placeOf({ ...step.place, passes }),
    error: messageOf(missed),
    task: requestFor(step, missed),
  };
  const reason = `${failedStep.place}: ${describeStep(step)} has failed as ${codeOf(missed)}.`;
  const question = { kind: 'help' as const, reason, failedStep, actions: [], typed: [] };
  const epoch = await epochOf(context);
  const { decision, recorded } = await waiter.whenFree(() =>
    firstAnswer(computer, question, { signal: waiter.signal, timeoutMs, alsoAsk }),
  );
  // Both sides are of one version, so the shape is known.
  return { decision, recorded: recorded as RecordedStep[] | undefined, hasTouched: epoch !== (await epochOf(context)) };
}
