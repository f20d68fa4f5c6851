// Works out, before anything starts, which rows of a data file are still to be entered.
import { usageError } from '../../base/errors.ts';
import { quote } from '../../base/text.ts';
import { assertNoDoubtfulStep } from '../doubtful.ts';
import type { RowVariables } from '../scope.ts';
import type { Flow } from '../parse.ts';
import { asArgument } from '../report/words.ts';
import type { RowResult, Shard } from '../results.ts';
import { InvalidFlow } from '../source.ts';
import { doubtsAbout } from './doubts.ts';
import { Ledger, type RowOutcome } from './ledger.ts';
import {
  assertNoAlteredKeys,
  assertNoCopy,
  assertSameFlow,
  findPrecedents,
  hasKeysAsWritten,
  isInDoubt,
  type Origin,
  originOf,
  placeLedger,
  type StartedLedger,
} from './precedent.ts';
import { digestOf, digestOfAll, idOf, inShard, type Keying, type Row, type Sheet, toId, toSheet } from './rows.ts';
import { openSource, type SourceOptions } from './source.ts';
import { assertCopiesExist } from './store.ts';
import { plainName, type Table } from './table.ts';

export type DataOptions = SourceOptions & {
  key?: string;
  resume?: boolean;
  retryRow?: string[];
  skipRow?: string[];
  /** Settles every row that passed its steps, and was not known to be saved when its run ended. */
  unsaved?: 'retry' | 'skip';
  shard?: Shard;
  var?: Record<string, string>;
};

/** `name` is what messages call the data. */
type Settings = DataOptions & { name: string };

const maxDoubts = 20;

/**
 * A row that may be no entry stops the run, unless a person has said what it is, or an earlier run has dealt with it.
 * Gives those rows.
 */
function settleDoubts(
  table: Table,
  wanted: string[],
  options: Settings & Keying,
  precedents: StartedLedger[],
): Set<string> {
  const { name, key, retryRow = [], skipRow = [] } = options;
  const named = new Set([...retryRow, ...skipRow].map(toId));
  const keyAt = key === undefined ? -1 : table.header.findIndex((heading) => plainName(heading) === plainName(key));
  const doubts = Array.from(doubtsAbout(table, wanted), (doubt) => ({ ...doubt, id: idOf(doubt.row, keyAt, options) }));
  const problems = doubts
    .filter(({ id }) => !named.has(id) && !precedents.some(({ rows }) => rows.has(id)))
    .slice(0, maxDoubts)
    .map(({ row, id, what, fix }) => {
      const otherwise = id === '' ? '' : ` If the row is a real entry, add --retry-row ${asArgument(id)}.`;
      return `${name}, row ${row.number} (${quote(row.cells.join(table.delimiter ?? ' ').trim())}): ${what}. ${fix}.${otherwise}`;
    });
  if (problems.length > 0) throw new InvalidFlow(problems);
  return new Set(doubts.map(({ id }) => id));
}

export class DataRun {
  readonly sheet: Sheet;
  /** Those of this shard. */
  readonly rows: Row[];
  readonly shard: Shard | undefined;
  readonly ledger: Ledger;
  /** What a person should know of the rows that were entered earlier. */
  readonly warnings: string[] = [];
  #origin: Origin;
  readonly #options: Settings;
  readonly #retried: Set<Row>;
  readonly #skipped: Set<Row>;

  private constructor(origin: Origin, sheet: Sheet, ledger: Ledger, options: Settings, precedents: StartedLedger[]) {
    this.#origin = origin;
    this.sheet = sheet;
    this.shard = options.shard;
    this.ledger = ledger;
    this.#options = options;
    this.rows = inShard(sheet, options.shard);
    if (precedents[0]) this.#assertSameData(precedents[0]);
    assertNoAlteredKeys(precedents, sheet, options.name);
    this.#warnOfChanges();
    this.#retried = new Set(options.retryRow?.flatMap((id) => this.#named('--retry-row', id)));
    this.#skipped = new Set(options.skipRow?.flatMap((id) => this.#named('--skip-row', id)));
    const unsaved = this.rows.filter(({ id }) => ledger.rows.get(id)?.type === 'entered');
    for (const row of unsaved.filter((each) => !this.#retried.has(each) && !this.#skipped.has(each)))
      if (options.unsaved) (options.unsaved === 'retry' ? this.#retried : this.#skipped).add(row);
    const both = [...this.#retried].find((row) => this.#skipped.has(row));
    if (both)
      throw usageError(
        `Row ${both.id} cannot be both retried and skipped. Remove either its --retry-row or its --skip-row.`,
      );
  }

  /** It reserves the ledger, but writes nothing. */
  static async open(flow: Flow, variables: RowVariables, given: DataOptions): Promise<DataRun> {
    assertNoDoubtfulStep(flow);
    const source = await openSource(given);
    const resume = given.resume || Boolean(given.retryRow ?? given.skipRow ?? given.unsaved);
    const options = { ...given, name: source.name, resume };
    const { path, stranger } = await placeLedger(flow, source, options);
    const ledger = await Ledger.open(path);
    try {
      const precedents = await findPrecedents(ledger, options.shard);
      const [precedent] = precedents;
      const origin = originOf(flow, options);
      if (precedent) assertSameFlow(precedent, flow, origin);
      if (ledger.rows.size > 0 && !options.resume)
        throw usageError(
          `${ledger.path} shows that ${options.name} was run before. Go on with --resume, or delete that ledger to enter every row again.`,
        );
      const earlier = precedent?.opening;
      const key = options.key ?? earlier?.key;
      if (earlier && plainName(key ?? '') !== plainName(earlier.key ?? ''))
        throw usageError(
          `${precedent.path} was begun ${earlier.key ? `with --key ${quote(earlier.key)}` : 'without --key'}. Use the same --key setting to resume it.`,
        );
      await assertCopiesExist(ledger);
      const wanted = [...variables.keys(), ...(key ? [key] : [])];
      const table = await source.read(wanted);
      const keying = { key, asWritten: hasKeysAsWritten(precedents) };
      const doubted = settleDoubts(table, wanted, { ...options, ...keying }, precedents);
      const named = [...(given.retryRow ?? []), ...(given.skipRow ?? [])].map(toId);
      if (stranger && (given.resume || given.unsaved || named.some((id) => !doubted.has(id))))
        throw usageError(
          `There is no ${path} to resume, but there is ${stranger}. If you renamed a file or a sheet, give it its earlier name. For new rows, drop --resume, --retry-row and --skip-row, or give them a folder of their own.`,
        );
      const wishes = { ...keying, variables, given: Object.keys(options.var ?? {}), secrets: flow.secrets };
      const sheet = toSheet(table, options.name, wishes);
      if (!precedent) await assertNoCopy(flow, sheet, source);
      const batch = new DataRun(origin, sheet, ledger, options, precedents);
      if (batch.lacksCopies && flow.keep.length > 0)
        batch.warnings.push(
          `${ledger.path} has no copy of the app's files, so the files that this run keeps will lack the earlier rows, unless the flow's own files hold them.`,
        );
      return batch;
    } catch (error) {
      ledger.close();
      throw error;
    }
  }

  /** A ledger of the first release has done rows, and no copy of the files that they went into. */
  get lacksCopies(): boolean {
    const { files, rows } = this.ledger;
    return files.size === 0 && rows.values().some(({ type, verified }) => type === 'done' && verified === undefined);
  }

  #fingerprint(): string | undefined {
    return this.sheet.key ? undefined : digestOfAll(this.sheet);
  }

  #assertSameData({ path, opening }: StartedLedger): void {
    const { name } = this.#options;
    if (opening.data !== this.#fingerprint())
      throw usageError(
        `${name} has changed since ${path} was begun, or is read with another --encoding, and without --key its rows cannot be told apart. Restore it, or move the rows that are still to be entered to a new file.`,
      );
  }

  #warnOfChanges(): void {
    const { ledger, sheet } = this;
    const { vars } = ledger.opening ?? {};
    if (sheet.unused.length > 0)
      this.warnings.push(`No step uses these columns of ${this.#options.name}: ${sheet.unused.map(quote).join(', ')}.`);
    const cells = this.#options.encoding === undefined ? [] : sheet.rows.flatMap((row) => row.cells);
    const sample = cells.find((cell) => /[\x80-\uffff]/.test(cell));
    if (sample)
      this.warnings.push(`The data has values such as ${quote(sample)}. If that is garbled, --encoding is wrong.`);
    if (ledger.rows.size > 0 && vars !== undefined && vars !== this.#origin.vars)
      this.warnings.push(
        `The last run had other --var values. Its rows are not entered again, unless you delete ${ledger.path}.`,
      );
    const present = new Map(sheet.rows.map((row) => [row.id, row]));
    for (const entry of ledger.rows.values()) {
      if (entry.type !== 'done' && !isInDoubt(entry)) continue;
      const row = present.get(entry.id);
      const was = `Row ${quote(entry.id)} ${entry.type === 'done' ? 'was' : 'may have been'} entered`;
      if (!row) this.warnings.push(`${was}, and is no longer in ${this.#options.name}.`);
      else if (entry.type === 'done' && entry.values !== digestOf(row, sheet.header))
        this.warnings.push(`${was} with other values than it has now. It is not entered again: correct it in the app.`);
    }
  }

  /** Nothing for another shard's row, as all shards are given the same options. */
  #named(flag: string, id: string): Row[] {
    const { key, rows } = this.sheet;
    const { name } = this.#options;
    const row = rows.find((each) => each.id === toId(id));
    if (!row)
      throw usageError(`${flag} ${id}: There is no such row in ${name}. Give its ${key ? quote(key) : 'number'}.`);
    if (!this.rows.includes(row)) {
      this.warnings.push(`${flag} ${id}: That row belongs to another shard, so nothing changes here.`);
      return [];
    }
    if (this.ledger.rows.get(row.id)?.type === 'done')
      throw usageError(`${flag} ${id}: That row was entered, and passed. Remove the option.`);
    return [row];
  }

  /** Records that a run begins, and the rows that a person chose to skip. */
  async begin(): Promise<void> {
    const { ledger } = this;
    await this.#recordOpening();
    const skipped = [...this.#skipped];
    await this.record(skipped.map((row) => [row, { type: 'skipped', read: ledger.rows.get(row.id)?.read }]));
  }

  /** The ledger knows a flow that is renamed or copied by its content. */
  async noteChangeOf(flow: Flow): Promise<void> {
    this.#origin = originOf(flow, this.#options);
    await this.#recordOpening();
  }

  #recordOpening(): Promise<void> {
    return this.ledger.add([
      { type: 'opened', version: 1, key: this.sheet.key, data: this.#fingerprint(), ...this.#origin },
    ]);
  }

  record(outcomes: [Row, RowOutcome][]): Promise<void> {
    const { header } = this.sheet;
    return this.ledger.add(
      outcomes.map(([row, outcome]) => ({ ...outcome, id: row.id, values: digestOf(row, header) })),
    );
  }

  isDue(row: Row): boolean {
    const entry = this.ledger.rows.get(row.id);
    return !entry || this.#retried.has(row) || entry.untouched === true;
  }

  resultOf(row: Row): RowResult {
    const entry = this.ledger.rows.get(row.id);
    const { type, durationMs, read, outputs, healed, verified, error, values } = entry ?? {};
    const isChanged = type === 'done' && values !== digestOf(row, this.sheet.header);
    return {
      row: row.number,
      key: this.sheet.key && row.id,
      status:
        type === 'started' || type === 'entered' ? (isInDoubt(entry) ? 'uncertain' : 'pending') : (type ?? 'pending'),
      inDoubt: isInDoubt(entry) || undefined,
      unsaved: type === 'entered' || undefined,
      verified,
      changed: isChanged || undefined,
      durationMs,
      read,
      outputs,
      healed,
      error,
    };
  }
}
