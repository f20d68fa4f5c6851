import { join, resolve } from 'node:path';
import { factsOf } from '../base/files.ts';
import { rebuildReports } from '../flow/report/rebuild.ts';
import { scoreOf, scoreText } from '../flow/report/score.ts';
import { rowTally, tally } from '../flow/report/words.ts';
import { writeReport } from '../trace/report/report.ts';
import { print, tell } from './terminal.ts';

const exitCodes = { done: 0, failed: 1, blocked: 3, error: 4, cancelled: 4 };

export async function reportCommand(folder: string): Promise<void> {
  if (await factsOf(join(folder, 'trace.jsonl'))) return print(await writeReport(folder));
  const { results, page } = await rebuildReports(folder);
  const { flows, shard, status } = results;
  for (const { code, message } of flows.flatMap(({ failures }) => failures))
    if (code.startsWith('shard_')) tell(message);
  if (shard && shard.count > 1)
    tell(
      `This is only shard ${shard.index} of ${shard.count}. To merge, name the folder that holds the --out folders of all the shards.`,
    );
  const score = scoreOf(flows);
  for (const line of score ? scoreText(score).split('\n') : []) tell(line);
  const rows = flows.flatMap((flow) => flow.rows ?? []);
  tell(`${tally(flows)}${rows.length > 0 ? `. Rows: ${rowTally(rows)}` : ''}`);
  print(resolve(page));
  process.exitCode =
    flows.length > 0 && flows.every(({ lacks }) => lacks) && (shard?.count ?? 1) === 1 ? 2 : exitCodes[status];
}
