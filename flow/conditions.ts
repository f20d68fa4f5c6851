// The checks that a flow decides by. One is true, or it is seen to be false, or else its step fails.
import { codeOf } from '../base/errors.ts';
import { parseTemplate } from '../base/template.ts';
import { escapeRegExp, quote, tidy } from '../base/text.ts';
import { type Match, markOf } from '../library/seen.ts';
import { runCheck } from './checks.ts';
import { locate, type StepContext } from './context.ts';
import type { Check } from './fields.ts';
import type { Step } from './parse.ts';
import { states } from './rules.ts';
import { holdsNow } from './sighting.ts';
import { textOfVariable, type Variables, variablesIn, withValues } from './variables.ts';

/** Whether a name from a variable stands only within longer ones, as Acme does in Acme Ltd. */
function isWithinLonger(template: string, text: string, matches: Match[], variables: Variables): boolean {
  const pieces = parseTemplate(template);
  const [isOpenLeft, isOpenRight] = [pieces[0], pieces.at(-1)].map(
    (piece) => typeof piece === 'object' && !/\d/.test(textOfVariable(piece.name, variables) ?? ''),
  );
  const [left, right] = [
    isOpenLeft ? String.raw`(?<![\p{L}&] )` : '',
    isOpenRight ? String.raw`(?! [\p{L}\p{N}&(])` : '',
  ];
  const alone = new RegExp(left + escapeRegExp(tidy(text)) + right, 'iu');
  const lines = matches.flatMap((match) => match.text.split(/[\t\n]/).map(tidy));
  const holding = lines.filter((line) => line.toLowerCase().includes(tidy(text).toLowerCase()));
  return holding.length > 0 && !holding.some((line) => alone.test(line));
}

/** Why finding a text is no answer to whether the app has it. */
function doubtAboutText(written: Check, check: Check, matches: Match[], context: StepContext): string | undefined {
  const { text, role, label, exact } = check;
  if (text === undefined) return undefined;
  const isTyping = ({ role: own, value = '' }: Match): boolean =>
    /^(textbox|searchbox|combobox)$/.test(own) && context.evidence?.hasEntered(value) === true;
  if (!role && !label && matches.every(isTyping))
    return `found it only in ${matches[0]?.summary}, where the flow has typed it. Name the list or the role that you mean`;
  if (exact !== undefined || !isWithinLonger(written.text ?? '', text, matches, context.variables)) return undefined;
  return `found it only within ${quote(matches[0]?.text ?? '')}. Add exact: true if that is another name, or exact: false if it counts`;
}

/** `written` still has its variables. `file` is the flow in which it stands. */
export async function holds(written: Check, file: string, context: StepContext): Promise<boolean> {
  const { variables, secrets, readings } = context;
  const check = withValues(written, variables, secrets);
  if (!check.expr) await readings?.awaitAnswer(context, check.timeoutMs);
  const doubtAbout = (matches: Match[]): string | undefined => doubtAboutText(written, check, matches, context);
  try {
    await runCheck(check, file, { ...context, updateSnapshots: false }, { doubtAbout });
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
