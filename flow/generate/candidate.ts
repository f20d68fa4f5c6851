// A scenario's run as a flow that is still to be proven, with the model's checks where it stated them.
import { DeskhandError } from '../../base/errors.ts';
import { inline } from '../../base/inline.ts';
import { isTicked } from '../fields.ts';
import { type Draft, draftOf, type Line } from '../record/draft.ts';
import { stepsOfRun } from '../record/from-run.ts';
import type { RecordedStep } from '../record/recorded-step.ts';
import { imageFolderOf } from '../record/write.ts';
import type { Stated } from './examiner.ts';
import type { Scenario } from './plan-file.ts';

/** One of the scenario's own checks. `at` is its place in the flow's `steps`. */
export type OwnCheck = { at: number; result: number; unchanged?: boolean };

const beginning = 'begin_steps';

function stepOf(held: Stated, all: Stated[], { expected }: Scenario): RecordedStep {
  const { check, result, unchanged } = held;
  const earlier = all.slice(0, all.indexOf(held)).findLast((each) => each.result === result);
  const reviews = earlier?.miss
    ? [`At first ${inline(earlier.check)} failed. See that this is still what the plan expects.`]
    : [];
  const args = { ...check, checked: check.checked === undefined ? undefined : isTicked(check.checked) };
  return { kind: 'expect', args, reviews, stated: { result, unchanged, text: expected[result - 1] ?? '' } };
}

/** Both replays come within a minute or so, and do not show that a step goes by the clock. */
function reviewTimes(lines: Line[], known: string): void {
  for (const { step, reviews } of lines) {
    const times = inline(step).match(/\b\d{1,2}:\d\d\b|\b\d{4}-\d\d-\d\d\b|\b\d{1,2}[./]\d{1,2}[./]\d{4}\b/g);
    const time = times?.find((each) => !known.includes(each));
    if (time)
      reviews.push(`${time} is not from the plan. If it is the time of the recording, this step will fail later.`);
  }
}

export async function candidateOf(
  scenario: Scenario,
  stated: Stated[],
  { run, path }: { run: string; path: string },
): Promise<{ draft: Draft; checks: OwnCheck[] }> {
  const waiting = stated.filter(({ miss }) => !miss);
  const stepFor = (tool: string): RecordedStep | undefined => {
    const held = tool === 'expect' && waiting.shift();
    return held ? stepOf(held, stated, scenario) : tool === beginning ? { kind: beginning, args: {} } : undefined;
  };
  const { steps: all } = await stepsOfRun(run, { stepFor });
  const byHand = all.find(({ kind }) => kind === 'ask');
  if (byHand) throw new DeskhandError('not_recordable', `A replay would need a person: ${String(byHand.args)}`);
  // The recorder explains inputs by their neighbours, so the checks hang on those and do not stand between them.
  const steps: RecordedStep[] = [];
  let setUp = 0;
  for (const step of all) {
    const last = steps.at(-1);
    if (step.kind === beginning) setUp = steps.length;
    else if (step.stated && last) (last.checks ??= []).push(step);
    else steps.push(step);
  }
  if (setUp === steps.length)
    throw new DeskhandError('not_recordable', 'The model sent no input for the steps, so there is nothing to test.');
  const name = [scenario.title, ...scenario.start, ...scenario.steps].join('\n');
  const draft = draftOf({ name, steps, setUp }, { imageFolder: imageFolderOf(path) });
  reviewTimes([...draft.before, ...draft.steps], [name, ...scenario.expected].join('\n'));
  const checks = draft.steps.flatMap(({ stated: own }, at) =>
    own ? { at, result: own.result, unchanged: own.unchanged } : [],
  );
  return { draft: { ...draft, name: scenario.title }, checks };
}
