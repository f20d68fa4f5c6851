// Where a row stands once the flow has failed in it, and whether the model has then stored it a second time.
import { DeskhandError } from '../../base/errors.ts';
import type { InputContext } from '../../protocol/context.ts';
import type { RowAttempt } from '../data/clerk.ts';
import { runChecks } from '../expect-file.ts';
import type { Flow, Step } from '../parse.ts';
import type { RequestLog } from '../requests.ts';
import type { StepResult } from '../results.ts';
import { usualFaults } from '../rules.ts';
import { holdsNow } from '../sighting.ts';
import { allStepsOf, stepsIn } from '../tree.ts';
import { textOfVariable, variablesIn, withValues } from '../variables.ts';
import type { Stored } from './briefing.ts';
import { type Stop, stopAt } from './join.ts';
import { type Signs, signsOf, type UsualWords } from './signs.ts';
import { deedOf } from './sketch.ts';

/** What the flow has done of a row. `start` is the screen before that. */
export type Begun = { start: InputContext; done: StepResult[]; requests?: RequestLog };

/** `values` are the row's own, and the texts that its steps have read. */
export type Standing = { stop: Stop | undefined; stored: Stored; signs: Signs; values: Record<string, string> };

type Known = { flow: Flow; checks: Step[]; usual: UsualWords };

const stepOf = ({ file, path }: StepResult, steps: Step[]): Step | undefined =>
  steps.find(({ place }) => place.file === file && place.path.join() === path?.join());

/** It only looks. */
export async function standingOf(attempt: RowAttempt, begun: Begun, { flow, checks, usual }: Known): Promise<Standing> {
  const { run, variables, commitment } = attempt;
  const { start, done, requests } = begun;
  const ended = done.findLast(({ status }) => status === 'failed');
  const failed = ended && stepOf(ended, allStepsOf(flow));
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

/** For each check, how many more finds it makes now than before the row. */
export async function gainsOf({ run, variables }: RowAttempt, checks: Step[]): Promise<number[]> {
  const gains: number[] = [];
  for (const step of checks)
    gains.push(step.kind === 'expect' ? await run.evidence.gainOf(step, withValues(step.args, variables)) : 0);
  return gains;
}

/**
 * A message shows once however often a row is stored, so checks of files and commands decide, if there are any. One
 * check may find its value in another record too, and counts alone only if the step that stores `isRepeated`.
 */
export function isDoubled(checks: Step[], gains: number[], usual: number[] | undefined, isRepeated: boolean): boolean {
  const counted = checks.flatMap((step, at) => {
    const [gain = 0, once = Math.min(gain, 1)] = [gains[at], usual?.[at]];
    const isLasting = step.kind === 'expect' && Boolean(step.args.file ?? step.args.command);
    return once > 0 ? { isLasting, isTwice: gain >= 2 * once } : [];
  });
  const deciding = counted.some(({ isLasting }) => isLasting) ? counted.filter(({ isLasting }) => isLasting) : counted;
  return counted.some(({ isTwice }) => isTwice) && (isRepeated || deciding.every(({ isTwice }) => isTwice));
}

/** The checks among these steps that hold now. */
export async function holdingAmong(steps: Step[], { run, variables }: RowAttempt): Promise<Step[]> {
  const holding: Step[] = [];
  for (const step of steps) {
    if (step.kind !== 'expect' || usualFaults(step.args).length > 0) continue;
    if (variablesIn(step.args).some((name) => textOfVariable(name, variables) === undefined)) continue;
    if (await holdsNow(withValues(step.args, variables), step.place.file, { ...run.context, variables }))
      holding.push(step);
  }
  return holding;
}

export function stepsRun(done: StepResult[], flow: Flow): Step[] {
  const all = allStepsOf(flow);
  return done.flatMap((result) => (result.status === 'ok' && stepOf(result, all)) || []);
}

/** Whether a step that stores is among these more than once, as after a "Try again". */
export function commitsTwice(steps: Step[]): boolean {
  const deeds = steps.map(deedOf);
  return steps.some((step) => step.args.commits && deeds.indexOf(deedOf(step)) !== deeds.lastIndexOf(deedOf(step)));
}

export function repeatsCommit(own: Step[], { steps }: Flow): boolean {
  const committing = stepsIn(steps).flatMap((step) => (step.args.commits ? deedOf(step) : []));
  return own.some((step) => committing.includes(deedOf(step)));
}

export const storedAgain = (sign: string): DeskhandError =>
  new DeskhandError('stored_again', `${sign}, so the app may have this row twice.`);
