// A step in doubt could put one record's value in another's place, and no check need notice.
import { quote } from '../base/text.ts';
import type { Flow } from './parse.ts';
import { InvalidFlow, problemAt } from './source.ts';
import { allStepsOf } from './tree.ts';

export function assertNoDoubtfulStep(flow: Flow): void {
  const fix =
    'The step could be wrong for other values, so the flow runs only with the values that it was recorded with. Correct the step, then delete its doubt: line.';
  const problems = allStepsOf(flow).flatMap(({ doubt, place }) =>
    doubt === undefined ? [] : problemAt(place, `This step has a doubt: ${quote(doubt)}. ${fix}`),
  );
  if (problems.length > 0) throw new InvalidFlow(problems);
}

/** With the values that it was recorded with, any flow may run. */
export function assertFitsValues(flow: Flow, given: Record<string, string>): void {
  if (Object.entries(flow.vars).some(([name, own]) => (given[name] ?? own) !== own)) assertNoDoubtfulStep(flow);
}
