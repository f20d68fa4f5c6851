// What results.json holds. Every report is made from this alone, and its paths are relative to its folder.
import type { AppRecord } from '../desktop/apps.ts';
import type { ErrorInfo } from '../desktop/errors.ts';
import type { Match } from '../desktop/find/finder.ts';
import type { RunResult } from '../trace/events.ts';
import type { StepKind } from './schema.ts';
import type { Place } from './source.ts';

export type FlowStatus = 'done' | 'failed' | 'blocked' | 'error' | 'cancelled';

/** The source of a `read` that was skipped is `none`. */
export type Reading = { name: string; value: string; source: Match['source'] | 'none' };

export type StepResult = Place & {
  kind: StepKind;
  /** The step as written, on one line. */
  title: string;
  /** How many fragments deep it is. */
  depth: number;
  /** `skipped` is an optional step whose target was not there. */
  status: 'ok' | 'skipped' | 'failed';
  durationMs: number;
  error?: ErrorInfo;
  read?: Reading;
  /** The report of the model's run, for an agent step or one that it was asked to heal. */
  run?: string;
  /** What that run used. */
  agent?: { model: string } & Pick<RunResult, 'turns' | 'usage' | 'costUsd'>;
  /** It is one of the checks that follow an agent step. */
  graded?: boolean;
  /** Other steps than the written one did its work. */
  healed?: boolean;
};

export type Healing = Place & {
  title: string;
  /** What takes its place, each as a line of YAML. */
  steps: string[];
  /** Why they are less sturdy than most. */
  review?: string;
  /** Why the patch leaves them out. */
  unpatched?: string;
  run?: string;
};

export type RowResult = {
  /** As a spreadsheet numbers it. */
  row: number;
  key?: string;
  /** `uncertain` began and is not known to be saved, `skipped` was a person's choice, and `pending` has not begun. */
  status: 'done' | 'failed' | 'uncertain' | 'skipped' | 'pending';
  /** It did not pass, but the app may have it. Only a person can settle that. */
  inDoubt?: boolean;
  /** Its steps passed, but the run ended before the app was known to have saved it. */
  unsaved?: boolean;
  /** As for a flow. */
  verified?: boolean;
  /** It was entered with other values than the file has now. */
  changed?: boolean;
  healed?: boolean;
  durationMs?: number;
  read?: { name: string; value: string; source: string }[];
  error?: ErrorInfo;
};

export type Failure = ErrorInfo & {
  file: string;
  line: number;
  /** The step, or the part of the set-up, that failed. */
  title: string;
  screenshot?: string;
  /** What a screenshot check saw, and how that differs. */
  pictures?: string[];
  tree?: string;
};

export type FlowResult = {
  /** Such as a --hold rule that never matched. */
  warnings?: string[];
  name: string;
  file: string;
  /** From 1. Only with `--repeat`. */
  repeat?: number;
  /** `skipped` was never started: it `lacks` something here, or else the run was interrupted. */
  status: FlowStatus | 'skipped';
  lacks?: string;
  /** Only once it has passed: whether a check found something that was not there before the input. */
  verified?: boolean;
  startedAt: string;
  durationMs: number;
  steps: StepResult[];
  /** The first one decides the status. A later one comes from `after` or `keep`. */
  failures: Failure[];
  apps: AppRecord[];
  kept: string[];
  healed?: Healing[];
  /** With `--data`: every row, also those of earlier runs. `steps` then leaves out the rows that passed. */
  rows?: RowResult[];
  sheet?: SheetFacts;
};

/** What results.json says of the data, so that results.csv can be made from it. */
export type SheetFacts = {
  /** The heading of the key's column, and the names that the flow reads. */
  key?: string;
  reads: string[];
  /** How many rows all shards have together, and with `--shard` a digest of them. */
  rows: number;
  digest?: string;
};

/** `suite` is a digest of all shards' flows, which tells shards of different runs apart. */
export type Shard = { index: number; count: number; suite?: string };

export type Results = {
  version: 1;
  status: FlowStatus;
  startedAt: string;
  durationMs: number;
  shard?: Shard;
  flows: FlowResult[];
};

const statusByCode: Record<string, FlowStatus> = {
  cancelled: 'cancelled',
  blocked: 'blocked',
  limit: 'blocked',
  desktop_lost: 'error',
  provider_error: 'error',
  write_failed: 'error',
  internal: 'error',
};

export function statusOf(failure: ErrorInfo | undefined): FlowStatus {
  return failure ? (statusByCode[failure.code] ?? 'failed') : 'done';
}

export function overallStatus(flows: FlowResult[]): FlowStatus {
  const all = new Set(flows.map(({ status, lacks }) => (status === 'skipped' && !lacks ? 'cancelled' : status)));
  return (['cancelled', 'error', 'failed', 'blocked'] as const).find((status) => all.has(status)) ?? 'done';
}
