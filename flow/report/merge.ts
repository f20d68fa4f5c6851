// Puts the results of shards together. Whatever keeps them from being one whole run becomes a failure in the report.
import { type FlowResult, overallStatus, type Results, withFramesAt } from '../results.ts';
import { titleOf } from './words.ts';

/** A shard's folder, by its name, with its results or the reason why they cannot be read. */
export type ShardFolder = { folder: string; results?: Results; unreadable?: string };

type ShardResults = Results & { folder: string; shard: NonNullable<Results['shard']> };
type Problem = { code: string; folder?: string; message: string };

function listed(items: (string | number)[]): string {
  return items.slice(0, 20).join(', ') + (items.length > 20 ? ` and ${items.length - 20} more` : '');
}

function repeated<Item>(items: Item[], keyOf: (item: Item) => unknown): Item[][] {
  return [...Map.groupBy(items, keyOf).values()].filter(({ length }) => length > 1);
}

function relocated(flow: FlowResult, folder: string): FlowResult {
  const inside = (path: string): string => `${folder}/${path}`;
  const withRun = <Owner extends { run?: string }>(owner: Owner): Owner => ({
    ...owner,
    run: owner.run && inside(owner.run),
  });
  return {
    ...flow,
    steps: flow.steps.map((step) => ({
      ...withRun(withFramesAt(step, inside)),
      picture: step.picture && { ...step.picture, path: inside(step.picture.path) },
    })),
    video: flow.video && inside(flow.video),
    healed: flow.healed?.map(withRun),
    kept: flow.kept.map(inside),
    failures: flow.failures.map((failure) => ({
      ...failure,
      screenshot: failure.screenshot && inside(failure.screenshot),
      pictures: failure.pictures?.map(inside),
    })),
  };
}

function spanOf(all: { startedAt: string; durationMs: number }[]): { startedAt: string; durationMs: number } {
  if (all.length === 0) return { startedAt: new Date(0).toISOString(), durationMs: 0 };
  const start = all.reduce((least, { startedAt }) => Math.min(least, Date.parse(startedAt)), Infinity);
  const end = all.reduce((most, each) => Math.max(most, Date.parse(each.startedAt) + each.durationMs), start);
  return { startedAt: new Date(start).toISOString(), durationMs: end - start };
}

/** Every shard of data has run the same flow, on rows of its own. */
function joinRows(flows: FlowResult[]): FlowResult[] {
  const [first] = flows;
  if (!first) return [];
  const healed = flows.flatMap((flow) => flow.healed ?? []);
  const verdicts = flows.flatMap(({ verified }) => verified ?? []);
  const warnings = [...new Set(flows.flatMap((flow) => flow.warnings ?? []))];
  return [
    {
      ...first,
      ...spanOf(flows),
      status: overallStatus(flows),
      verified: overallStatus(flows) === 'done' && verdicts.length > 0 ? verdicts.every(Boolean) : undefined,
      // Each shard has a video of its own, so these are listed with the files, and no step points into one.
      steps: flows.flatMap(({ steps }) => steps.map((step) => ({ ...step, videoMs: undefined }))),
      video: undefined,
      failures: flows.flatMap(({ failures }, at) => {
        const earlier = flows.slice(0, at).reduce((count, { steps }) => count + steps.length, 0);
        return failures.map(({ afterSteps, ...failure }) => ({
          ...failure,
          afterSteps: afterSteps === undefined ? undefined : earlier + afterSteps,
        }));
      }),
      apps: flows.flatMap(({ apps }) => apps),
      kept: flows.flatMap(({ kept, video }) => [...kept, ...(video ? [video] : [])]),
      healed: healed.length > 0 ? healed : undefined,
      warnings: warnings.length > 0 ? warnings : undefined,
      rows: flows.flatMap(({ rows = [] }) => rows).sort((a, b) => a.row - b.row),
    },
  ];
}

function shardProblems(shares: ShardResults[]): Problem[] {
  const count = shares[0]?.shard.count ?? 0;
  const present = new Set(shares.map(({ shard }) => shard.index));
  const missing = Array.from({ length: count }, (_, at) => at + 1).filter((index) => !present.has(index));
  const problems: Problem[] = [];
  if (missing.length > 0)
    problems.push({
      code: 'shard_missing',
      message: `Of ${count} shards, no folder has the results of ${listed(missing)}. Wait for those shards, or run them again.`,
    });
  for (const twins of repeated(shares, ({ shard }) => shard.index))
    problems.push({
      code: 'shard_duplicate',
      message: `${listed(twins.map(({ folder }) => folder))} are the same shard. Keep only one of these folders.`,
    });
  for (const { folder } of shares.filter(({ status }) => status === 'cancelled'))
    problems.push({
      code: 'shard_unfinished',
      folder,
      message: `${folder} is still running, or was stopped. Wait for it, or run it again.`,
    });
  return problems;
}

/** What shows that these shards were not cut from one run. */
function mismatchOf(shares: ShardResults[], isWhole: boolean): string | undefined {
  const differ = (values: unknown[]): boolean => new Set(values.map((value) => JSON.stringify(value))).size > 1;
  if (differ(shares.map(({ shard }) => shard.count))) return 'they count their shards differently';
  if (differ(shares.map(({ shard }) => shard.suite))) return 'their flows differ';
  const flows = shares.flatMap((share) => share.flows);
  const entered = flows.filter(({ rows }) => rows);
  if (differ(entered.map(({ file, sheet }) => [file, sheet]))) return 'their data or its flow differs';
  if (!isWhole) return undefined;
  if (entered.length > 0) {
    const numbers = entered.flatMap(({ rows = [] }) => rows.map(({ row }) => row));
    const isExact = new Set(numbers).size === numbers.length && numbers.length === entered[0]?.sheet?.rows;
    return isExact && entered.length === flows.length ? undefined : 'they do not hold each row once';
  }
  const [twice] = repeated(flows, ({ file, repeat }) => `${repeat} ${file}`)[0] ?? [];
  if (twice) return `two of them ran ${titleOf(twice)}`;
  // Flows are dealt out in turn, which fixes the size of each share.
  const isDealt = shares.every(
    ({ shard, flows: own }) => own.length === Math.ceil((flows.length - shard.index + 1) / shard.count),
  );
  return isDealt && flows.length > 0 ? undefined : 'some flows are in none of them';
}

function asFlow({ code, folder = '.', message }: Problem, startedAt: string): FlowResult {
  const name = code.replace('_', ' ').replace(/^s/, 'S');
  const file = `${folder}/results.json`;
  const failures = [{ code, message, file, line: 1, title: 'merging the shards' }];
  return { name, file, status: 'error', startedAt, durationMs: 0, steps: [], failures, apps: [], kept: [] };
}

/** The result depends on the parts alone. Its paths are relative to the folder that holds theirs. */
export function mergeShards(parts: ShardFolder[]): Results {
  const problems: Problem[] = [];
  const shares: ShardResults[] = [];
  for (const { folder, results, unreadable } of parts) {
    if (results?.shard) shares.push({ ...results, folder, shard: results.shard });
    else if (unreadable) problems.push({ code: 'shard_unreadable', folder, message: unreadable });
    else problems.push({ code: 'shard_mismatch', folder, message: `${folder} ran without --shard. Move it away.` });
  }
  shares.sort((a, b) => a.shard.index - b.shard.index);
  problems.push(...shardProblems(shares));
  const mismatch = mismatchOf(shares, problems.length === 0);
  if (mismatch)
    problems.push({
      code: 'shard_mismatch',
      message: `These are shards of different runs, as ${mismatch}. Give each run a folder of its own.`,
    });

  const flows = shares
    .flatMap(({ folder, flows: own }) => own.map((flow, turn) => ({ flow: relocated(flow, folder), turn })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ flow }) => flow);
  const span = spanOf(shares);
  const all = [
    ...problems.map((problem) => asFlow(problem, span.startedAt)),
    ...joinRows(flows.filter(({ rows }) => rows)),
    ...flows.filter(({ rows }) => !rows),
  ];
  const status = problems.length > 0 ? 'error' : overallStatus(all);
  return { version: 1, status, ...span, merged: parts.map(({ folder }) => folder), flows: all };
}
