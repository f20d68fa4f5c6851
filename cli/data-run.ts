// What `test` and `run` share when they enter rows of data.
import { usageError } from '../base/errors.ts';
import { type DataOptions, DataRun } from '../flow/data/batch.ts';
import { hasRecover } from '../flow/data/recovery.ts';
import type { Flow } from '../flow/parse.ts';
import type { RowVariables } from '../flow/scope.ts';
import { InvalidFlow, problemAt } from '../flow/source.ts';
import { tell } from './terminal.ts';
import { sharesFiles, type WorkerFlags } from './workers.ts';

const maxProblems = 50;

/** What a failed row has left in a form would go into the next. */
export function assertCanRecover(flow: Flow): void {
  if (hasRecover(flow)) return;
  const message =
    '--keep-going needs recover: the steps that clear what a failed row has left, such as [key: Escape]. If it leaves nothing, write recover: [].';
  throw new InvalidFlow([problemAt(flow.source.placeOf([]), message)]);
}

export const asUsageError = (error: Error): Promise<never> => Promise.reject(usageError(error.message, error));

export async function openBatch(flow: Flow, variables: RowVariables, options: DataOptions): Promise<DataRun> {
  const batch = await DataRun.open(flow, variables, options);
  tell(`Ledger: ${batch.ledger.path}${batch.ledger.rows.size === 0 ? ' (new)' : ''}`);
  for (const warning of batch.warnings) tell(warning);
  return batch;
}

/** The files that end with the desktop. */
export const fleetingGlobs = (flags: WorkerFlags): string[] =>
  flags.url || flags.home ? [] : ['~/*', ...(sharesFiles(flags) ? [] : ['~/files/**'])];

/** It throws any other error again. */
export function tellProblems(error: unknown): void {
  if (!(error instanceof InvalidFlow)) throw error;
  for (const problem of error.problems.slice(0, maxProblems)) tell(problem);
  if (error.problems.length > maxProblems) tell(`There are ${error.problems.length - maxProblems} more problems.`);
  process.exitCode = 2;
}
