// Works out, before anything starts, which rows of a data file are still to be entered.
import { basename, dirname, join } from 'node:path';
import { usageError } from '../../desktop/errors.ts';
import { factsOf, listFolder, readInput } from '../../desktop/system/project.ts';
import { quote } from '../explain.ts';
import type { RowVariables } from '../load.ts';
import type { Flow } from '../parse.ts';
import type { RowResult, Shard } from '../results.ts';
import { Ledger, type Opening, type RowEntry } from './ledger.ts';
import { digestOf, digestOfAll, inShard, type Row, type Sheet, toSheet } from './rows.ts';
import { dataLimits, parseTable, plainName } from './table.ts';

export type BatchOptions = {
  data: string;
  key?: string;
  resume?: boolean;
  retryRow?: string[];
  skipRow?: string[];
  shard?: Shard;
  var?: Record<string, string>;
};

/** Whether the app may have got the row, though it did not pass. */
const isInDoubt = (entry?: RowEntry): boolean =>
  entry?.type === 'started' || (entry?.type === 'failed' && !entry.untouched);

/** Beside the data, so that neither the working folder nor --out decides whether it is found again. */
async function placeLedger({ file }: Flow, { data, shard, resume }: BatchOptions): Promise<string> {
  const flow = basename(file).replace(/\.ya?ml$/i, '');
  const stem = `${basename(data)}.${flow}`;
  const own = `${stem}${shard ? `.${shard.index}of${shard.count}` : ''}.ledger.jsonl`;
  const names = await listFolder(dirname(data));
  for (const name of names) {
    const [, other, count] = /^(.*?)(?:\.\d+of(\d+))?\.ledger\.jsonl$/.exec(name) ?? [];
    const path = join(dirname(data), name);
    if (other === stem && count !== shard?.count.toString())
      throw usageError(
        `${path} shows that these rows were begun ${count ? `in ${count} shards` : 'without --shard'}. Go on in the same way.`,
      );
    const isRelated = other?.endsWith(`.${flow}`) || other?.startsWith(`${basename(data)}.`);
    if (resume && !shard && isRelated && !names.includes(own))
      throw usageError(
        `There is no ${own} to resume, but there is ${path}. If a file was renamed, give it its earlier name. For new rows, drop --resume.`,
      );
  }
  return join(dirname(data), own);
}

type Precedent = { path: string; opening: Opening };

/**
 * The ledger that settles how rows are told apart. A run that never reached a row binds the next to nothing, but then
 * any other shard that did reach one does: by another key, or from another file, this shard would get some of its rows.
 */
async function findPrecedent(own: Ledger, shard: Shard | undefined): Promise<Precedent | undefined> {
  const of = ({ path, rows, opening }: Ledger): Precedent | undefined =>
    rows.size > 0 && opening ? { path, opening } : undefined;
  if (of(own) || !shard) return of(own);
  const stemOf = (name: string): string => name.replace(/\.\d+(of\d+\.ledger\.jsonl)$/, '.$1');
  for (const name of await listFolder(dirname(own.path))) {
    if (stemOf(name) !== stemOf(basename(own.path))) continue;
    const found = of(await Ledger.peek(join(dirname(own.path), name)));
    if (found) return found;
  }
  return undefined;
}

async function readData(file: string): Promise<Buffer> {
  const facts = await factsOf(file);
  if (!facts || facts.isFolder) throw usageError(`${file} is not a file. Give --data the path of a CSV file.`);
  if (facts.bytes > dataLimits.fileBytes) throw usageError(`${file} is larger than 50 MB. Split it.`);
  return readInput(file);
}

export class Batch {
  readonly sheet: Sheet;
  /** Those of this shard. */
  readonly rows: Row[];
  readonly shard: Shard | undefined;
  readonly ledger: Ledger;
  /** What a person should know of the rows that were entered earlier. */
  readonly warnings: string[] = [];
  readonly #options: BatchOptions;
  readonly #retried: Set<Row>;
  readonly #skipped: Set<Row>;

  private constructor(sheet: Sheet, ledger: Ledger, options: BatchOptions, precedent: Precedent | undefined) {
    this.sheet = sheet;
    this.shard = options.shard;
    this.ledger = ledger;
    this.#options = options;
    this.rows = inShard(sheet, options.shard);
    if (precedent) this.#assertSameData(precedent);
    this.#retried = new Set(options.retryRow?.flatMap((id) => this.#named('--retry-row', id)));
    this.#skipped = new Set(options.skipRow?.flatMap((id) => this.#named('--skip-row', id)));
    const both = [...this.#retried].find((row) => this.#skipped.has(row));
    if (both) throw usageError(`Row ${both.id} cannot be both retried and skipped. Drop one.`);
  }

  /** It reserves the ledger, but writes nothing. */
  static async open(flow: Flow, variables: RowVariables, given: BatchOptions): Promise<Batch> {
    const options = { ...given, resume: given.resume || Boolean(given.retryRow) };
    const bytes = await readData(options.data);
    const ledger = await Ledger.open(await placeLedger(flow, options));
    try {
      if (ledger.rows.size > 0 && !options.resume && !options.skipRow)
        throw usageError(
          `${ledger.path} shows that ${options.data} was run before. Go on with --resume, or delete that ledger to enter every row again.`,
        );
      const precedent = await findPrecedent(ledger, options.shard);
      const earlier = precedent?.opening;
      const key = options.key ?? earlier?.key;
      if (earlier && plainName(key ?? '') !== plainName(earlier.key ?? ''))
        throw usageError(
          `${precedent.path} was begun ${earlier.key ? `with --key ${quote(earlier.key)}` : 'without --key'}. Resume it in the same way.`,
        );
      const table = parseTable(bytes, options.data, [...variables.keys(), ...(key ? [key] : [])]);
      const wishes = { variables, key, given: Object.keys(options.var ?? {}), secrets: flow.secrets };
      return new Batch(toSheet(table, options.data, wishes), ledger, options, precedent);
    } catch (error) {
      ledger.close();
      throw error;
    }
  }

  #fingerprint(): string | undefined {
    return this.sheet.key ? undefined : digestOfAll(this.sheet);
  }

  #assertSameData({ path, opening }: Precedent): void {
    const { ledger, sheet } = this;
    const { data } = this.#options;
    if (opening.data !== this.#fingerprint())
      throw usageError(
        `${data} has changed since ${path} was begun, and without --key its rows cannot be told apart. Restore it, or move the rows that are still to be entered to a new file.`,
      );
    const present = new Map(sheet.rows.map((row) => [row.id, row]));
    // Saving in a spreadsheet turns 007 into 7, which would pass for a new row.
    const loosely = (id: string): string => id.toLowerCase().replace(/^'?0*/, '');
    const fresh = new Map(sheet.rows.filter(({ id }) => !ledger.rows.has(id)).map((row) => [loosely(row.id), row]));
    for (const entry of ledger.rows.values()) {
      if (entry.type !== 'done' && !isInDoubt(entry)) continue;
      const [row, twin] = [present.get(entry.id), fresh.get(loosely(entry.id))];
      const was = `Row ${quote(entry.id)} ${entry.type === 'done' ? 'was' : 'may have been'} entered`;
      if (!row && twin)
        throw usageError(`${was}, and ${data} now has ${quote(twin.id)} in its place. Write the key as it was.`);
      if (!row) this.warnings.push(`${was}, and is no longer in ${data}.`);
      else if (entry.type === 'done' && entry.values !== digestOf(row, sheet.header))
        this.warnings.push(`${was} with other values than it has now. It is not entered again: correct it in the app.`);
    }
  }

  /** Nothing for another shard's row, as all shards are given the same options. */
  #named(flag: string, id: string): Row[] {
    const { key, rows } = this.sheet;
    const { data } = this.#options;
    const row = rows.find((each) => each.id === id.trim().normalize('NFC'));
    if (!row)
      throw usageError(`${flag} ${id}: There is no such row in ${data}. Give its ${key ? quote(key) : 'number'}.`);
    if (!this.rows.includes(row)) {
      this.warnings.push(`${flag} ${id}: That row is another shard's, so nothing changes here.`);
      return [];
    }
    if (this.ledger.rows.get(row.id)?.type === 'done')
      throw usageError(`${flag} ${id}: That row was entered, and passed. Drop the option.`);
    return [row];
  }

  /** Records that a run begins, and the rows that a person chose to skip. */
  async begin(): Promise<void> {
    await this.ledger.add({ type: 'opened', version: 1, key: this.sheet.key, data: this.#fingerprint() });
    for (const row of this.#skipped) await this.record(row, { type: 'skipped' });
  }

  record(row: Row, entry: Omit<RowEntry, 'id' | 'values'>): Promise<void> {
    return this.ledger.add({ ...entry, id: row.id, values: digestOf(row, this.sheet.header) });
  }

  isDue(row: Row): boolean {
    const entry = this.ledger.rows.get(row.id);
    return !entry || this.#retried.has(row) || (entry.type === 'failed' && !isInDoubt(entry));
  }

  resultOf(row: Row): RowResult {
    const entry = this.ledger.rows.get(row.id);
    const { type, durationMs, read, healed, error, values } = entry ?? {};
    const isChanged = type === 'done' && values !== digestOf(row, this.sheet.header);
    return {
      row: row.number,
      key: this.sheet.key && row.id,
      status: type === 'started' ? 'uncertain' : (type ?? 'pending'),
      inDoubt: isInDoubt(entry) || undefined,
      changed: isChanged || undefined,
      durationMs,
      read,
      healed,
      error,
    };
  }
}
