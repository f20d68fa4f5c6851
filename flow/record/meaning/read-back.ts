// Notes what an app made of a value once its field was left, such as an expense that gets a minus sign.
import { quote } from '../../../base/text.ts';
import { hasSameMeaning } from '../../../library/meaning.ts';
import type { Given } from './given.ts';
import { controlOf, fieldsOf, type Item, literally, type Plan, review, variable, Written } from './plan.ts';

/** What the field of a `fill` shows after the step that leaves it, unless that step may have done more. */
function shownOnceLeft(item: Item, { items }: Plan): string | undefined {
  // The focus may not have been there yet before the step, or may have gone on after it.
  const field = [controlOf(item), item.scene?.after.focus].find(
    (each) => each?.editable && each.target.label === fieldsOf(item).label,
  );
  const next = items[items.indexOf(item) + 1];
  // A test that checks between two entries may well be about how the second changes the first.
  const onlyLeaves = next && !item.checks && (/^(fill|select|check|uncheck)$/.test(next.kind) || next.travels);
  if (!field?.editable || !onlyLeaves || next.scene?.after.focus?.ref === field.ref) return undefined;
  return next.scene?.after.shown?.find(({ ref }) => ref === field.ref)?.text;
}

/** `typed` is the step's value as it was recorded. */
export function noteReadBack(item: Item, typed: string | undefined, plan: Plan, given: Given): void {
  const shown = item.kind === 'fill' && typed ? shownOnceLeft(item, plan) : undefined;
  if (!typed || !shown || shown === typed.trim() || hasSameMeaning(typed, shown, { locale: 'en-US', isNumber: false }))
    return;
  const roots = item.enters.flatMap((name) => plan.rootsOf(name));
  const holders = given.holdersOf(shown).filter((name) => roots.includes(name));
  if (holders.length > 0) item.args = { ...fieldsOf(item), reads: variable(given.choose(holders, shown, item)) };
  else if (roots.length === 0) item.args = { ...fieldsOf(item), reads: new Written(literally(shown)) };
  else
    review(
      item,
      `The app turned ${quote(typed)} into ${quote(shown)}. Add reads to say what the field shows for any value.`,
    );
}
