import type { RunStatus } from '../trace/events.ts';

/** Thrown, or given as a signal's reason, to end a run with a status other than `done`. */
export class RunEnding extends Error {
  readonly status: Exclude<RunStatus, 'done'>;

  constructor(status: Exclude<RunStatus, 'done'>, reason: string) {
    super(reason);
    this.status = status;
  }
}

/** Why a run's signal has fired, if it has. */
export function endingOf({ aborted, reason }: AbortSignal): RunEnding | undefined {
  if (!aborted) return undefined;
  return reason instanceof RunEnding ? reason : new RunEnding('cancelled', 'The run was interrupted.');
}
