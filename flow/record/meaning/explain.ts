// Goes through the steps in order, since what one step reads or aims by explains those that follow.
import { explainRequest } from './addresses.ts';
import { Aims } from './aims.ts';
import { expectEmpty, tieToFocus } from './focus.ts';
import { Given } from './given.ts';
import { askForScroll } from './pages.ts';
import type { Plan } from './plan.ts';
import { noteReadBack } from './read-back.ts';
import { Sources } from './sources.ts';
import { nameTarget } from './targets.ts';
import { noteUnchecked } from './unchecked.ts';
import { enteredBy, Values } from './values.ts';

export function explain(plan: Plan, { tiesKeys = false } = {}): void {
  const given = new Given(plan);
  const sources = new Sources(plan, given);
  const values = new Values(plan, given, sources);
  const aims = new Aims(plan, given, sources, values);
  for (const [at, item] of plan.items.entries()) {
    aims.explain(item);
    explainRequest({ item, plan, given, sources });
    if (plan.addsSteps) askForScroll(item);
    const typed = enteredBy(item);
    values.explain(item);
    noteReadBack(item, typed, plan, given);
    noteUnchecked(item, plan);
    if (tiesKeys) tieToFocus(item, plan.items[at - 1], aims);
    if (plan.addsSteps) expectEmpty(item, plan.items[at - 1]);
    nameTarget(item, { plan, given, values });
  }
}
