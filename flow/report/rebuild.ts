// Makes the reports of a folder again: from its own results, or from those of the shards in it.
import { join } from 'node:path';
import { messageOf, usageError } from '../../base/errors.ts';
import { factsOf, listFolder, writeOutput } from '../../base/files.ts';
import { resultsCsv } from '../data/results-csv.ts';
import type { Results } from '../results.ts';
import { mergeShards, type ShardFolder } from './merge.ts';
import { readResults } from './read.ts';
import { assertReportsReplaceable, writeReports } from './write.ts';

const resultsIn = (folder: string): string => join(folder, 'results.json');

async function shardFoldersIn(parent: string): Promise<ShardFolder[]> {
  const parts: ShardFolder[] = [];
  for (const folder of await listFolder(parent)) {
    const file = resultsIn(join(parent, folder));
    if (!(await factsOf(file))) continue;
    try {
      parts.push({ folder, results: await readResults(file) });
    } catch (error) {
      parts.push({ folder, unreadable: messageOf(error) });
    }
  }
  return parts;
}

async function resultsOf(folder: string): Promise<Results> {
  if (!(await factsOf(folder))?.isFolder) throw usageError(`${folder} is not a folder: name one that a run has made.`);
  const own = (await factsOf(resultsIn(folder))) && (await readResults(resultsIn(folder)));
  const parts = await shardFoldersIn(folder);
  const hasShards = parts.some(({ results, unreadable }) => results?.shard ?? unreadable);
  if (own && !own.merged) {
    if (!hasShards) return own;
    throw usageError(`${folder} holds both a run's own results.json and shards. Move the shards to a new folder.`);
  }
  if (hasShards || (own && parts.length > 0)) return mergeShards(parts);
  throw usageError(
    own
      ? `${folder} was merged from shards that are no longer in it. Put their folders back.`
      : `${folder} holds no trace.jsonl, results.json or shards: name one run's folder, such as one in deskhand-runs/, or the one that holds each shard's --out folder.`,
  );
}

export async function rebuildReports(folder: string): Promise<{ results: Results; page: string }> {
  const results = await resultsOf(folder);
  const { rows, sheet } = results.flows.find((flow) => flow.sheet) ?? {};
  await assertReportsReplaceable(folder, { hasRows: Boolean(rows) });
  if (rows && sheet) await writeOutput(join(folder, 'results.csv'), resultsCsv(rows, sheet));
  return { results, page: await writeReports(results, folder) };
}
