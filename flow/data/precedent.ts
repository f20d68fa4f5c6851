// Finds a run's ledger, and refuses a run that what was entered before would not protect from entering a row twice.
import { basename, dirname, join, posix, relative, sep } from 'node:path';
import { usageError } from '../../base/errors.ts';
import { factsOf, listFolder } from '../../base/files.ts';
import { quote } from '../../base/text.ts';
import type { Flow } from '../parse.ts';
import type { Shard } from '../results.ts';
import { suiteDigest } from '../suite.ts';
import { withoutFormula } from './csv.ts';
import { Ledger, type Opening, type RowEntry } from './ledger.ts';
import { digest, digestOf, type Sheet } from './rows.ts';
import type { Source } from './source.ts';

/** Whether the app may have the row, though it is not done. */
export const isInDoubt = (entry?: RowEntry): boolean =>
  entry !== undefined && ['started', 'entered', 'failed'].includes(entry.type) && !entry.untouched;

type FoundLedger = { other: string; count?: string; path: string };

/** `other` is what a ledger's name has of the names of its data and its flow. */
async function ledgersBeside(data: string): Promise<FoundLedger[]> {
  return (await listFolder(dirname(data))).flatMap((name) => {
    const [, other, count] = /^(.*?)(?:\.\d+of(\d+))?\.ledger\.jsonl$/.exec(name) ?? [];
    return other === undefined ? [] : [{ other, count, path: join(dirname(data), name) }];
  });
}

const isOf = ({ stem }: Source, { other }: FoundLedger): boolean => other.startsWith(`${stem}.`);

const nameOf = ({ file }: Flow): string => basename(file).replace(/\.ya?ml$/i, '');

/** A flow's digest covers its file's name. */
const hasContent = (flow: Flow, noted: Origin['flow']): boolean =>
  suiteDigest([{ ...flow, file: noted.path }]) === noted.digest;

/** The name under which this flow's ledgers of the data are kept. A flow that was renamed goes on with its first. */
async function stemOfLedgers(flow: Flow, source: Source, options: Placing, found: FoundLedger[]): Promise<string> {
  const { data } = options;
  const stem = `${source.stem}.${nameOf(flow)}`;
  if (found.some(({ other }) => other === stem)) return stem;
  const now = originOf(flow, options);
  let orphan: string | undefined;
  for (const { other, path } of found.filter((each) => isOf(source, each))) {
    const { opening, rows } = await Ledger.peek(path);
    if (!opening?.flow || rows.size === 0) continue;
    const isGone = !(await factsOf(join(dirname(data), opening.flow.path)));
    if (opening.flow.path === now.flow.path) return other;
    if (hasContent(flow, opening.flow) && (isGone || opening.vars === now.vars)) return other;
    if (isGone)
      orphan ??= `${path} shows that these rows were run with ${opening.flow.path}, which is no longer there. If ${flow.file} is that flow, give it its earlier name and use --resume. If it is a different flow, move that ledger to another folder.`;
  }
  if (orphan) throw usageError(orphan);
  return stem;
}

type Placing = { data: string; shard?: Shard; var?: Record<string, string> };

/**
 * Beside the data, so that neither the working folder nor --out decides whether it is found again. Where none was begun,
 * `stranger` is one of the same flow or the same data.
 */
export async function placeLedger(
  flow: Flow,
  source: Source,
  options: Placing,
): Promise<{ path: string; stranger?: string }> {
  const { data, shard } = options;
  const found = await ledgersBeside(data);
  const stem = await stemOfLedgers(flow, source, options, found);
  const own = `${stem}${shard ? `.${shard.index}of${shard.count}` : ''}.ledger.jsonl`;
  const begun = found.filter(({ other }) => other === stem);
  const otherwise = begun.find(({ count }) => count !== shard?.count.toString());
  if (otherwise)
    throw usageError(
      `${otherwise.path} shows that these rows were begun ${otherwise.count ? `in ${otherwise.count} shards` : 'without --shard'}. Use the same --shard setting to go on.`,
    );
  const related = found.find((each) => each.other.endsWith(`.${nameOf(flow)}`) || isOf(source, each));
  return { path: join(dirname(data), own), stranger: begun.length === 0 ? related?.path : undefined };
}

export type StartedLedger = Ledger & { opening: Opening };

/**
 * The ledgers of these rows that have reached one, with the run's own first. A run that never reached a row binds the
 * next to nothing, but any other shard that did reach one does: by another key, this shard would get some of its rows.
 */
export async function findPrecedents(own: Ledger, shard: Shard | undefined): Promise<StartedLedger[]> {
  const stemOf = (name: string): string => name.replace(/\.\d+(of\d+\.ledger\.jsonl)$/, '.$1');
  const ownName = basename(own.path);
  const all = [own];
  for (const name of shard ? await listFolder(dirname(own.path)) : [])
    if (name !== ownName && stemOf(name) === stemOf(ownName))
      all.push(await Ledger.peek(join(dirname(own.path), name)));
  return all.filter((ledger): ledger is StartedLedger => ledger.rows.size > 0 && ledger.opening !== undefined);
}

/** What a ledger notes of the flow and the --var values that a run enters its rows with. */
export type Origin = Required<Pick<Opening, 'flow' | 'vars'>>;

export function originOf(flow: Flow, { data, var: given = {} }: Placing): Origin {
  const values = Object.entries(given).map(([name, value]) => `${name}=${value}`);
  return {
    flow: { path: relative(dirname(data), flow.file).replaceAll(sep, posix.sep), digest: suiteDigest([flow]) },
    vars: digest(values.sort()),
  };
}

/** A flow may be corrected, or moved and renamed. One that differs in both only has the same name. */
export function assertSameFlow({ path, opening: { flow } }: StartedLedger, now: Flow, origin: Origin): void {
  if (!flow || flow.path === origin.flow.path || hasContent(now, flow)) return;
  throw usageError(
    `${path} is the ledger of ${join(dirname(path), flow.path)}. If you moved that flow here, move it back. If this is a different flow, give it a different file name.`,
  );
}

/** A copy of a data file, or that file under a new name, has no ledger, and would be entered again. */
export async function assertNoCopy(flow: Flow, { rows, header }: Sheet, source: Source): Promise<void> {
  const others = (await ledgersBeside(source.data)).filter(
    (each) => each.other.endsWith(`.${nameOf(flow)}`) && !isOf(source, each),
  );
  const present = new Set(others.length > 0 ? rows.map((row) => digestOf(row, header)) : []);
  for (const { path } of others) {
    const entered = [...(await Ledger.peek(path)).rows.values()].filter(
      (entry) => entry.type === 'done' || isInDoubt(entry),
    );
    if (entered.length > 0 && entered.every(({ values }) => present.has(values)))
      throw usageError(
        `${source.name} holds every row that ${path} shows as entered. If it was renamed or copied, give it the earlier name and use --resume. To enter these rows again, move that ledger to another folder.`,
      );
  }
}

/** A ledger that knows a row by a key such as `="007"` goes on so, or that row would pass for a new one. */
export const hasKeysAsWritten = (ledgers: Ledger[]): boolean =>
  ledgers.some(({ rows }) => rows.keys().some((id) => withoutFormula(id) !== id));

/** What is left of a key however it is saved or read. Two keys with a trace in common may be one. */
function tracesOf(id: string): string[] {
  const key = withoutFormula(id);
  // A spreadsheet turns 007 into 7, and a format or a locale changes the marks in a number or a date.
  const saved = key.toLowerCase().replace(/^'?0*/, '');
  const numbers = [saved, saved.replace(/[.,]0+$/, '')].map((each) => each.replaceAll(/(?<=\d)[.,'’ ](?=\d)/g, ''));
  // In another code page a letter can become a space, join the letter before it, or take the next byte with it.
  const words = key.replaceAll(/[@-\uffff]+/g, (word) => (/[\x80-\uffff]/.test(word) ? '' : word));
  return [
    ...numbers,
    saved.replaceAll(/(?<=\d)[/-](?=\d)/g, '.'),
    words.replaceAll(' ', ''),
    key.replaceAll(/[ \x80-\uffff]/g, ''),
  ];
}

/** A key that was saved or read in another way would pass for a new row, perhaps of another shard. */
export function assertNoAlteredKeys(ledgers: Ledger[], { rows }: Sheet, name: string): void {
  const present = new Set(rows.map(({ id }) => id));
  const gone = ledgers
    .flatMap((ledger) => [...ledger.rows.values()])
    .filter((entry) => !present.has(entry.id) && (entry.type !== 'failed' || isInDoubt(entry)));
  const byTrace = new Map(gone.flatMap((entry) => tracesOf(entry.id).map((trace) => [trace, entry])));
  for (const { id } of gone.length > 0 ? rows : []) {
    if (ledgers.some((ledger) => ledger.rows.has(id))) continue;
    const [entry] = tracesOf(id).flatMap((trace) => byTrace.get(trace) ?? []);
    if (!entry) continue;
    const encoding = /[\x80-\uffff]/.test(entry.id + id) ? ', and give the --encoding that it was read with' : '';
    throw usageError(
      `Row ${quote(entry.id)} ${entry.type === 'done' ? 'was' : 'may have been'} entered, and ${name} now has ${quote(id)} in its place. Write the key as it was${encoding}. If these are two different rows, put the earlier row back in the file.`,
    );
  }
}
