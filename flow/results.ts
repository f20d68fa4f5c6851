// What results.json holds. Every report is made from this alone, and its paths are relative to its folder.
import { z } from 'zod';
import type { ErrorInfo } from '../base/errors.ts';
import { errorSchema } from '../protocol/computer.ts';
import { judgementSchema, withScreenshotsAt } from '../trace/judgement.ts';

const text = z.string();
const flag = z.boolean().optional();
const time = z.iso.datetime();
const ms = z.number().min(0).max(1e12);
/** Reports link to these, and CI servers attach them. */
const path = text.refine(
  (value) => !/^[/\\]|\p{Cc}/u.test(value) && !value.split(/[/\\]/).includes('..'),
  'This path leads out of the folder',
);
/** `title` is the step on one line, or the part of the set-up. */
const place = {
  file: text,
  line: z.int(),
  title: text,
  /** The pass of each loop around it, outermost first, from 1. */
  passes: z.array(z.int()).optional(),
};
/** Where a step stands in its file, such as `['steps', 2]`. */
const stepPath = z.array(z.union([text, z.int()]));
const status = z.enum(['done', 'failed', 'blocked', 'error', 'cancelled']);

export const readingSchema = z.object({
  name: text,
  value: text,
  /** That of the match, `none` for a `read` that was skipped, or else `table`, `set`, `command`, `person` or `model`. */
  source: text,
  /** The variable holds a list or a record, of which `value` only tells. */
  isSummary: flag,
});
/** The variables that the flow names as such. One that no step has set is null. */
export const outputsSchema = z.record(text, z.json()).optional();

const tokens = z.number();
const usage = z.object({
  inputTokens: tokens,
  outputTokens: tokens,
  cacheReadTokens: tokens,
  cacheWriteTokens: tokens,
});

const pixels = z.number().min(-1e6).max(1e6);
const size = { width: pixels, height: pixels };

/** The screen just `before` a step's last aimed input, or else `after` the step. `rings` go round its target. */
const picture = z.object({
  path,
  ...size,
  when: z.enum(['before', 'after']),
  rings: z.array(z.object({ x: pixels, y: pixels, ...size })),
});

/** The kinds of step that have none, as they only deal with variables and other steps. */
export const unpictured = new Set(['set', 'use', 'each']);

/** How many steps it lies below. */
const depth = z.int().min(0).max(64);
const notRun = z.object({ ...place, kind: text, depth });

const step = z.object({
  ...place,
  path: stepPath.optional(),
  kind: text,
  depth,
  /** `skipped` is an optional step whose target was not there. */
  status: z.enum(['ok', 'skipped', 'failed']),
  durationMs: ms,
  /** When it began: since the flow did, and in the video. */
  startMs: ms.optional(),
  videoMs: ms.optional(),
  /** Only in a flow that has failed. */
  picture: picture.optional(),
  error: errorSchema.optional(),
  read: readingSchema.optional(),
  /** Of an `if`: whether its check held. */
  holds: flag,
  /** What it noticed, such as a value that the app has reformatted. */
  notes: z.array(text).optional(),
  /** The report of the model's run, for an agent step or one that it was asked to heal. */
  run: path.optional(),
  /** What that run used. */
  agent: z.object({ model: text, turns: z.int(), usage, costUsd: z.number().nullable() }).optional(),
  /** Of `expect: { judge }`. */
  judged: judgementSchema.optional(),
  /** It is one of the checks that follow an agent step. */
  graded: flag,
  /** Other steps than the written one did its work. */
  healed: flag,
});

const healing = z.object({
  ...place,
  path: stepPath,
  /** What takes its place, each as a line of YAML. */
  steps: z.array(text),
  /** They close a dialog, and come before or after the step, which stays. */
  placed: z.enum(['before', 'after']).optional(),
  by: z.enum(['model', 'person']).optional(),
  /** Why they are less sturdy than most. */
  review: text.optional(),
  /** Why the patch leaves them out. */
  unpatched: text.optional(),
  run: path.optional(),
});

export const rowResultSchema = z.object({
  /** As a spreadsheet numbers it. */
  row: z.int(),
  key: text.optional(),
  /** `uncertain` began and is not known to be saved, `skipped` was a person's choice, and `pending` has not begun. */
  status: z.enum(['done', 'failed', 'uncertain', 'skipped', 'pending']),
  /** It did not pass, but the app may have it. Only a person can settle that. */
  inDoubt: flag,
  /** Its steps passed, but the run ended before the app was known to have saved it. */
  unsaved: flag,
  verified: flag,
  /** It was entered with other values than the file has now. */
  changed: flag,
  healed: flag,
  durationMs: ms.optional(),
  read: z.array(readingSchema).optional(),
  outputs: outputsSchema,
  error: errorSchema.optional(),
});

/** `pictures` are what a screenshot check saw, and how that differs. */
const failure = errorSchema.extend({
  ...place,
  screenshot: path.optional(),
  pictures: z.array(path).optional(),
  tree: text.optional(),
  /** How many of the flow's `steps` came before it, the failed one included. */
  afterSteps: z.int().min(0).optional(),
  /** The steps that it kept from running. They are not among `steps`. */
  notRun: z.array(notRun).optional(),
});

/**
 * What results.csv is made from: the heading of the key's column, the names that the flow reads, how many rows all
 * shards have together, and with `--shard` a digest of them.
 */
const sheet = z.object({ key: text.optional(), reads: z.array(text), rows: z.int(), digest: text.optional() });

const app = z.object({
  command: z.array(text),
  code: z.int().nullable(),
  signal: text.nullable(),
  output: text,
  id: z.int().optional(),
  running: flag,
  crashed: flag,
});

const flow = z
  .object({
    name: text,
    file: text,
    /** From 1. Only with `--repeat`. */
    repeat: z.int().optional(),
    /** `skipped` was never started: it `lacks` something here, or else the run was interrupted. */
    status: z.enum([...status.options, 'skipped']),
    lacks: text.optional(),
    /** Only once it has passed: whether a check found something that was not there before the input. */
    verified: flag,
    /** Such as a --hold rule that never matched. */
    warnings: z.array(text).optional(),
    startedAt: time,
    durationMs: ms,
    steps: z.array(step),
    /** A later one comes from `after` or `keep`, or with --keep-going from another row. */
    failures: z.array(failure),
    apps: z.array(app),
    kept: z.array(path),
    video: path.optional(),
    outputs: outputsSchema,
    healed: z.array(healing).optional(),
    /** With `--data`: every row, also those of earlier runs. `steps` then leaves out the rows that passed. */
    rows: z.array(rowResultSchema).optional(),
    sheet: sheet.optional(),
  })
  .refine(
    ({ status: verdict, failures, rows = [] }) =>
      verdict !== 'done' || (failures.length === 0 && rows.every((each) => ['done', 'skipped'].includes(each.status))),
    'It has passed, yet has a failure or an open row',
  );

/** `suite` is a digest of all shards' flows, which tells shards of different runs apart. */
const shard = z
  .object({ index: z.int().min(1), count: z.int().max(100_000), suite: text.optional() })
  .refine(({ index, count }) => index <= count, 'The index is above the count');

export const resultsSchema = z.object({
  version: z.literal(1, 'This deskhand reads only version 1'),
  status,
  startedAt: time,
  durationMs: ms,
  shard: shard.optional(),
  /** Only in merged results: the folders that they were made from. */
  merged: z.array(text).optional(),
  flows: z.array(flow),
});

export type FlowStatus = z.infer<typeof status>;
export type Reading = z.infer<typeof readingSchema>;
export type StepResult = z.infer<typeof step>;
export type StepPicture = z.infer<typeof picture>;
export type NotRun = z.infer<typeof notRun>;
export type Healing = z.infer<typeof healing>;
export type RowResult = z.infer<typeof rowResultSchema>;
export type AppResult = z.infer<typeof app>;
export type Failure = z.infer<typeof failure>;
export type SheetFacts = z.infer<typeof sheet>;
export type FlowResult = z.infer<typeof flow>;
export type Shard = z.infer<typeof shard>;
export type Results = z.infer<typeof resultsSchema>;

const statusByCode: Record<string, FlowStatus> = {
  cancelled: 'cancelled',
  blocked: 'blocked',
  limit: 'blocked',
  debugged: 'blocked',
  desktop_lost: 'error',
  provider_error: 'error',
  write_failed: 'error',
  internal: 'error',
};

/** The same step, with its judge's frames at other paths. */
export const withFramesAt = (each: StepResult, move: (file: string) => string): StepResult =>
  each.judged ? { ...each, judged: withScreenshotsAt(each.judged, move) } : each;

export function statusOf(failure: ErrorInfo | undefined): FlowStatus {
  return failure ? (statusByCode[failure.code] ?? 'failed') : 'done';
}

export function overallStatus(flows: FlowResult[]): FlowStatus {
  const all = new Set(flows.map(({ status, lacks }) => (status === 'skipped' && !lacks ? 'cancelled' : status)));
  return (['cancelled', 'error', 'failed', 'blocked'] as const).find((status) => all.has(status)) ?? 'done';
}

/** Each variable that some steps have set, as they left it. */
export function lastReadings(steps: StepResult[]): Reading[] {
  return [...new Map(steps.flatMap(({ read }) => (read ? [[read.name, read]] : []))).values()];
}
