// Has the model work on one row, under the row's checks and its entry in the ledger.
import { codeOf, DeskhandError } from '../../base/errors.ts';
import type { TraceEvent } from '../../trace/events.ts';
import type { Notes, StepContext } from '../context.ts';
import type { RowAttempt } from '../data/clerk.ts';
import { runChecks } from '../expect-file.ts';
import type { Step } from '../parse.ts';
import { performStep } from '../perform.ts';
import type { RequestLog } from '../requests.ts';
import { delegate } from '../values.ts';
import { isDeed } from './sketch.ts';
import type { Spending } from './spending.ts';

export type ModelSettings = {
  spending: Spending;
  secrets: string[];
  video?: boolean;
  onEvent?: (event: TraceEvent) => void;
};

export type Job = {
  kind: 'first' | 'finished';
  /** The task as its author wrote it, for reports, and as the model gets it. */
  title: string;
  task: string;
  aside?: string;
  checks: Step[];
  /** Those since the row began, if that was before the model. */
  requests?: RequestLog;
};

/** A model says "done" too easily, and a recorded step is unproven, so neither passes on what was there before. */
export function assertNewEvidence({ run }: RowAttempt, checks: Step[]): void {
  if (run.evidence.isVerifiedBy(checks)) return;
  throw new DeskhandError(
    'not_verified',
    "The checks found only what was there before this row, so it is not known to be stored. Check one of the row's own values, where the app has stored it.",
  );
}

/** Gives the folder of the model's run, or nothing if the row has failed. */
export async function workOnRow(attempt: RowAttempt, job: Job, settings: ModelSettings): Promise<string | undefined> {
  const { run, values, variables, commitment } = attempt;
  const { kind, title, task, aside, checks } = job;
  const { spending, secrets, video } = settings;
  let folder: string | undefined;
  const onEvent = (event: TraceEvent): void => {
    if (isDeed(event)) commitment.noteOtherInput();
    if (event.type === 'run.ended') spending.add(kind, event.result);
    settings.onEvent?.(event);
  };
  const work = async (context: StepContext, notes: Notes): Promise<void> => {
    // The model would be told to type it, and the secret's value would go in its place.
    const secret = context.secrets.find((name) => values.values().some((value) => value.includes(`\${${name}}`)));
    if (secret !== undefined)
      throw new DeskhandError(
        'blocked',
        `A cell holds \${${secret}}, so no model may enter this row. Change that cell.`,
      );
    const requests = job.requests ?? context.requests;
    const check = (signal: AbortSignal) =>
      runChecks(checks, run.evidence, { ...context, requests, desktop: run.context.desktop.with({ signal }) });
    try {
      ({ folder } = await delegate({ task, aside, check, video, onEvent, ...spending.left }, context, notes));
    } catch (error) {
      throw (codeOf(error) === 'limit' && spending.lack({ needsModel: true })) || error;
    }
    assertNewEvidence(attempt, checks);
  };
  // As a step, it gets the same looks before it, and the same rest after it, as any other input.
  const step: Step = {
    kind: 'agent',
    args: { task: title },
    place: checks[0]?.place ?? { file: '', line: 1, path: [] },
  };
  const perform = (each: Step, _title: string, context: StepContext, notes: Notes): Promise<void> =>
    each === step ? work(context, notes) : performStep(each, context, notes);
  await commitment.doubt();
  return (await run.run([step], { variables, secrets, healer: { perform }, onStep: undefined })) ? folder : undefined;
}
