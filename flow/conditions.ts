// The checks that a flow decides by. One is true, or it is seen to be false, or else its step fails.
import { codeOf } from '../base/errors.ts';
import { quote, tidy } from '../base/text.ts';
import { type Match, markOf } from '../library/seen.ts';
import { runCheck } from './checks.ts';
import { locate, type StepContext } from './context.ts';
import type { Check } from './fields.ts';
import type { Step } from './parse.ts';
import { states } from './rules.ts';
import { holdsNow, holdsWhole } from './sighting.ts';
import { textOfVariable, type Variables, variablesIn, withValues } from './variables.ts';

/**
 * Whether a name from a variable stands only within longer ones, as Acme does in Acme Ltd. A number or a code such as
 * INV-7 is whole wherever it is found.
 */
function isWithinLonger(template: string, text: string, matches: Match[], variables: Variables): boolean {
  const isName = variablesIn(template).some((name) => !/^\S*\d$/.test(textOfVariable(name, variables) ?? ''));
  const sought = tidy(text).toLowerCase();
  const lines = matches
    .flatMap((match) => match.text.toLowerCase().split('\n'))
    .filter((line) => tidy(line).includes(sought));
  return isName && lines.length > 0 && !lines.some((line) => holdsWhole(line, sought, template));
}

/** Why finding a text is no answer to whether the app has it. */
function doubtAboutText(written: Check, check: Check, matches: Match[], context: StepContext): string | undefined {
  const { text, role, label, exact } = check;
  if (text === undefined) return undefined;
  const isTyping = ({ role: own, value = '' }: Match): boolean =>
    /^(textbox|searchbox|combobox)$/.test(own) && context.evidence?.hasEntered(value) === true;
  if (!role && !label && matches.every(isTyping))
    return `it was found only in ${matches[0]?.summary}, where the flow has typed it. Name the list or the role that you mean`;
  if (exact !== undefined || !isWithinLonger(written.text ?? '', text, matches, context.variables)) return undefined;
  return `it was found only within ${quote(matches[0]?.text ?? '')}. Add exact: true if that longer text should not count, or exact: false if it should`;
}

/** `written` is the check of a step, with its variables still in it. */
export async function holds(step: Step, written: Check, context: StepContext): Promise<boolean> {
  const check = withValues(written, context.variables, context.secrets);
  const started = performance.now();
  await context.answers?.awaitFor(step, context);
  check.timeoutMs &&= Math.max(Math.round(check.timeoutMs - (performance.now() - started)), 0);
  const doubtAbout = (matches: Match[]): string | undefined => doubtAboutText(written, check, matches, context);
  try {
    await runCheck(check, step.place.file, { ...context, updateSnapshots: false }, { doubtAbout });
    return true;
  } catch (error) {
    if (codeOf(error) === 'expect_failed') return false;
    throw error;
  }
}

/** One look for the target of a `whenever`. What is not in view is not in the way. */
export async function sightOf(step: Step, context: StepContext): Promise<string | undefined> {
  const { variables, desktop } = context;
  // Outside the rows, their columns have no values.
  if (step.kind !== 'if' || variablesIn(step.args).some((name) => !textOfVariable(name, variables))) return undefined;
  const { file } = step.place;
  const check = withValues(step.args, variables);
  const mark = await markOf(desktop.waiter, (await locate(desktop, check, file, 'words')).target);
  const hasState = states.some((state) => check[state] !== undefined);
  return mark && (!hasState || (await holdsNow(check, file, context))) ? mark : undefined;
}
