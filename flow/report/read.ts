// Reads a results.json that anyone may have written. Fields that it does not know are kept.
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { messageOf, usageError } from '../../desktop/errors.ts';
import { factsOf, readInput } from '../../desktop/system/project.ts';
import { rowNewsFile } from '../data/row-reports.ts';
import { overallStatus, type Results, type RowResult } from '../results.ts';

export type SavedResults = Results & {
  /** Only in merged results: the folders that they were made from. */
  merged?: string[];
};

const limits = { bytes: 256 * 2 ** 20, depth: 32, shards: 100_000 };

const text = z.string();
const time = z.iso.datetime();
const ms = z.number().min(0).max(1e12);
/** Reports link to these, and CI servers attach them. */
const path = text.refine(
  (value) => !/^[/\\]|\p{Cc}/u.test(value) && !value.split(/[/\\]/).includes('..'),
  'This path leads out of the folder',
);
const error = z.object({ code: text, message: text });
const place = { file: text, line: z.int(), title: text };
const reading = z.object({ name: text, value: text, source: text });
const tokens = z.number();
const usage = z.object({
  inputTokens: tokens,
  outputTokens: tokens,
  cacheReadTokens: tokens,
  cacheWriteTokens: tokens,
});
const status = z.enum(['done', 'failed', 'blocked', 'error', 'cancelled']);

const step = z.object({
  ...place,
  kind: text,
  depth: z.int().min(0).max(64),
  status: z.enum(['ok', 'skipped', 'failed']),
  durationMs: ms,
  error: error.optional(),
  read: reading.optional(),
  run: path.optional(),
  agent: z.object({ model: text, turns: z.int(), usage, costUsd: z.number().nullable() }).optional(),
});

const row = z.object({
  row: z.int(),
  key: text.optional(),
  status: z.enum(['done', 'failed', 'uncertain', 'skipped', 'pending']),
  durationMs: ms.optional(),
  read: z.array(reading).optional(),
  error: error.optional(),
});

const flow = z
  .object({
    name: text,
    file: text,
    repeat: z.int().optional(),
    status: z.enum([...status.options, 'skipped']),
    startedAt: time,
    durationMs: ms,
    steps: z.array(step),
    failures: z.array(
      error.extend({
        ...place,
        screenshot: path.optional(),
        pictures: z.array(path).optional(),
        tree: text.optional(),
      }),
    ),
    apps: z.array(
      z.object({ command: z.array(text), code: z.int().nullable(), signal: text.nullable(), output: text }),
    ),
    kept: z.array(path),
    lacks: text.optional(),
    warnings: z.array(text).optional(),
    healed: z
      .array(z.object({ ...place, steps: z.array(text), unpatched: text.optional(), run: path.optional() }))
      .optional(),
    rows: z.array(row).optional(),
    sheet: z.object({ key: text.optional(), reads: z.array(text), rows: z.int(), digest: text.optional() }).optional(),
  })
  .refine(
    ({ status: verdict, failures, rows = [] }) =>
      verdict !== 'done' || (failures.length === 0 && rows.every((each) => ['done', 'skipped'].includes(each.status))),
    'It has passed, yet has a failure or an open row',
  );

const schema = z.object({
  version: z.literal(1, 'This deskhand reads only version 1'),
  status,
  startedAt: time,
  durationMs: ms,
  shard: z
    .object({ index: z.int().min(1), count: z.int().max(limits.shards), suite: text.optional() })
    .refine(({ index, count }) => index <= count, 'The index is above the count')
    .optional(),
  merged: z.array(text).optional(),
  flows: z.array(flow),
});

function isDeeperThan(depth: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((inner) => isDeeperThan(depth - 1, inner));
}

export function parseResults(json: string): SavedResults {
  const value: unknown = JSON.parse(json);
  if (isDeeperThan(limits.depth, value)) throw new Error(`It is nested more than ${limits.depth} deep`);
  const [issue] = schema.safeParse(value).error?.issues ?? [];
  if (issue) throw new Error([issue.path.join('.'), issue.message].filter(Boolean).join(': '));
  const results = value as SavedResults;
  if (!results.merged && results.status !== overallStatus(results.flows))
    throw new Error('Its status is not that of its flows');
  return results;
}

/** A data run that has not ended has its latest rows in a file of their own, whose last line may be cut off. */
async function withRowNews(results: SavedResults, file: string): Promise<SavedResults> {
  const [flow] = results.flows;
  if (!flow?.rows || flow.status !== 'skipped' || !(await factsOf(file))) return results;
  const lines = (await readInput(file, { maxBytes: limits.bytes })).toString().split('\n').slice(0, -1);
  const news = lines.map((line) => row.loose().parse(JSON.parse(line)) as RowResult);
  const latest = new Map(news.map((each) => [each.row, each]));
  return { ...results, flows: [{ ...flow, rows: flow.rows.map((each) => latest.get(each.row) ?? each) }] };
}

export async function readResults(file: string): Promise<SavedResults> {
  try {
    if (((await factsOf(file))?.bytes ?? 0) > limits.bytes) throw new Error('It is larger than 256 MB');
    const results = parseResults((await readInput(file, { maxBytes: limits.bytes })).toString());
    return await withRowNews(results, join(dirname(file), rowNewsFile));
  } catch (cause) {
    throw usageError(`${file} is not the results of "deskhand test" (${messageOf(cause)}). Run that again.`, cause);
  }
}
