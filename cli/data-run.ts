// What `test` and `run` share when they enter rows of data.
import { usageError } from '../base/errors.ts';
import { type DataOptions, DataRun } from '../flow/data/batch.ts';
import type { Flow } from '../flow/parse.ts';
import type { RowVariables } from '../flow/scope.ts';
import { InvalidFlow, problemAt } from '../flow/source.ts';
import { tell } from './terminal.ts';
import { sharesFiles, type WorkerFlags } from './workers.ts';

export type DataFlags = Partial<DataOptions> & { keepGoing?: boolean };

const maxProblems = 50;

export function assertDataFlags(flags: DataFlags & { repeat?: number; workers?: number }): void {
  const { data, sheet, encoding, key, resume, retryRow, skipRow, unsaved, repeat, workers = 1 } = flags;
  const aboutRows = {
    sheet,
    encoding,
    key,
    resume,
    'retry-row': retryRow,
    'skip-row': skipRow,
    unsaved,
    'keep-going': flags.keepGoing,
  };
  const [stray] = Object.entries(aboutRows).find(([, value]) => value !== undefined) ?? [];
  if (data === undefined && stray) throw usageError(`--${stray} is about rows of data. Add --data FILE.`);
  if (data === undefined) return;
  if (repeat !== undefined) throw usageError('--repeat would enter each row of --data again. Drop it.');
  if (workers > 1) throw usageError('--data enters rows in order on one desktop. Drop --workers, or use --shard.');
}

/** What a failed row has left in a form would go into the next. */
export function assertCanRecover({ source }: Flow): void {
  if (Object.hasOwn(source.data as object, 'recover')) return;
  const message =
    '--keep-going needs recover: the steps that clear what a failed row has left, such as [key: Escape]. If it leaves nothing, write recover: [].';
  throw new InvalidFlow([problemAt(source.placeOf([]), message)]);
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
