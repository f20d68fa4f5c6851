// Where a row stands once the flow has failed in it, and whether the model has then stored it a second time.
import { DeskhandError } from '../../base/errors.ts';
import type { InputContext } from '../../protocol/context.ts';
import type { RowAttempt } from '../data/entry.ts';
import { runChecks } from '../expect-file.ts';
import type { Flow, Step } from '../parse.ts';
import type { RequestLog } from '../requests.ts';
import type { StepResult } from '../results.ts';
import { allStepsOf, stepsIn } from '../tree.ts';
import { withValues } from '../variables.ts';
import type { Stored } from './briefing.ts';
import { type Stop, stopAt } from './join.ts';
import { type Signs, signsOf, type UsualWords } from './signs.ts';
import { deedOf } from './sketch.ts';

/** What the flow has done of a row. `start` is the screen before that. */
export type Begun = { start: InputContext; done: StepResult[]; requests?: RequestLog };

/** `values` are the row's own, and the texts that its steps have read. */
export type Standing = { stop: Stop | undefined; stored: Stored; signs: Signs; values: Record<string, string> };

type Known = { flow: Flow; checks: Step[]; usual: UsualWords };

/** It only looks. */
export async function standingOf(attempt: RowAttempt, begun: Begun, { flow, checks, usual }: Known): Promise<Standing> {
  const { run, variables, commitment } = attempt;
  const { start, done, requests } = begun;
  const ended = done.findLast(({ status }) => status === 'failed');
  const failed = allStepsOf(flow).find(
    ({ place }) => place.file === ended?.file && place.path.join() === ended.path?.join(),
  );
  const context = { ...run.context, variables, requests };
  const values = Object.fromEntries(
    [...variables].filter((each): each is [string, string] => typeof each[1] === 'string'),
  );
  const isShown = async (): Promise<boolean> =>
    (await runChecks(checks, run.evidence, context, { hasWaited: true })).every(({ passed }) => passed) &&
    run.evidence.isVerifiedBy(checks);
  const stored = (await commitment.isUntouched(done)) ? 'no' : (await isShown()) ? 'yes' : 'maybe';
  const signs = await signsOf({ flow, failed, start, values, usual }, context);
  return { stop: stopAt(failed, flow, checks), stored, signs, values };
}

/** How many more finds the checks make now than before the row. */
export async function gainOf({ run, variables }: RowAttempt, checks: Step[]): Promise<number> {
  let gain = 0;
  for (const step of checks)
    if (step.kind === 'expect') gain += await run.evidence.gainOf(step, withValues(step.args, variables));
  return gain;
}

export function repeatsCommit(own: Step[], { steps }: Flow): boolean {
  const committing = stepsIn(steps).flatMap((step) => (step.args.commits ? deedOf(step) : []));
  return own.some((step) => committing.includes(deedOf(step)));
}

export const storedAgain = (sign: string): DeskhandError =>
  new DeskhandError('stored_again', `${sign}, so the app may have this row twice.`);
