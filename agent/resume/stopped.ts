// A run that can go on: what its record says of its terms, its spending and where it stopped.
import { basename, dirname, join, resolve } from 'node:path';
import { usageError } from '../../base/errors.ts';
import { factsOf, listFolder, readInput } from '../../base/files.ts';
import { parseJson } from '../../base/json.ts';
import { type EventOf, noUsage, type RunResult, type Terms, type TraceEvent, type Usage } from '../../trace/events.ts';
import { takeLease } from '../../trace/lease.ts';
import { TraceReader } from '../../trace/reader.ts';
import { runsFolder, type Written } from '../../trace/trace.ts';
import { type EarlierRun, readEarlier } from '../earlier.ts';
import { type Signs, signsIn } from './signs.ts';

export type Spent = Pick<RunResult, 'turns' | 'actions' | 'usage' | 'costUsd'>;

/** It keeps other processes out of the folder until it is disposed of. */
export type StoppedRun = AsyncDisposable & {
  folder: string;
  start: EventOf<'run.started'>;
  /** Those of its latest part. */
  terms: Terms;
  signs: Signs;
  events: TraceEvent[];
  /** Missing if the latest part was cut off. */
  ending?: EventOf<'run.ended'>;
  spent: Spent;
  earlier: EarlierRun;
  written: Written;
};

/** A part that has ended gives the totals so far. One that was cut off is added up from its lines. */
function spentIn(events: TraceEvent[]): Spent {
  let spent: Spent = { turns: 0, actions: 0, usage: { ...noUsage }, costUsd: 0 };
  for (const event of events) {
    if (event.type === 'run.ended') {
      const { turns, actions, usage, costUsd } = event.result;
      spent = { turns, actions, usage: { ...usage }, costUsd };
    }
    if (event.type === 'action.started') spent.actions = event.id;
    if (event.type === 'turn') spent.turns = event.turn;
    if (event.type !== 'turn' && event.type !== 'charge') continue;
    for (const part of Object.keys(noUsage) as (keyof Usage)[]) spent.usage[part] += event.usage[part];
    spent.costUsd =
      spent.costUsd === null || event.costUsd === null ? null : Math.round((spent.costUsd + event.costUsd) * 1e9) / 1e9;
  }
  return spent;
}

async function assertHoldsRun(folder: string): Promise<void> {
  if (await factsOf(join(folder, 'trace.jsonl'))) return;
  const facts = await factsOf(folder);
  const hasRows = facts?.isFolder && (await listFolder(folder)).some((name) => /^results\.(json|csv)$/.test(name));
  throw usageError(
    hasRows
      ? `${folder} holds the results of flows or rows. To go on with rows, run the same command again with --resume and no folder.`
      : `${folder} ${facts ? 'holds no trace.jsonl' : 'does not exist'}. Give --resume the folder of one run, such as one in deskhand-runs/.`,
  );
}

async function readEvents(folder: string, bytes: Buffer): Promise<TraceEvent[]> {
  const events: TraceEvent[] = [];
  for await (const event of new TraceReader(folder).events()) events.push(event);
  // Only the last line of a part can have been cut off. Any other may have told of an action.
  const lines = bytes
    .toString()
    .replace(/^\ufeff/, '')
    .split('\n')
    .slice(0, -1);
  const typeOf = (line = ''): unknown => (parseJson(line) as { type?: unknown } | null | undefined)?.type;
  const lost = lines.findIndex(
    (line, at) => line.trim() && !typeOf(line) && typeOf(lines[at + 1]) !== 'run.resumed' && at < lines.length - 1,
  );
  if (lost !== -1)
    throw usageError(
      `${join(folder, 'trace.jsonl')}:${lost + 1}: This line is damaged, so what the run did is not known. Restore the file.`,
    );
  return events;
}

/** A follow-up has done more of the task, and this run's record knows nothing of that. */
async function assertNotFollowed(folder: string, id: string): Promise<void> {
  for (const parent of new Set([dirname(resolve(folder)), resolve(runsFolder)])) {
    const names = await listFolder(parent).catch(() => []);
    for (const name of names.filter((each) => /^\d{8}-\d{6}-/.test(each) && each >= id.slice(0, 15))) {
      const first = await new TraceReader(join(parent, name))
        .events()
        .next()
        .catch(() => undefined);
      if (first?.done === false && first.value.type === 'run.started' && first.value.follows === id)
        throw usageError(
          `The run in ${folder} was followed up in ${join(parent, name)}. Resume the follow-up instead.`,
        );
    }
  }
}

async function read(folder: string): Promise<Omit<StoppedRun, typeof Symbol.asyncDispose>> {
  const bytes = await readInput(join(folder, 'trace.jsonl'));
  const events = await readEvents(folder, bytes);
  const [start] = events;
  if (start?.type !== 'run.started' || typeof start.task !== 'string')
    throw usageError(`The trace in ${folder} lacks the line that starts a run, so there is nothing to go on with.`);
  if (start.setup && start.runId === undefined)
    throw usageError(`The run in ${folder} is a part of a flow, a plan or a batch. Run that command again.`);
  const last = events.findLast(({ type }) => type === 'run.ended' || type === 'run.resumed');
  const ending = last?.type === 'run.ended' ? last : undefined;
  // result.json is written before the trace's last line.
  const saved = parseJson(await readInput(join(folder, 'result.json')).then(String, () => '')) as RunResult | undefined;
  if ((ending?.result ?? saved)?.status === 'done')
    throw usageError(`The run in ${folder} is done, so there is nothing to resume. Its answer is in result.json.`);
  const terms = events.findLast((event) => event.type === 'run.resumed') ?? start;
  const own = resolve(folder);
  await assertNotFollowed(folder, start.runId ?? basename(own));
  const earlier = await readEarlier(own, (id) => (id === own ? own : join(dirname(own), basename(id))));
  const screens = await listFolder(join(folder, 'screens')).catch(() => []);
  const written = {
    trace: bytes,
    screens: screens.reduce((most, name) => Math.max(most, Number.parseInt(name, 10) || 0), 0),
  };
  return { folder, start, terms, signs: signsIn(events), events, ending, spent: spentIn(events), earlier, written };
}

/** Refuses a run that cannot go on, and changes nothing of its record. */
export async function openStopped(folder: string): Promise<StoppedRun> {
  await assertHoldsRun(folder);
  const lease = await takeLease(folder);
  try {
    return { ...(await read(folder)), ...lease };
  } catch (error) {
    await lease[Symbol.asyncDispose]();
    throw error;
  }
}
