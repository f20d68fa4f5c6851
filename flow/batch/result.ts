// What `run --data --json` prints: a run's result, with the rows and what each kind of them has cost.
import type { RunResult } from '../../trace/events.ts';
import { type FlowResult, type RowResult, statusOf } from '../results.ts';
import type { Lesson } from './learner.ts';
import type { RowKind, Share } from './spending.ts';
import type { BatchWorker, Work } from './worker.ts';

type Paths = { flow: string | null; ledger: string };

export type BatchResult = RunResult &
  Paths & {
    /** Only the rows that this run has worked on count, and have a `by`. */
    kinds: Record<RowKind, Share>;
    rows: (RowResult & Partial<Work>)[];
    lessons: Lesson[];
  };

export function batchResultOf(ran: FlowResult, { spending, learner, work }: BatchWorker, paths: Paths): BatchResult {
  const { failures, rows = [], warnings } = ran;
  const cause = failures.findLast((failure) => statusOf(failure) === ran.status);
  const status = ran.status === 'skipped' ? 'cancelled' : cause?.code === 'limit' ? 'limit' : ran.status;
  const otherwise =
    status === 'cancelled'
      ? 'The run was interrupted.'
      : 'Some rows may or may not have been stored, so a person must look for them in the app.';
  return {
    version: 1,
    status,
    verified: ran.verified === true,
    answer: null,
    reason: status === 'done' ? undefined : (cause?.message ?? otherwise),
    warnings,
    ...spending.total,
    ...paths,
    kinds: spending.kinds,
    lessons: learner.lessons,
    rows: rows.map((row) => ({ ...row, ...work.get(row.row) })),
  };
}
