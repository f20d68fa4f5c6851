// Finds a run's ledger, and refuses a run that what was entered before would not protect from entering a row twice.
import { basename, dirname, join, posix, relative, sep } from 'node:path';
import { usageError } from '../../desktop/errors.ts';
import { listFolder } from '../../desktop/system/project.ts';
import { quote } from '../explain.ts';
import type { Flow } from '../parse.ts';
import type { Shard } from '../results.ts';
import { suiteDigest } from '../suite.ts';
import { Ledger, type Opening, type RowEntry } from './ledger.ts';
import { digest, type Sheet } from './rows.ts';

/** Whether the app may have got the row, though it did not pass. */
export const isInDoubt = (entry?: RowEntry): boolean =>
  entry?.type === 'started' || (entry?.type === 'failed' && !entry.untouched);

/** Beside the data, so that neither the working folder nor --out decides whether it is found again. */
export async function placeLedger(
  { file }: Flow,
  { data, shard, resume }: { data: string; shard?: Shard; resume?: boolean },
): Promise<string> {
  const flow = basename(file).replace(/\.ya?ml$/i, '');
  const stem = `${basename(data)}.${flow}`;
  const own = `${stem}${shard ? `.${shard.index}of${shard.count}` : ''}.ledger.jsonl`;
  const found = (await listFolder(dirname(data))).flatMap((name) => {
    const [, other, count] = /^(.*?)(?:\.\d+of(\d+))?\.ledger\.jsonl$/.exec(name) ?? [];
    return other === undefined ? [] : [{ other, count, path: join(dirname(data), name) }];
  });
  const begun = found.filter(({ other }) => other === stem);
  const otherwise = begun.find(({ count }) => count !== shard?.count.toString());
  if (otherwise)
    throw usageError(
      `${otherwise.path} shows that these rows were begun ${otherwise.count ? `in ${otherwise.count} shards` : 'without --shard'}. Go on in the same way.`,
    );
  const related = found.find(({ other }) => other.endsWith(`.${flow}`) || other.startsWith(`${basename(data)}.`));
  if (resume && begun.length === 0 && related)
    throw usageError(
      `There is no ${own} to resume, but there is ${related.path}. If a file was renamed, give it its earlier name. For new rows, drop --resume, --retry-row and --skip-row, or give them a folder of their own.`,
    );
  return join(dirname(data), own);
}

export type Begun = Ledger & { opening: Opening };

/**
 * The ledgers of these rows that have reached one, with the run's own first. A run that never reached a row binds the
 * next to nothing, but any other shard that did reach one does: by another key, this shard would get some of its rows.
 */
export async function findPrecedents(own: Ledger, shard: Shard | undefined): Promise<Begun[]> {
  const stemOf = (name: string): string => name.replace(/\.\d+(of\d+\.ledger\.jsonl)$/, '.$1');
  const ownName = basename(own.path);
  const all = [own];
  for (const name of shard ? await listFolder(dirname(own.path)) : [])
    if (name !== ownName && stemOf(name) === stemOf(ownName))
      all.push(await Ledger.peek(join(dirname(own.path), name)));
  return all.filter((ledger): ledger is Begun => ledger.rows.size > 0 && ledger.opening !== undefined);
}

/** What a ledger notes of the flow and the --var values that a run enters its rows with. */
export type Origin = Required<Pick<Opening, 'flow' | 'vars'>>;

export function originOf(
  flow: Flow,
  { data, var: given = {} }: { data: string; var?: Record<string, string> },
): Origin {
  const values = Object.entries(given).map(([name, value]) => `${name}=${value}`);
  return {
    flow: { path: relative(dirname(data), flow.file).replaceAll(sep, posix.sep), digest: suiteDigest([flow]) },
    vars: digest(values.sort()),
  };
}

/** A flow may be corrected, or moved. One that differs in both only has the same name. */
export function assertSameFlow({ path, opening: { flow } }: Begun, { flow: now }: Origin): void {
  if (!flow || flow.path === now.path || flow.digest === now.digest) return;
  throw usageError(
    `${path} is the ledger of ${join(dirname(path), flow.path)}. If this is that flow, put it back there. If it is another, give it a name of its own.`,
  );
}

/** Saving in a spreadsheet turns 007 into 7, which would pass for a new row, perhaps of another shard. */
export function assertNoTwins(ledgers: Ledger[], { rows }: Sheet, data: string): void {
  const loosely = (id: string): string => id.toLowerCase().replace(/^'?0*/, '');
  const present = new Set(rows.map(({ id }) => id));
  const unseen = rows.filter(({ id }) => !ledgers.some((ledger) => ledger.rows.has(id)));
  const fresh = new Map(unseen.map(({ id }) => [loosely(id), id]));
  for (const entry of ledgers.flatMap((ledger) => [...ledger.rows.values()])) {
    const twin = fresh.get(loosely(entry.id));
    if (twin === undefined || present.has(entry.id) || (entry.type === 'failed' && !isInDoubt(entry))) continue;
    throw usageError(
      `Row ${quote(entry.id)} ${entry.type === 'done' ? 'was' : 'may have been'} entered, and ${data} now has ${quote(twin)} in its place. Write the key as it was.`,
    );
  }
}
