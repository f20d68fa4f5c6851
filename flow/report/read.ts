// Reads a results.json that anyone may have written. Fields that it does not know are kept.
import { dirname, join } from 'node:path';
import { messageOf, usageError } from '../../base/errors.ts';
import { factsOf, readInput } from '../../base/files.ts';
import { rowNewsFile } from '../data/row-reports.ts';
import { overallStatus, type Results, resultsSchema, rowResultSchema } from '../results.ts';

const limits = { bytes: 256 * 2 ** 20, depth: 32 };

function isDeeperThan(depth: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((inner) => isDeeperThan(depth - 1, inner));
}

export function parseResults(json: string): Results {
  const value: unknown = JSON.parse(json);
  if (isDeeperThan(limits.depth, value)) throw new Error(`It is nested more than ${limits.depth} deep`);
  const [issue] = resultsSchema.safeParse(value).error?.issues ?? [];
  if (issue) throw new Error([issue.path.join('.'), issue.message].filter(Boolean).join(': '));
  const results = value as Results;
  if (!results.merged && results.status !== overallStatus(results.flows))
    throw new Error('Its status is not that of its flows');
  return results;
}

/** A data run that has not ended has its latest rows in a file of their own, whose last line may be cut off. */
async function withRowNews(results: Results, file: string): Promise<Results> {
  const [flow] = results.flows;
  if (!flow?.rows || flow.status !== 'skipped' || !(await factsOf(file))) return results;
  const lines = (await readInput(file, { maxBytes: limits.bytes })).toString().split('\n').slice(0, -1);
  const news = lines.map((line) => rowResultSchema.loose().parse(JSON.parse(line)));
  const latest = new Map(news.map((each) => [each.row, each]));
  return { ...results, flows: [{ ...flow, rows: flow.rows.map((each) => latest.get(each.row) ?? each) }] };
}

export async function readResults(file: string): Promise<Results> {
  try {
    if (((await factsOf(file))?.bytes ?? 0) > limits.bytes) throw new Error('It is larger than 256 MB');
    const results = parseResults((await readInput(file, { maxBytes: limits.bytes })).toString());
    return await withRowNews(results, join(dirname(file), rowNewsFile));
  } catch (cause) {
    throw usageError(
      `${file} is not the results of "deskhand test" (${messageOf(cause)}). Run that command again.`,
      cause,
    );
  }
}
